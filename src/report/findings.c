/* findings.c - where the time went, ranked. */
#include "base/text.h"
#include "base/units.h"
#include "report/reports.h"

static double share_of(const struct findings *findings, int64_t ns) {
    return (double)ns / (double)findings->capacity_ns;
}

void findings_summary(const struct trace *trace, const struct findings *findings, char *text, size_t size) {
    int64_t threads = trace_capacity(trace);
    snprintf(text, size, "Of %s of thread time on %s thread%s, %s (%s) is not useful%s",
             format_duration(findings->capacity_ns).text, format_count(threads).text, plural(threads),
             format_duration(findings->lost_ns).text,
             format_percent(share_of(findings, findings->lost_ns)).text,
             findings->list.count ? "." : ", and no cause stands out.");
}

/* Indented, and wrapped at blanks. */
static void print_wrapped(FILE *out, const char *text) {
    enum { COLUMNS = 96 };
    while (*text) {
        size_t size = strlen(text);
        const char *blank = size > COLUMNS ? memrchr(text, ' ', COLUMNS) : NULL;
        char line[sizeof((struct finding *)NULL)->text];
        snprintf(line, sizeof line, "%.*s", (int)(size = blank && blank > text ? (size_t)(blank - text) : size),
                 text);
        fputs("    ", out);
        text_print(out, line);
        fputc('\n', out);
        text += size + (text[size] == ' ');
    }
}

void report_findings(struct report *report, const struct trace *trace, const struct findings *findings) {
    static const struct field FIELDS[] = {{"type", NULL},   {"text", NULL},  {"lost_ns", NULL},
                                          {"share", NULL},  {"count", NULL}, {"start_ns", NULL},
                                          {"end_ns", NULL}, {"lanes", NULL}};
    char summary[300];
    findings_summary(trace, findings, summary, sizeof summary);
    report_say(report, "%s: %s", trace->about.title, summary);
    report_value(report, "thread_time_ns", NULL, v_duration(findings->capacity_ns));
    report_value(report, "useful_ns", NULL, v_duration(findings->useful_ns));
    report_value(report, "lost_ns", NULL, v_duration(findings->lost_ns));
    report_value(report, "remainder_ns", NULL, v_duration(findings->remainder_ns));
    REPORT_TABLE(report, "findings", NULL, FIELDS);
    text_vec lanes = {0};
    vec_each (finding, &findings->list) {
        lanes.count = 0;
        vec_each (id, &finding->lanes)
            report->failed |= !vec_push(&lanes, trace->lanes.at[*id].title);
        REPORT_ROW(report, v_text(FINDING_NAMES[finding->type]), v_text(finding->text),
                   v_duration(finding->lost_ns), v_percent(share_of(findings, finding->lost_ns), 1),
                   v_count(finding->count), v_moment(finding->span.start_ns), v_moment(finding->span.end_ns),
                   v_texts(&lanes));
        if (report->form != FORM_TEXT) continue;
        report_say(report, "%2d. %s: %s (%s of the thread time); see --from %s --to %s",
                   (int)(finding - findings->list.at) + 1, FINDING_NAMES[finding->type],
                   format_duration(finding->lost_ns).text,
                   format_percent(share_of(findings, finding->lost_ns)).text,
                   format_ms(finding->span.start_ns, span_ns(finding->span) < 100000 ? 6 : 3).text,
                   format_ms(finding->span.end_ns, span_ns(finding->span) < 100000 ? 6 : 3).text);
        print_wrapped(report->out, finding->text);
    }
    report_table_end(report);
    vec_free(&lanes);
    if (findings->list.count)
        report_say(
            report,
            "Remainder: %s (%s), from causes too small to list, partly busy stretches, and communication itself.",
            format_duration(findings->remainder_ns).text,
            format_percent(share_of(findings, findings->remainder_ns)).text);
}
