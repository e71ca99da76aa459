#include "exercise.h"

#include <sys/mman.h>
#include <unistd.h>

#include "analysis/clocks.h"
#include "base/units.h"
#include "paint/paint.h"
#include "report/export.h"
#include "report/reports.h"
#include "view/input.h"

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
    (profile ? report_profile : report_stats)(report, trace, totals);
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

void exercise(struct trace *trace) {
    enum { MANY_LANES = 500 }; /* a header may ask for 65,536 idle ones, which only slow the search */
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
