/* Everything that uses threads. These also run under ThreadSanitizer. */
#include "unit.h"

#include <sched.h>
#include <unistd.h>

#include "analysis/totals/totals.h"
#include "base/units.h"
#include "cli/compat/compat.h"
#include "exercise.h"
#include "model/listing.h"
#include "read/background.h"
#include "view/view.h"

#define DUMP "assets/threadpool_info-step5.dat"
enum { DUMP_ROWS = 6321 };

static void assert_same_intervals(const struct trace *a, const struct trace *b) {
    struct listing first, second;
    struct item one, other;
    assert_true(listing_start(&first, a, trace_span(a)) && listing_start(&second, b, trace_span(b)));
    while (listing_next(&first, &one)) {
        assert_true(listing_next(&second, &other) && one.lane == other.lane && one.row == other.row &&
                    one.kind == other.kind && span_equal(one.span, other.span));
        assert_memory_equal(one.values, other.values, sizeof one.values);
    }
    assert_false(listing_next(&second, &other));
    listing_end(&first);
    listing_end(&second);
}

TEST(parallel_parsing_equals_one_thread) {
    seed(1);
    char_vec text = read_whole(DUMP);
    for (int i = 0; i < 40; i++)
        text.at[200 + below((int64_t)text.count - 200)] = "x\n -"[below(4)];
    struct error error;
    struct trace *expected =
        load_bytes(text.at, text.count, (struct load_options){.workers = 1, .piece_bytes = 1 << 20}, &error)
            .trace;
    assert_true(expected && expected->about.warnings.count > 10);
    for (unsigned workers = 2; workers <= 8; workers += 3) {
        struct trace *trace =
            load_bytes(
                text.at, text.count,
                (struct load_options){.workers = workers, .piece_bytes = 20 + (size_t)below(3000 / workers)},
                &error)
                .trace;
        assert_true(trace && trace->about.warnings.count == expected->about.warnings.count &&
                    trace->lanes.count == expected->lanes.count && trace->kinds.count == expected->kinds.count);
        for (size_t i = 0; i < trace->about.warnings.count; i++)
            assert_string_equal(trace->about.warnings.at[i], expected->about.warnings.at[i]);
        for (size_t i = 0; i < trace->kinds.count; i++)
            assert_string_equal(trace->kinds.at[i].name, expected->kinds.at[i].name);
        assert_same_intervals(trace, expected);
        trace_release(trace);
    }
    trace_release(expected);
    vec_free(&text);
}

static void ignore_wake(void *context) {
}

struct piped {
    int ends[2];
    struct label name;
    const char *path;
    struct background_load *loader;
};

static void open_pipe(struct piped *piped) {
    assert_int_equal(pipe(piped->ends), 0);
    piped->name = label_printf("/proc/self/fd/%d", piped->ends[0]);
    piped->path = piped->name.text;
    piped->loader = background_load_start(&(struct load_options){&piped->path, 1, .workers = 3}, NULL, NULL,
                                          (struct waker){ignore_wake});
    assert_non_null(piped->loader);
}

/* Uses the view, with its background jobs, until the loader has shown that many intervals or has ended. */
static bool use_until(struct view *view, struct draw_list *list, struct background_load *loader,
                      int64_t count) {
    for (struct load_news news = {0}; !view->document.shown || view->document.shown->count < count;
         usleep(2000)) {
        if (background_load_poll(loader, &news) && news.recording.trace) view_open(view, news.recording);
        controls_take(&view->controls, (struct event){EVENT_KEY, (uint32_t) "+-ad.b"[below(6)]});
        view_compose(view, list);
        if (news.ended) return true;
    }
    return false;
}

TEST(a_slow_pipe_shows_every_whole_row_that_has_come) {
    char_vec text = read_whole(DUMP);
    struct piped piped;
    struct view view;
    struct draw_list list = {.measurer = PLAIN_FONT};
    open_pipe(&piped);
    view_init(&view, &DARK_THEME, FOR_WINDOW, 800, 600);
    view.document.questions.waker = (struct waker){ignore_wake};
    view.document.loading = true;
    int64_t lines = 0;
    for (size_t sent = 0, size; sent < text.count; sent += size) {
        size = min_size(40001, text.count - sent);
        assert_int_equal(write(piped.ends[1], text.at + sent, size), size);
        for (size_t i = sent; i < sent + size; i++)
            lines += text.at[i] == '\n';
        assert_false(use_until(&view, &list, piped.loader, lines - 2));
        assert_int_equal(view.document.shown->count, lines - 2);
    }
    close(piped.ends[1]);
    assert_true(use_until(&view, &list, piped.loader, INT64_MAX) && view.document.shown->count == DUMP_ROWS &&
                !view.document.shown->about.warnings.count);
    background_load_free(piped.loader);
    close(piped.ends[0]);
    view_free(&view);
    draw_free(&list);
    vec_free(&text);
}

TEST(a_load_that_waits_on_a_pipe_can_be_cancelled) {
    char_vec text = read_whole(DUMP);
    for (size_t size = 0; size <= 30000; size += 15000) {
        struct piped piped;
        struct load_news news = {0};
        open_pipe(&piped);
        assert_int_equal(write(piped.ends[1], text.at, size), size);
        usleep(30000);
        assert_false(background_load_poll(piped.loader, &news) && news.ended);
        background_load_free(piped.loader);
        recording_release(&news.recording);
        close(piped.ends[0]);
        close(piped.ends[1]);
    }
    vec_free(&text);
}

/* Keeps the calling thread, and those that it starts, on one core; returns the cores that it had. */
static cpu_set_t use_one_core(void) {
    cpu_set_t all, one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_true(!sched_getaffinity(0, sizeof all, &all) && !sched_setaffinity(0, sizeof one, &one));
    return all;
}

struct results {
    struct trace *trace;
    struct totals totals;
    struct draw_list list;
};

/* Publishing lanes, totals and filling strips each go parallel only for a trace that the view calls large. */
static struct results work_on(const char *text) {
    struct error error;
    struct results results = {load_text(text, (struct load_options){0}, &error), .list.measurer = PLAIN_FONT};
    assert_true(results.trace &&
                totals_compute(&results.totals, results.trace, trace_span(results.trace), NULL));
    struct view view;
    view_init(&view, &DARK_THEME, FOR_WINDOW, 800, 600);
    view_open(&view, (struct recording){.trace = trace_retain(results.trace)});
    view_compose(&view, &results.list);
    assert_true(document_is_large(&view.document));
    view_free(&view);
    return results;
}

/* A few rows are out of order, so that lanes are rebuilt side by side. */
static char_vec large_dump(void) {
    static const char HEADER[] = "# {'num_threads': 8, 'cpufreq': 1000000000}\n";
    char_vec text = {0};
    assert_true(vec_append(&text, HEADER, strlen(HEADER)));
    seed(7);
    for (long i = 0; i <= SMALL_TRACE; i++) {
        long start = 100 * (i % 50000 == 49999 ? i - 40000 : i);
        struct label line =
            label_printf("f%d %ld 1 %ld %ld\n", (int)below(5), i % 8, start, start + (long)below(700));
        assert_true(vec_append(&text, line.text, strlen(line.text)));
    }
    assert_true(vec_push(&text, '\0'));
    return text;
}

TEST(a_large_trace_gives_on_all_cores_what_it_gives_on_one) {
    char_vec text = large_dump();
    cpu_set_t all = use_one_core();
    struct results one = work_on(text.at);
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
    struct results many = work_on(text.at);
    assert_memory_equal(one.totals.kinds.at, many.totals.kinds.at,
                        one.totals.kinds.count * sizeof *one.totals.kinds.at);
    assert_memory_equal(one.totals.lanes.at, many.totals.lanes.at,
                        one.totals.lanes.count * sizeof *one.totals.lanes.at);
    assert_int_equal(one.list.texels.count, many.list.texels.count);
    assert_memory_equal(one.list.texels.at, many.list.texels.at,
                        one.list.texels.count * sizeof *one.list.texels.at);

    /* The same trace under the window's background jobs, which are started and cancelled as the view changes.
     */
    struct view view;
    view_init(&view, &DARK_THEME, FOR_WINDOW, 800, 600);
    view.document.questions.waker = (struct waker){ignore_wake};
    view_open(&view, (struct recording){.trace = trace_retain(many.trace)});
    for (const char *key = "\nh+\t\tb-"; *key || !document_current_answer(&view.document, TOPIC_FINDINGS);
         key += *key != 0) {
        view_compose(&view, &many.list);
        if (*key)
            controls_take(&view.controls, (struct event){EVENT_KEY, *key == '\n'   ? KEY_ENTER
                                                                    : *key == '\t' ? KEY_TAB
                                                                                   : (uint32_t)*key});
        usleep(*key ? 50000 : 20000);
    }
    view_free(&view);
    struct results *both[] = {&one, &many};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        trace_release(both[i]->trace);
        totals_free(&both[i]->totals);
        draw_free(&both[i]->list);
    }
    vec_free(&text);
}

TEST(messages_are_paired_side_by_side) {
    struct error error;
    struct trace *trace = load_path("tests/data/swift/blast-2ranks", &error);
    assert_true(trace && message_count(trace) && !trace->unmatched.count);
    trace_release(trace);
    static char *reports[] = {"", "tests/data/swift/blast-2ranks/mpiuse_report-rank0-step5.dat",
                              "tests/data/swift/blast-2ranks/mpiuse_report-rank1-step5.dat", NULL};
    assert_int_equal(compat_match_mpireports(3, reports), 0);
}

SUITE(threads_tests, CASE(a_large_trace_gives_on_all_cores_what_it_gives_on_one),
      CASE(messages_are_paired_side_by_side), CASE(parallel_parsing_equals_one_thread),
      CASE(a_slow_pipe_shows_every_whole_row_that_has_come), CASE(a_load_that_waits_on_a_pipe_can_be_cancelled))
