/* Everything that uses threads. These also run under ThreadSanitizer. */
#include "unit.h"

#include <unistd.h>

#include "base/units.h"
#include "exercise.h"
#include "read/loader.h"
#include "view/input.h"

#define DUMP "assets/threadpool_info-step5.dat"
enum { DUMP_ROWS = 6321 };

static void assert_same_rows(const struct row *a, const struct row *b) {
    assert_int_equal(a->count, b->count);
    for (struct cursor first = {a}, second = {b}; cursor_valid(&first);
         cursor_next(&first), cursor_next(&second)) {
        int64_t one[MAX_FIELDS] = {0}, other[MAX_FIELDS] = {0};
        cursor_record(&first, one);
        cursor_record(&second, other);
        assert_memory_equal(one, other, sizeof one);
    }
}

TEST(parallel_parsing_equals_one_thread) {
    seed(1);
    char_vec text = read_whole(DUMP);
    for (int i = 0; i < 40; i++)
        text.at[200 + below((int64_t)text.count - 200)] = "x\n -"[below(4)];
    struct error error;
    struct trace *expected =
        load_bytes(text.at, text.count, (struct load_options){.workers = 1, .piece_bytes = 1 << 20}, &error);
    assert_true(expected && expected->warnings.count > 10);
    for (unsigned workers = 2; workers <= 8; workers += 3) {
        struct trace *trace = load_bytes(
            text.at, text.count,
            (struct load_options){.workers = workers, .piece_bytes = 20 + (size_t)below(3000 / workers)},
            &error);
        assert_true(trace && trace->warnings.count == expected->warnings.count &&
                    trace->lanes.count == expected->lanes.count && trace->kinds.count == expected->kinds.count);
        for (size_t i = 0; i < trace->warnings.count; i++)
            assert_string_equal(trace->warnings.at[i], expected->warnings.at[i]);
        for (size_t i = 0; i < trace->kinds.count; i++)
            assert_string_equal(trace->kinds.at[i].name, expected->kinds.at[i].name);
        for (size_t i = 0; i < trace->lanes.count; i++)
            for (size_t row = 0; row < expected->lanes.at[i].rows.count; row++)
                assert_same_rows(trace->lanes.at[i].rows.at[row], expected->lanes.at[i].rows.at[row]);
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
    struct loader *loader;
};

static void open_pipe(struct piped *piped) {
    assert_int_equal(pipe(piped->ends), 0);
    piped->name = label_printf("/proc/self/fd/%d", piped->ends[0]);
    piped->path = piped->name.text;
    piped->loader = loader_start(&(struct load_options){&piped->path, 1, .workers = 3}, NULL, NULL,
                                 (struct waker){ignore_wake});
    assert_non_null(piped->loader);
}

/* Uses the view, with its background jobs, until the loader has shown that many intervals or has ended. */
static bool use_until(struct view *view, struct draw_list *list, struct loader *loader, int64_t count) {
    for (struct loader_news news = {0}; !view->trace || view->trace->count < count; usleep(2000)) {
        if (loader_poll(loader, &news) && news.trace) view_set_trace(view, news.trace);
        view_input(view, (struct event){EVENT_KEY, (uint32_t) "+-ad.b"[below(6)]});
        view_draw(view, list);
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
    view_init(&view, &DARK_THEME, 800, 600);
    view.survey.waker = (struct waker){ignore_wake};
    view.loading = true;
    int64_t lines = 0;
    for (size_t sent = 0, size; sent < text.count; sent += size) {
        size = min_size(40001, text.count - sent);
        assert_int_equal(write(piped.ends[1], text.at + sent, size), size);
        for (size_t i = sent; i < sent + size; i++)
            lines += text.at[i] == '\n';
        assert_false(use_until(&view, &list, piped.loader, lines - 2));
        assert_int_equal(view.trace->count, lines - 2);
    }
    close(piped.ends[1]);
    assert_true(use_until(&view, &list, piped.loader, INT64_MAX) && view.trace->count == DUMP_ROWS &&
                !view.trace->warnings.count);
    loader_free(piped.loader);
    close(piped.ends[0]);
    view_free(&view);
    draw_free(&list);
    vec_free(&text);
}

TEST(a_load_that_waits_on_a_pipe_can_be_cancelled) {
    char_vec text = read_whole(DUMP);
    for (size_t size = 0; size <= 30000; size += 15000) {
        struct piped piped;
        struct loader_news news = {0};
        open_pipe(&piped);
        assert_int_equal(write(piped.ends[1], text.at, size), size);
        usleep(30000);
        assert_false(loader_poll(piped.loader, &news) && news.ended);
        loader_free(piped.loader);
        trace_release(news.trace);
        close(piped.ends[0]);
        close(piped.ends[1]);
    }
    vec_free(&text);
}

SUITE(loader_tests, CASE(parallel_parsing_equals_one_thread),
      CASE(a_slow_pipe_shows_every_whole_row_that_has_come), CASE(a_load_that_waits_on_a_pipe_can_be_cancelled))
