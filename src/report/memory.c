/* memory.c - the peak of each counter of bytes. */
#include <math.h>

#include "analysis/totals/peaks.h"
#include "base/text.h"
#include "report/reports.h"

static struct value bytes_of(double value) {
    return v_bytes(llround(fmax(fmin(value, 0x1p62), -0x1p62)));
}

void report_memory(struct report *report, const struct trace *trace, struct span range) {
    static const struct field FIELDS[] = {
        {"name", "memory"},           {"group", "of"},     {"peak_bytes", "peak"}, {"peak_ns", "at (ms)"},
        {"last_bytes", "at the end"}, {"operators", NULL}, {NULL, "reached in"}};
    text_vec operators = {0};
    bool any = false;
    for (uint32_t id = 0; id < counter_count(trace); id++)
        any |= counter_at(trace, id)->bytes;
    REPORT_TABLE(report, "memory", any ? "Memory" : NULL, FIELDS);
    for (uint32_t id = 0; id < counter_count(trace); id++) {
        const struct counter *counter = counter_at(trace, id);
        struct peak peak;
        char path[400] = "";
        if (!counter->bytes || !trace->groups.at[counter->group].count || !peak_find(&peak, trace, id, range))
            continue;
        operators.count = 0;
        for (const struct item *frame = peak.frames.at; frame < peak.frames.at + peak.frames.count; frame++) {
            enum part part = kind_meaning(trace, frame->kind).part;
            if (part != PART_OPERATOR && part != PART_ANNOTATION && part != PART_STEP) continue;
            report->failed |= !vec_push(&operators, trace->kinds.at[frame->kind].name);
            text_append(path, sizeof path, "%s%.60s", *path ? " > " : "", kind_label(trace, frame->kind));
        }
        REPORT_ROW(report, v_text(counter->name), v_text(trace->groups.at[counter->group].name),
                   bytes_of(peak.first.value), v_moment(peak.first.time_ns), bytes_of(peak.last),
                   v_texts(&operators), v_text(path));
    }
    report_table_end(report);
    vec_free(&operators);
}
