#include "exercise.h"

#include <sys/mman.h>
#include <unistd.h>

#include "analysis/clocks.h"
#include "base/units.h"
#include "paint/paint.h"
#include "report/export.h"
#include "report/page.h"
#include "view/charts.h"
#include "view/input.h"

/* NOLINTNEXTLINE(bugprone-reserved-identifier): LeakSanitizer's hook. fontconfig never frees its settings. */
const char *__lsan_default_suppressions(void) {
    return "leak:libfontconfig";
}

static float advance(void *context, enum font font, int size_px, uint32_t character) {
    return (float)size_px / 2;
}

const struct measurer PLAIN_FONT = {advance, NULL};

struct trace *load_bytes(const void *bytes, size_t size, struct load_options options, struct error *error) {
    enum { MOST_FILES = 3 };
    int files[MOST_FILES];
    struct label names[MOST_FILES];
    const char *paths[MOST_FILES];
    size_t count = 0;
    for (const char *at = size ? bytes : "", *end = at + size; at; count++) {
        const char *stop =
            count + 1 < MOST_FILES ? memmem(at, (size_t)(end - at), FILE_BREAK, strlen(FILE_BREAK)) : NULL;
        files[count] = memfd_create("input", 0);
        if (write(files[count], at, (size_t)((stop ? stop : end) - at)) < 0) abort();
        names[count] = label_printf("/proc/self/fd/%d", files[count]);
        paths[count] = names[count].text;
        at = stop ? stop + strlen(FILE_BREAK) : NULL;
    }
    options.paths = paths;
    options.path_count = count;
    if (count > 1) options.format = NULL;
    struct trace *trace = load_trace(&options, NULL, error);
    while (count)
        close(files[--count]);
    return trace;
}

static void report_all(struct report *report, const struct trace *trace, const struct totals *totals) {
    struct balance balance;
    struct findings findings;
    struct messages messages;
    const struct profile *profile = trace->annex->profile;
    if (profile)
        report_profile(report, trace, totals, NULL);
    else
        report_stats(report, trace, totals);
    if (profile ? balance_of_profile(&balance, profile, NULL) : balance_of_trace(&balance, trace, totals, NULL))
        report_balance(report, trace, &balance);
    if (findings_compute(&findings, trace, totals, NULL)) report_findings(report, trace, &findings);
    if (messages_compute(&messages, trace, totals->range)) report_messages(report, trace, &messages);
    report_buckets(report, trace, grid_of(totals->range, 5), true);
    balance_free(&balance);
    findings_free(&findings);
    messages_free(&messages);
}

static void use_window(struct trace *trace, FILE *sink) {
    struct view view;
    struct draw_list list = {.measurer = PLAIN_FONT};
    view_init(&view, &DARK_THEME, 600, 480);
    view_set_trace(&view, trace_retain(trace));
    view_draw(&view, &list);
    paint_svg(&list, sink, 0);
    for (const char *key = ".gf+-"; *key; key++)
        view_input(&view, (struct event){EVENT_KEY, (uint32_t)*key});
    view_draw(&view, &list);
    view_free(&view);
    draw_free(&list);
}

enum { MANY_LANES = 500 }; /* a header may ask for 65,536 idle ones, which only slow the search */

void exercise(struct trace *trace) {
    struct totals totals = {0};
    FILE *sink = fopen("/dev/null", "w");
    if (sink && trace->lanes.count < MANY_LANES && clocks_align(trace, ALIGN_AUTO) &&
        totals_compute(&totals, trace, trace_span(trace), NULL)) {
        struct report report = {.out = sink, .form = trace->count % 2 ? FORM_JSON : FORM_TEXT};
        report_begin(&report);
        report_all(&report, trace, &totals);
        report_end(&report, &trace->warnings, &trace->notes);
        export_chrome(sink, trace, totals.range);
        use_window(trace, sink);
    }
    if (sink) fclose(sink);
    totals_free(&totals);
}

static void draw_figures(const struct trace *trace, FILE *sink) {
    struct totals totals = {0};
    struct balance balance = {0};
    struct findings findings = {0};
    struct messages messages = {0};
    struct draw_list list = {.measurer = PLAIN_FONT};
    const struct profile *profile = trace->annex->profile;
    if (!totals_compute(&totals, trace, trace_span(trace), NULL)) abort();
    draw_begin(&list, 400, 300, 1, 0xFFFFFFFF);
    if (profile ? balance_of_profile(&balance, profile, NULL)
                : balance_of_trace(&balance, trace, &totals, NULL))
        chart_balance(&list, &LIGHT_THEME, "", &balance);
    if (messages_compute(&messages, trace, totals.range)) chart_matrix(&list, &LIGHT_THEME, trace, &messages);
    if (!profile && findings_compute(&findings, trace, &totals, NULL))
        page_write(sink, trace, &totals, &findings);
    draw_free(&list);
    messages_free(&messages);
    findings_free(&findings);
    balance_free(&balance);
    totals_free(&totals);
}

static void wander(struct trace *trace, unsigned dice) {
    static const char KEYS[] = "\t\t\t\nadwsf,.gvjkhoibclen";
    struct view view;
    struct draw_list list = {.measurer = PLAIN_FONT};
    view_init(&view, &DARK_THEME, 900, 500);
    view_set_trace(&view, trace_retain(trace));
    for (int turn = 0; turn < 12; turn++) {
        view_draw(&view, &list);
        struct event event = {rand_r(&dice) % 3   ? EVENT_KEY
                              : rand_r(&dice) % 2 ? EVENT_WHEEL
                                                  : EVENT_PRESS,
                              .x = rand_r(&dice) % view.width, .y = rand_r(&dice) % view.height,
                              .wheel_y = rand_r(&dice) % 100 - 20};
        uint32_t key = (uint32_t)KEYS[(size_t)rand_r(&dice) % strlen(KEYS)];
        if (event.type == EVENT_KEY) event.key = key == '\t' ? KEY_TAB : key == '\n' ? KEY_ENTER : key;
        view_input(&view, event);
        view_input(&view,
                   (struct event){event.type == EVENT_PRESS ? EVENT_RELEASE : EVENT_MOVE, 0, event.x, event.y});
    }
    view_free(&view);
    draw_free(&list);
}

bool fuzz_bytes(const char *format, bool use, const void *bytes, size_t size) {
    struct error error = {""};
    struct load_options options = {.format = format,
                                   .tick_hz = size % 2 ? 0 : 2000000000,
                                   .workers = 1,
                                   .piece_bytes = size % 5 ? 0 : 1 + size % 97,
                                   .memory_bytes = INT64_MAX};
    struct trace *trace = load_bytes(bytes, size, options, &error);
    FILE *sink = trace && use && trace->lanes.count < MANY_LANES ? fopen("/dev/null", "w") : NULL;
    if (sink) {
        exercise(trace);
        if (size % 4 == 0) draw_figures(trace, sink);
        wander(trace, (unsigned)size);
        fclose(sink);
    }
    trace_release(trace);
    return trace || *error.text;
}
