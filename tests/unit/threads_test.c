/* Everything that uses threads. These also run under ThreadSanitizer. */
#include "unit.h"

#include <ftw.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "analysis/clocks.h"
#include "analysis/totals/totals.h"
#include "base/units.h"
#include "base/wide.h"
#include "cli/compat/compat.h"
#include "exercise.h"
#include "read/background.h"
#include "view/view.h"

#define DUMP "assets/threadpool_info-step5.dat"
enum { DUMP_ROWS = 6321 };

/* The twin reads all in one part, which no parser has learnt anything for. */
static void compare_workers(char_vec *text, const char *faults, int fault_count, size_t least_warnings) {
    for (int i = 0; i < fault_count; i++)
        text->at[200 + below((int64_t)text->count - 200)] = faults[below((int64_t)strlen(faults))];
    struct error error;
    struct load_options options = {.release = "2026.04", .workers = 1, .part_bytes = SIZE_MAX};
    struct trace *expected = load_bytes(text->at, text->count, options, &error).trace;
    assert_true(expected && expected->about.warnings.count >= least_warnings);
    bool wide = wide_vectors_usable;
    for (options.workers = 2; options.workers <= 20; options.workers *= 3) {
        options.part_bytes = 20 + (size_t)below(6000 / options.workers);
        wide_vectors_usable = wide && options.workers != 6;
        assert_same_trace(load_bytes(text->at, text->count, options, &error).trace, expected);
    }
    wide_vectors_usable = wide;
    trace_release(expected);
    vec_free(text);
}

/* Nested spans with args, some of them twins, some as begin and end, and a name that looks like an event. */
static char_vec random_events(void) {
    char_vec text = {0};
    for (int i = 0; i < 3000; i++) {
        char line[300];
        int thread = (int)below(4), start = i / 4 * 10 + (int)below(3), name = (int)below(i / 100 + 2);
        snprintf(
            line, sizeof line,
            "%s{\"ph\":\"%c\",\"name\":\"%s%d\",\"pid\":1,\"tid\":%d,\"ts\":%d,\"dur\":%d,\"args\":{\"n\":%d,\"in\":[{},{\"ph\":%d}]}}",
            i ? ",\n" : "[", below(60) ? 'X' : "BEi"[below(3)], name % 7 ? "f" : "},{", name, thread, start,
            (int)below(3), (int)below(1000), i);
        assert_true(vec_append(&text, line, strlen(line)));
    }
    assert_true(vec_push(&text, ']'));
    return text;
}

/* Mostly begins and ends, with flows, calls of a runtime and their kernels. A few go back in time. */
static char_vec random_pairs_and_launches(void) {
    static const struct {
        char phase;
        const char *category;
        int thread;
    } SORTS[] = {{'B', "a", 1},      {'E', "a", 1},      {'B', "a", 2},
                 {'E', "a", 2},      {'X', "cpu_op", 2}, {'X', "cuda_runtime", 3},
                 {'X', "kernel", 7}, {'s', "ac2g", 3},   {'f', "ac2g", 7},
                 {'s', "m", 1},      {'f', "m", 2},      {'X', "kernel", 8}};
    char_vec text = {0};
    for (int i = 0; i < 4000; i++) {
        char line[300];
        int sort = (int)below(COUNT_OF(SORTS));
        snprintf(
            line, sizeof line,
            "%s{\"ph\":\"%c\",\"cat\":\"%s\",\"name\":\"f%d\",\"pid\":%d,\"tid\":%d,\"ts\":%d,\"dur\":3,\"id\":%d,\"args\":{\"correlation\":%d}}",
            i ? ",\n" : "[", SORTS[sort].phase, i == 3000 ? "cpu_op" : SORTS[sort].category, (int)below(3),
            SORTS[sort].thread < 7, i == 3000 ? 8 : SORTS[sort].thread, 100 + 10 * i - (below(500) ? 0 : 70),
            i / 20, i / 5 * 7919 % 800);
        assert_true(vec_append(&text, line, strlen(line)));
    }
    assert_true(vec_push(&text, ']'));
    return text;
}

TEST(parallel_parsing_equals_one_thread) {
    seed(1);
    char_vec texts[] = {read_whole(DUMP), read_whole("tests/data/swift/blast-2threads/thread_info-step5.dat"),
                        random_events(), random_events(),
                        read_whole("tests/data/chrome/clang-time-trace.json")};
    compare_workers(&texts[0], "x\n -", 40, 10);
    compare_workers(&texts[1], "x\n", 20, 5);
    compare_workers(&texts[2], "", 0, 0);
    compare_workers(&texts[3], "x\"{},", 20, 5);
    compare_workers(&texts[4], "", 0, 0);
    for (int faults = 0; faults <= 10; faults += 10) {
        char_vec text = random_pairs_and_launches();
        compare_workers(&text, "x\"{},", faults, 1);
    }
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    return remove(path);
}

/* Most are tidy. Each of the others has one thing that must wait for the earlier files. */
static void write_dump(const char *folder, int rank) {
    int threads = 1 + (int)below(4), oddity = (int)below(20), rows = 20 + (int)below(400),
        odd_row = (int)below(rows), sizes[3] = {0};
    struct label path = oddity ? label_printf("%s/threadpool_info-rank%d-step5.dat", folder, rank)
                               : label_printf("%s/threadpool_info-again-rank%d-step5.dat", folder, rank / 2);
    gzFile file = gzopen(path.text, below(4) ? "wbT" : "wb");
    gzprintf(file, "%s# {'num_threads': %d, 'cpufreq': %d}\n",
             oddity == 1   ? "\xEF\xBB\xBF"
             : oddity == 2 ? "x\n"
                           : "",
             threads, oddity == 3 ? 5 : 1000000 * (int)(1 + below(2000)));
    for (int row = 0; row < rows; row++) {
        int odd = row == odd_row ? oddity : -1, tic = 1000000 + 100 * row - (odd == 4 ? 50000 : 0),
            name = (int)below(3), size = (int)below(9);
        sizes[name] += size;
        gzprintf(file, "f%d %d %d %d %d%s", odd == 5 ? 10 + rank : name, odd == 6 ? 7 : (int)below(threads),
                 size, tic, odd == 7 ? 0 : tic + (int)below(150),
                 odd == 8   ? " 1\n"
                 : odd == 9 ? "\r\n\n"
                            : "\n");
    }
    /* The second call lacks a chunk, which is warned of. */
    if (threads > 1)
        gzprintf(file, "f0 -1 %d 900000 2000000\nf1 -1 %d 900001 2000000\n", sizes[0], sizes[1] + 1);
    if (oddity == 10) gzprintf(file, "f2 0 1 2000000 2000001");
    assert_int_equal(gzclose(file), Z_OK);
    struct stat status;
    if (oddity == 11) assert_true(!stat(path.text, &status) && !truncate(path.text, status.st_size * 2 / 3));
}

/* A copy of a real one, most often with a fault. */
static void write_report(const char *folder, int rank) {
    struct label name = label_printf("mpiuse_report-rank%d-step5.dat", rank);
    char_vec text = read_whole(label_printf("tests/data/swift/blast-2ranks/%s", name.text).text);
    for (int64_t faults = below(4); faults; faults--)
        text.at[200 + below((int64_t)text.count - 200)] = "x\n#"[below(3)];
    gzFile file = gzopen(label_printf("%s/%s", folder, name.text).text, below(4) ? "wbT" : "wb");
    assert_true(gzwrite(file, text.at, (unsigned)(text.count - (below(4) ? 0 : below(2000)))) > 0);
    assert_int_equal(gzclose(file), Z_OK);
    vec_free(&text);
}

TEST(files_read_side_by_side_give_what_one_thread_gives) {
    seed(3);
    for (int round = 0; round < 4; round++) {
        char folder[] = "/tmp/laneview-test-XXXXXX";
        assert_non_null(mkdtemp(folder));
        for (int rank = 0; rank < 40; rank++)
            write_dump(folder, rank);
        write_report(folder, 0);
        write_report(folder, 1);
        const char *paths[] = {folder, "tests/data/swift/blast-2ranks/thread_info_MPI-step5.dat"};
        struct load_options options = {paths, 1 + round % 2, .workers = 1};
        struct recording one, many;
        struct error error;
        assert_true(load_recording(&options, NULL, &one, &error) && one.trace->about.warnings.count);
        for (options.workers = 2; options.workers <= 20; options.workers *= 3) {
            options.part_bytes = 50 + (size_t)below(1000);
            assert_true(load_recording(&options, NULL, &many, &error));
            assert_same_trace(many.trace, one.trace);
        }
        for (int i = 0; i < 10; i++) {
            options.workers = 2;
            *error.text = '\0';
            fail_allocation(1 + below(6000));
            bool loaded = load_recording(&options, NULL, &many, &error);
            fail_allocation(0);
            bool told = strstr(error.text, "memory");
            for (size_t w = 0; loaded && w < many.trace->about.warnings.count; w++)
                told |= strstr(many.trace->about.warnings.at[w], "memory") != NULL;
            assert_true(told || (loaded && many.trace->count == one.trace->count));
            recording_release(&many);
        }
        recording_release(&one);
        assert_int_equal(nftw(folder, remove_entry, 2, FTW_DEPTH | FTW_PHYS), 0);
    }
}

TEST(locations_read_side_by_side_give_what_one_thread_gives) {
#ifdef HAVE_OTF2
    static const char *const PATHS[] = {"tests/data/otf2/halo-ring", "tests/data/otf2/late-sender"};
    for (size_t i = 0; i < 2 * COUNT_OF(PATHS); i++) {
        struct recording one, many;
        struct error error;
        assert_true(load_recording(&(struct load_options){&PATHS[i / 2], 1, .workers = 1}, NULL, &one, &error));
        assert_true(load_recording(&(struct load_options){&PATHS[i / 2], 1, .workers = 2 + 2 * (i % 2)}, NULL,
                                   &many, &error));
        assert_same_trace(many.trace, one.trace);
        recording_release(&one);
    }
#else
    skip();
#endif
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
    piped->loader = background_load_start(&(struct load_options){&piped->path, 1, .workers = 3},
                                          (struct load_finisher){NULL}, (struct waker){ignore_wake}, NULL);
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

/* Each rank's clock is a millisecond ahead of the one before. */
static struct trace *aligned_ranks(void) {
    enum { RANKS = 5, SKEW_NS = 1000000 };
    struct builder builder;
    assert_true(builder_init(&builder));
    builder.trace->clocks = CLOCKS_UNRELATED;
    uint32_t kind = builder_kind(&builder, "a", 1, (struct meaning){0});
    for (int rank = 0; rank < RANKS; rank++)
        builder_add(&builder,
                    builder_lane(&builder, builder_group(&builder, "", rank, true), "", 0, ROLE_THREAD, NULL),
                    (int64_t[MAX_FIELDS]){0, 100, kind});
    seed(9);
    for (int64_t now_ns = 0; now_ns < 45000; now_ns++) {
        uint32_t from = (uint32_t)below(RANKS), to = (uint32_t)below(RANKS);
        builder_edge(&builder, edge_between(EDGE_MESSAGE, from, now_ns + (int64_t)from * SKEW_NS, to,
                                            now_ns + (int64_t)to * SKEW_NS + below(900000)));
    }
    struct trace *trace = builder_finish(&builder);
    builder_free(&builder);
    assert_true(trace && clocks_align(trace, ALIGN_AUTO));
    return trace;
}

TEST(clocks_are_bounded_on_all_cores_as_on_one) {
    cpu_set_t all = use_one_core();
    struct trace *one = aligned_ranks();
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
    struct trace *many = aligned_ranks();
    for (size_t i = 1; i < one->groups.count; i++) {
        const struct group *got = &many->groups.at[i], *wanted = &one->groups.at[i];
        assert_true(got->lowest_ns == wanted->lowest_ns && got->highest_ns == wanted->highest_ns &&
                    got->offset_ns == wanted->offset_ns);
        assert_in_range(-got->offset_ns, i * 1000000 - 5000, i * 1000000 + 5000);
    }
    trace_release(one);
    trace_release(many);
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
      CASE(messages_are_paired_side_by_side), CASE(clocks_are_bounded_on_all_cores_as_on_one),
      CASE(parallel_parsing_equals_one_thread), CASE(files_read_side_by_side_give_what_one_thread_gives),
      CASE(locations_read_side_by_side_give_what_one_thread_gives),
      CASE(a_slow_pipe_shows_every_whole_row_that_has_come), CASE(a_load_that_waits_on_a_pipe_can_be_cancelled))
