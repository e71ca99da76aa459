/* causes.c - what to fix first, and what a change would gain. */
#include "analysis/causes/wording.h"
#include "base/text.h"
#include "report/reports.h"

void diagnosis_summary(const struct diagnosis *diagnosis, char *text, size_t size) {
    *text = '\0';
    if (!diagnosis->findings.capacity_ns) {
        text_append(text, size, "no thread has any recorded time here.");
        return;
    }
    diagnosis_tell_use(diagnosis, text, size);
    diagnosis_tell_doubt(diagnosis, text, size);
}

void cause_heading(const struct cause *cause, const struct diagnosis *diagnosis, char *text, size_t size) {
    snprintf(text, size, "%s%s%.200s", CAUSE_NAMES[cause->type], cause->subject.name ? " in " : "",
             cause->subject.name ? cause->subject.label : "");
    if (cause->type != CAUSE_START_UP)
        text_append(text, size, ": %s to gain (%s)", format_rounded(cause->gain.ns).text,
                    format_share(diagnosis_share(diagnosis, cause->gain.ns)).text);
}

static struct value lane_titles(struct report *report, const struct trace *trace, const id_vec *lanes,
                                text_vec *titles) {
    titles->count = 0;
    vec_each (id, lanes)
        report->failed |= !vec_push(titles, trace->lanes.at[*id].title);
    return v_texts(titles);
}

static void report_causes(struct report *report, const struct diagnosis *diagnosis, const char *command,
                          text_vec *titles) {
    static const struct field FIELDS[] = {
        {"type", NULL},        {"kind", NULL},         {"lanes", NULL},   {"gain_ns", NULL},
        {"lost_ns", NULL},     {"inferred", NULL},     {"text", NULL},    {"start_ns", NULL},
        {"end_ns", NULL},      {"share", NULL},        {"path_ns", NULL}, {"fix", NULL},
        {"gain_low_ns", NULL}, {"gain_high_ns", NULL}, {"file", NULL},    {"line", NULL}};
    REPORT_TABLE(report, "causes", NULL, FIELDS);
    vec_each (cause, &diagnosis->causes) {
        REPORT_ROW(report, v_text(CAUSE_NAMES[cause->type]), v_text(cause->subject.name),
                   lane_titles(report, diagnosis->trace, &cause->lanes, titles), v_duration(cause->gain.ns),
                   v_duration(cause->lost_ns), v_flag(cause->inferred), v_text(cause->text),
                   v_moment(cause->span.start_ns), v_moment(cause->span.end_ns),
                   v_percent(diagnosis_share(diagnosis, cause->gain.ns), 1), v_duration(cause->path_ns),
                   v_text(cause->remedy.text), v_duration(cause->gain.low_ns), v_duration(cause->gain.high_ns),
                   v_text(cause->subject.file), v_if(cause->subject.line, v_number(cause->subject.line)));
        char heading[400];
        int number = (int)(cause - diagnosis->causes.at) + 1, decimals = span_ns(cause->span) < 100000 ? 6 : 3;
        cause_heading(cause, diagnosis, heading, sizeof heading);
        report_say(report, "%2d. %s; draw it with --from %s --to %s", number, heading,
                   format_ms(cause->span.start_ns, decimals).text,
                   format_ms(cause->span.end_ns, decimals).text);
        report_indented(report, cause->text);
        if (cause->type != CAUSE_START_UP && report->form == FORM_TEXT) {
            fputs("    See it: ", report->out);
            text_print(report->out, command);
            fprintf(report->out, " --fix %d -o fixed.lanes\n", number);
        }
    }
    report_table_end(report);
}

/* People are shown them when no cause gains much. */
static void report_hot_spots(struct report *report, const struct diagnosis *diagnosis) {
    static const struct field FIELDS[] = {{"kind", NULL}, {"file", NULL}, {"line", NULL}, {"gain_ns", NULL}};
    bool shown = !diagnosis_has_fix(diagnosis) ||
                 diagnosis_share(diagnosis, diagnosis->causes.at->gain.ns) < SMALL_SHARE;
    if (shown && diagnosis->hot_spots.count)
        report_say(report, "Hot spots, by how much sooner the run would end if each were twice as fast:");
    REPORT_TABLE(report, "hot_spots", NULL, FIELDS);
    vec_each (spot, &diagnosis->hot_spots) {
        char text[400] = "";
        REPORT_ROW(report, v_text(spot->subject.name), v_text(spot->subject.file),
                   v_if(spot->subject.line, v_number(spot->subject.line)), v_duration(spot->gain_ns));
        subject_tell(spot->subject, text, sizeof text);
        text_append(text, sizeof text, ": %s (%s)", format_rounded(spot->gain_ns).text,
                    format_share(diagnosis_share(diagnosis, spot->gain_ns)).text);
        if (shown) report_indented(report, text);
    }
    report_table_end(report);
}

static void report_findings(struct report *report, const struct diagnosis *diagnosis, text_vec *titles) {
    static const struct field FIELDS[] = {{"type", NULL},   {"text", NULL},  {"lost_ns", NULL},
                                          {"share", NULL},  {"count", NULL}, {"start_ns", NULL},
                                          {"end_ns", NULL}, {"lanes", NULL}, {"cause", NULL}};
    const struct findings *findings = &diagnosis->findings;
    REPORT_TABLE(report, "findings", NULL, FIELDS);
    vec_each (finding, &findings->list)
        REPORT_ROW(report, v_text(FINDING_NAMES[finding->type]), v_text(finding->text),
                   v_duration(finding->lost_ns),
                   v_percent((double)finding->lost_ns / (double)findings->capacity_ns, 1),
                   v_count(finding->count), v_moment(finding->span.start_ns), v_moment(finding->span.end_ns),
                   lane_titles(report, diagnosis->trace, &finding->lanes, titles),
                   v_if(finding->cause != NO_ID, v_number(finding->cause)));
    report_table_end(report);
}

void report_diagnosis(struct report *report, const struct diagnosis *diagnosis, const char *command) {
    const struct findings *findings = &diagnosis->findings;
    char text[2000];
    diagnosis_summary(diagnosis, text, sizeof text);
    report_say(report, "%s: %s", diagnosis->trace->about.title, text);
    report_value(report, "thread_time_ns", NULL, v_duration(findings->capacity_ns));
    report_value(report, "useful_ns", NULL, v_duration(findings->useful_ns));
    report_value(report, "lost_ns", NULL, v_duration(findings->lost_ns));
    report_value(report, "remainder_ns", NULL, v_duration(findings->remainder_ns));
    report_value(report, "elapsed_ns", NULL, v_duration(span_ns(diagnosis->range)));
    text_vec titles = {0};
    report_causes(report, diagnosis, command, &titles);
    report_hot_spots(report, diagnosis);
    report_findings(report, diagnosis, &titles);
    vec_free(&titles);
    *text = '\0';
    diagnosis_tell_path(diagnosis, text, sizeof text);
    if (*text)
        report_say(report, "%s%s", text,
                   diagnosis->causes.count > 1 && diagnosis->causes.at[1].gain.ns
                       ? " Each gain is that of one fix alone; they do not add up."
                       : "");
}

void report_whatif(struct report *report, const struct trace *trace, struct span whole,
                   const struct whatif *whatif) {
    static const struct field FIELDS[] = {{"elapsed_ns", NULL},
                                          {"predicted_ns", NULL},
                                          {"gain_ns", NULL},
                                          {"gain_low_ns", NULL},
                                          {"gain_high_ns", NULL}};
    struct gain gain = whatif->gain;
    int64_t elapsed_ns = span_ns(whole), predicted_ns = sum64(elapsed_ns, -gain.ns);
    char range[600] = "";
    gain_tell_range(gain, trace, range, sizeof range);
    report_say(report, "%s: %s, the run %s take %s in place of %s: %s (%s) %s.%s", trace->about.title,
               whatif->change, gain_is_doubtful(gain) ? "may" : "would", format_rounded(predicted_ns).text,
               format_rounded(elapsed_ns).text, format_rounded(llabs(gain.ns)).text,
               format_share((double)llabs(gain.ns) / (double)elapsed_ns).text, gain.ns < 0 ? "more" : "less",
               range);
    const struct value values[] = {v_duration(elapsed_ns), v_duration(predicted_ns), v_duration(gain.ns),
                                   v_duration(gain.low_ns), v_duration(gain.high_ns)};
    for (size_t i = 0; i < COUNT_OF(FIELDS); i++)
        report_value(report, FIELDS[i].key, NULL, values[i]);
    report_value(report, "kinds", NULL, v_texts(&whatif->kinds));
    if (report->form == FORM_CSV) {
        REPORT_TABLE(report, "prediction", NULL, FIELDS);
        REPORT_ROW(report, values[0], values[1], values[2], values[3], values[4]);
        report_table_end(report);
    }
    report_assumptions(report, &whatif->census, true);
}
