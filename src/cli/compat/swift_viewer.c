#include "cli/compat/swift_viewer.h"

#include "base/text.h"
#include "view/document/kinds.h"

static int compare_kinds(const void *a, const void *b) {
    return strcmp(((const struct kind *)a)->name, ((const struct kind *)b)->name);
}

void swift_viewer_print_facts(const struct trace *trace) {
    printf("Number of threads:  %lld\n", (long long)trace_capacity(trace));
    if (trace_fact(trace, "tick_rate_hz")) printf("CPU frequency: %s.0\n", trace_fact(trace, "tick_rate_hz"));
    if (trace_fact(trace, "first_tick")) printf("# Min tic =  %s\n", trace_fact(trace, "first_tick"));
    printf("Data range:  %s ms\n#Selected colours:\n", format_ms(trace->extent_ns, 6).text);
    struct totals totals;
    char_vec shades = {0};
    struct leaders leaders = {{NULL}};
    if (totals_compute(&totals, trace, trace_span(trace), NULL) &&
        shades_find(&shades, trace, &totals, true, NULL))
        leaders_find(&leaders, trace, &totals, &shades);
    totals_free(&totals);
    vec_free(&shades);
    struct palette palette = leaders_palette(&leaders);
    VEC(struct kind) kinds;
    if (!vec_copy(&kinds, &trace->kinds)) return;
    vec_sort(&kinds, compare_kinds);
    vec_each (kind, &kinds) {
        fputs("# ", stdout);
        text_print(stdout, kind->name);
        printf(": #%06x\n", palette_colour(&palette, kind->name) & 0xFFFFFF);
    }
    vec_free(&kinds);
}
