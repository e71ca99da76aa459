/* frames.c - drives the real window with SDL events, and prints what it measures as lines of "name value".
 *   frames start|tour|plain-tour|lanes|quit LAUNCH_NS INPUT
 *   frames follow LAUNCH_NS FILE PARTS      cuts off the end of the file, and writes it again in parts
 *   frames far LAUNCH_NS HOST:INPUT RSH PROGRAM
 * LAUNCH_NS is the monotonic time just before this program was started. A frame is timed from the event to the
 * end of the buffer swap. */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "tour.h"

#include "app/remote_window.h"
#include "view/timeline/pick.h"

static void print_ms(const char *name, int64_t ns) {
    printf("%s %.6f\n", name, (double)ns / 1e6);
}

static void print_frames(const char *name, timed_index_vec *times) {
    if (!times->count || !sort_pairs(times->at, times->count)) return;
    print_ms(label_printf("%s_median_ms", name).text, times->at[times->count / 2].time_ns);
    print_ms(label_printf("%s_p95_ms", name).text, times->at[times->count * 95 / 100].time_ns);
    print_ms(label_printf("%s_max_ms", name).text, vec_last(times).time_ns);
    times->count = 0;
}

static void time_hits(struct app *app) {
    enum { HITS = 20000 };
    struct box chart = app->viewer.view.timeline.layout.chart;
    int64_t start_ns = monotonic_ns();
    for (int i = 0; i < HITS; i++)
        app->viewer.view.document.selection = timeline_pick(
            &app->viewer.view.timeline, chart.x + i * 7919 % chart.width, chart.y + i * 271 % chart.height);
    print_ms("hit_ms", (monotonic_ns() - start_ns) / HITS);
    app->viewer.view.document.selection.type = SELECTED_NOTHING;
}

static void measure_loaded(struct app *app, timed_index_vec *times) {
    settle(app, times);
    times->count = 0;
    for (int i = 0; i < 20; i++)
        type(app, "da", times);
    print_frames("pan", times);
    time_hits(app);
    tour(app, times);
    print_frames("frame", times);
    type(app, "0", times);
    settle(app, times);
    print_frames("settling", times);

    /* All panels at work: findings, a search with its hits, and a selected range. */
    type(app, "\t\t/drift\rnnv", times);
    settle(app, times);
    print_frames("searching", times);
    type(app, "0", times);
    tour(app, times);
    print_frames("panels", times);

    app->viewer.view.pane.open = true; /* on the hits */
    type(app, "0", times);
    settle(app, times);
    times->count = 0;
    tour(app, times);
    print_frames("pane", times);
    pane_choose_tab(&app->viewer.view.pane, PANE_SELECTION);
    times->count = 0;
    for (timed_index_vec frames = {0}; times->count < 20; vec_free(&frames)) {
        int64_t start_ns = monotonic_ns();
        for (type(app, "n", &frames); !pane_table(&app->viewer.view.pane);)
            step(app, 1);
        record(times, start_ns);
    }
    print_frames("filling", times);
    app->viewer.view.pane.open = false;

    type(app,
         "\33\33\33"
         "0z",
         times);
    settle(app, times);
    times->count = 0;
    tour(app, times);
    print_frames("path", times);

    type(app, "z2", times);
    settle(app, times);
    times->count = 0;
    for (int i = 0; i < 30; i++)
        type(app, "jj\ra", times);
    print_frames("tree", times);

    settle(app, times);
    times->count = 0;
    int64_t frames = app->frames;
    for (int64_t until_ns = monotonic_ns() + 500000000; monotonic_ns() < until_ns;)
        app_step(app, 100);
    printf("idle_frames %lld\n", (long long)(app->frames - frames));
    time_bare_quad(app, times);
    print_frames("bare", times);
}

/* With all lanes in view, in motion and still; and then with readable ones, page by page. */
static void measure_lanes(struct app *app, timed_index_vec *times) {
    settle(app, times);
    times->count = 0;
    for (int i = 0; i < 10; i++)
        type(app, "+da-", times);
    print_frames("moving", times);
    settle(app, times);
    print_frames("still", times);
    app->viewer.view.timeline.wanted_row_px = 16;
    type(app, "da", times);
    settle(app, times);
    times->count = 0;
    for (int i = 0; i < 100; i++) {
        int64_t start_ns = monotonic_ns();
        SDL_PushEvent(&(SDL_Event){.key = {.type = SDL_KEYDOWN, .keysym.sym = SDLK_PAGEDOWN}});
        step(app, 0);
        record(times, start_ns);
    }
    if (!(app->viewer.view.timeline.scroll_px > 0)) exit(1);
    print_frames("scrolling", times);
}

/* Of the strips, and of the text too if that is asked for. */
static uint64_t signature(const struct draw_list *list, bool with_text) {
    uint64_t sum = 0;
    vec_each (texel, &list->texels)
        sum = sum * 31 + *texel;
    for (size_t i = 0; with_text && i < list->strings.count; i++)
        sum = sum * 31 + (uint8_t)list->strings.at[i];
    return sum;
}

/* Steps until then. Returns when the bars, tracks or figures last changed on the screen, or 0. */
static int64_t watch(struct remote_window *window, int64_t until_ns) {
    int64_t changed_ns = 0;
    for (uint64_t shown = signature(&window->client.list, true); monotonic_ns() < until_ns;) {
        int64_t frames = window->frames;
        remote_window_step(window, 5);
        if (window->over) exit(1);
        uint64_t next = window->frames > frames ? signature(&window->client.list, true) : shown;
        if (next != shown) changed_ns = monotonic_ns();
        shown = next;
    }
    return changed_ns;
}

/* Holds keys down, as they repeat thirty times a second, and returns how long after the last the frame settles.
 */
static int64_t hold(struct remote_window *window, const char *keys, int count) {
    enum { REPEAT_NS = 33333333, QUIET_NS = 1200000000 };
    int64_t pressed_ns = monotonic_ns() - REPEAT_NS;
    for (int i = 0; i < count; i++) {
        watch(window, pressed_ns += REPEAT_NS);
        client_send_event(&window->client, (struct event){EVENT_KEY, (uint32_t)keys[(size_t)i % strlen(keys)]});
    }
    pressed_ns = monotonic_ns();
    return watch(window, pressed_ns + QUIET_NS) - pressed_ns;
}

static int measure_far(int64_t launch_ns, const char *const *words) {
    struct remote_window window;
    struct error error;
    signal(SIGPIPE, SIG_IGN);
    if (!remote_window_open(
            &window,
            &(struct remote_options){words[1], words[2], {*words, remote_host_length(*words)}, words, 1},
            (struct screen_options){RENDERER_GL, WIDTH, HEIGHT}, &error))
        return fprintf(stderr, "%s\n", error.text), 1;
    while (!window.over && !(window.frames && signature(&window.client.list, false)))
        remote_window_step(&window, 100);
    print_ms("first_ms", monotonic_ns() - launch_ns);
    watch(&window, monotonic_ns() + 3000000000);
    timed_index_vec times = {0};
    for (int i = 0; i < 9; i++)
        keep(&times, hold(&window, "+", 1));
    print_frames("key", &times);
    for (int i = 0; i < 3; i++)
        keep(&times, hold(&window, "ddddddddddaaaaaaaaaa", 150));
    print_frames("held", &times);

    printf("far_frames %lld\n", (long long)window.frames);
    vec_free(&times);
    return !remote_window_close(&window);
}

static void step_until_count_leaves(struct app *app, int64_t count) {
    const struct document *document = &app->viewer.view.document;
    while (document->loading || !document->shown || document->shown->count == count) {
        step(app, 100);
    }
}

/* From a write to the frame that has its rows. The writes fall at different moments of the window's waiting. */
static int measure_following(const char *const *path, int parts) {
    enum { PART_BYTES = 200001, MOST_PARTS = 32 };
    static char end[MOST_PARTS][PART_BYTES];
    int file = open(*path, O_RDWR | O_APPEND);
    ssize_t size = (ssize_t)parts * PART_BYTES, kept = lseek(file, 0, SEEK_END) - size;
    struct viewer_options options = {.load = {.paths = path, .path_count = 1, .following = true},
                                     .theme = &DARK_THEME};
    struct app app;
    struct error error;
    if (parts > MOST_PARTS || pread(file, end, (size_t)size, kept) != size || ftruncate(file, kept) ||
        !app_open(&app, &options, (struct screen_options){RENDERER_GL, WIDTH, HEIGHT}, &error))
        return 1;
    timed_index_vec times = {0};
    step_until_count_leaves(&app, 0);
    for (int i = 0; i < parts; i++) {
        for (int64_t until_ns = monotonic_ns() + 300000000 + i * INT64_C(17000000); monotonic_ns() < until_ns;)
            app_step(&app, 5);
        int64_t start_ns = monotonic_ns(), count = app.viewer.view.document.shown->count;
        if (write(file, end[i], PART_BYTES) != PART_BYTES) exit(1);
        step_until_count_leaves(&app, count);
        record(&times, start_ns);
    }
    print_frames("lag", &times);
    app_close(&app);
    vec_free(&times);
    return close(file) != 0;
}

/* From the last letter of a search, which is a t, and Enter, to the frame that shows its first hit, and that
 * which counts all. */
static void measure_search(struct app *app, const char *keys, const char *first_label, const char *all_label) {
    const struct document *document = &app->viewer.view.document;
    timed_index_vec frames = {0};
    type(app,
         "\33\33\33"
         "0",
         &frames);
    settle(app, &frames);
    type(app, keys, &frames);
    int64_t start_ns = monotonic_ns();
    for (type(app, "t\r", &frames); document->selection.type != SELECTED_ITEM;)
        step(app, 1);
    print_ms(first_label, monotonic_ns() - start_ns);
    while (!document_matches(document))
        step(app, 1);
    print_ms(all_label, monotonic_ns() - start_ns);
    vec_free(&frames);
}

int main(int argc, char **argv) {
    if (argc == 5) return measure_following((const char *const *)argv + 3, (int)strtol(argv[4], NULL, 10));
    if (argc == 6) return measure_far(strtoll(argv[2], NULL, 10), (const char *const *)argv + 3);
    if (argc != 4) return 2;
    const char *mode = argv[1];
    int64_t launch_ns = strtoll(argv[2], NULL, 10);
    struct viewer_options options = {.load = {.paths = (const char *const *)argv + 3, .path_count = 1},
                                     .theme = &DARK_THEME,
                                     .view.arrows_off = !strcmp(mode, "plain-tour")};
    struct app app;
    struct error error;
    if (!app_open(&app, &options, (struct screen_options){RENDERER_GL, WIDTH, HEIGHT}, &error))
        return fprintf(stderr, "%s\n", error.text), 1;
    timed_index_vec times = {0};
    while (app.viewer.view.document.loading &&
           !(app.viewer.view.document.shown && app.viewer.view.document.shown->count))
        step(&app, 100);
    print_ms("first_ms", monotonic_ns() - launch_ns);
    bool touring = strstr(mode, "tour"), quitting = !strcmp(mode, "quit");
    while (app.viewer.view.document.loading && !quitting) {
        if (touring)
            type(&app, "+da-0", &times);
        else
            step(&app, 100);
    }
    if (!app.viewer.view.document.shown) return 1;
    print_frames("loading", &times);
    /* The picture is complete when the legend and the tracks are too. */
    while (!quitting && !(questions_current(&app.viewer.view.document.questions, TOPIC_VIEW) &&
                          questions_current(&app.viewer.view.document.questions, TOPIC_WHOLE)))
        step(&app, 100);
    print_ms("complete_ms", monotonic_ns() - launch_ns);
    if (touring) measure_loaded(&app, &times);
    if (!strcmp(mode, "search")) {
        measure_search(&app, "/restar", "rare_first_ms", "rare_all_ms");
        measure_search(&app, "/rewai", "common_first_ms", "common_all_ms");
    }
    if (!strcmp(mode, "lanes")) measure_lanes(&app, &times);
    int64_t start_ns = monotonic_ns();
    app_close(&app);
    print_ms("quit_ms", monotonic_ns() - start_ns);
    vec_free(&times);
    return 0;
}
