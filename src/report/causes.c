/* causes.c - what to fix first, the critical path, and what a change would gain. */
#include "analysis/causes/assumptions.h"
#include "base/text.h"
#include "report/reports.h"

struct lane_time {
    int64_t negated_ns; /* so that the longest comes first */
    size_t lane;
};

typedef VEC(struct lane_time) lane_time_vec;

static double share_of(int64_t part_ns, int64_t whole_ns) {
    return (double)part_ns / (double)whole_ns;
}

void diagnosis_summary(const struct diagnosis *diagnosis, char *text, size_t size) {
    const struct findings *findings = &diagnosis->findings;
    int64_t threads = trace_capacity(diagnosis->links->trace);
    snprintf(text, size, "%s on %s thread%s; %s of the thread time is not useful.",
             format_duration(span_ns(diagnosis->links->range)).text, format_count(threads).text,
             plural(threads), format_percent(share_of(findings->lost_ns, findings->capacity_ns)).text);
    if (diagnosis->devices) diagnosis_tell_devices(diagnosis, text, size);
    char why[1200];
    diagnosis_tell_doubt(diagnosis, why, sizeof why);
    if (!findings->capacity_ns)
        snprintf(text, size, "no thread has any recorded time here.");
    else if (*why)
        text_append(text, size, " %s", why);
}

void cause_heading(const struct cause *cause, int64_t elapsed_ns, char *text, size_t size) {
    snprintf(text, size, "%s%s%.200s", CAUSE_NAMES[cause->type], cause->kind ? " in " : "",
             cause->kind ? cause->label : "");
    if (cause->type != CAUSE_START_UP)
        text_append(text, size, ": %s to gain (%s)", format_duration(cause->gain_ns).text,
                    format_percent(share_of(cause->gain_ns, elapsed_ns)).text);
}

static struct value lane_titles(struct report *report, const struct trace *trace, const id_vec *lanes,
                                text_vec *titles) {
    titles->count = 0;
    vec_each (id, lanes)
        report->failed |= !vec_push(titles, trace->lanes.at[*id].title);
    return v_texts(titles);
}

static void report_causes(struct report *report, const struct diagnosis *diagnosis, text_vec *titles) {
    static const struct field FIELDS[] = {{"type", NULL},    {"kind", NULL},     {"lanes", NULL},
                                          {"gain_ns", NULL}, {"lost_ns", NULL},  {"inferred", NULL},
                                          {"text", NULL},    {"start_ns", NULL}, {"end_ns", NULL},
                                          {"share", NULL},   {"path_ns", NULL},  {"fix", NULL}};
    int64_t elapsed_ns = span_ns(diagnosis->links->range);
    REPORT_TABLE(report, "causes", NULL, FIELDS);
    vec_each (cause, &diagnosis->causes) {
        REPORT_ROW(report, v_text(CAUSE_NAMES[cause->type]), v_text(cause->kind),
                   lane_titles(report, diagnosis->links->trace, &cause->lanes, titles),
                   v_duration(cause->gain_ns), v_duration(cause->lost_ns), v_flag(cause->inferred),
                   v_text(cause->text), v_moment(cause->span.start_ns), v_moment(cause->span.end_ns),
                   v_percent(share_of(cause->gain_ns, elapsed_ns), 1), v_duration(cause->path_ns),
                   v_text(cause->fix.text));
        char heading[400];
        int decimals = span_ns(cause->span) < 100000 ? 6 : 3;
        cause_heading(cause, elapsed_ns, heading, sizeof heading);
        report_say(report, "%2d. %s; draw it with --from %s --to %s", (int)(cause - diagnosis->causes.at) + 1,
                   heading, format_ms(cause->span.start_ns, decimals).text,
                   format_ms(cause->span.end_ns, decimals).text);
        report_indented(report, cause->text);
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
                   v_percent(share_of(finding->lost_ns, findings->capacity_ns), 1), v_count(finding->count),
                   v_moment(finding->span.start_ns), v_moment(finding->span.end_ns),
                   lane_titles(report, diagnosis->links->trace, &finding->lanes, titles),
                   v_if(finding->cause != NO_ID, v_number(finding->cause)));
    report_table_end(report);
}

void report_diagnosis(struct report *report, const struct diagnosis *diagnosis) {
    const struct findings *findings = &diagnosis->findings;
    char text[1500];
    diagnosis_summary(diagnosis, text, sizeof text);
    report_say(report, "%s: %s", diagnosis->links->trace->about.title, text);
    report_value(report, "thread_time_ns", NULL, v_duration(findings->capacity_ns));
    report_value(report, "useful_ns", NULL, v_duration(findings->useful_ns));
    report_value(report, "lost_ns", NULL, v_duration(findings->lost_ns));
    report_value(report, "remainder_ns", NULL, v_duration(findings->remainder_ns));
    report_value(report, "elapsed_ns", NULL, v_duration(span_ns(diagnosis->links->range)));
    text_vec titles = {0};
    report_causes(report, diagnosis, &titles);
    report_findings(report, diagnosis, &titles);
    vec_free(&titles);
    diagnosis_tell_path(diagnosis, text, sizeof text);
    if (*text)
        report_say(report, "%s%s", text,
                   diagnosis->causes.count > 1 && diagnosis->causes.at[1].gain_ns
                       ? " Each gain is that of one fix alone; they do not add up."
                       : "");
}

static void report_assumptions(struct report *report, const struct links *links, bool replayed) {
    struct assumptions assumptions;
    const char *texts[MOST_ASSUMPTIONS];
    assumptions_list(&assumptions, links, replayed);
    report_say(report, "Assumptions:");
    for (size_t i = 0; i < assumptions.count; i++)
        report_indented(report, texts[i] = assumptions.texts[i]);
    report_value(report, "assumptions", NULL,
                 v_texts(&(text_vec){texts, assumptions.count, assumptions.count}));
}

struct listing_segments {
    struct report *report;
    const struct trace *trace;
    struct segment open;
    uint32_t lane;
    const char *message;
};

static void write_segment(struct listing_segments *listing) {
    struct segment open = listing->open;
    if (span_ns(open.span))
        REPORT_ROW(listing->report, v_text(listing->trace->lanes.at[listing->lane].title),
                   v_text(open.kind == NO_ID ? NULL : listing->trace->kinds.at[open.kind].name),
                   v_moment(open.span.start_ns), v_moment(open.span.end_ns), v_text(DOING_NAMES[open.doing]),
                   v_text(listing->message));
}

static void list_segment(void *context, const struct stretch *stretch, struct segment segment) {
    struct listing_segments *listing = context;
    if (listing->lane == stretch->lane && listing->open.kind == segment.kind &&
        listing->open.doing == segment.doing && !stretch->flight) {
        listing->open.span.end_ns = segment.span.end_ns;
        return;
    }
    write_segment(listing);
    listing->open = segment;
    listing->lane = stretch->lane;
    listing->message = stretch->flight ? trace_name(listing->trace, stretch->exit->name) : NULL;
}

static void report_segments(struct report *report, const struct path *path) {
    static const struct field FIELDS[] = {{"lane", NULL},   {"kind", NULL},  {"start_ns", NULL},
                                          {"end_ns", NULL}, {"doing", NULL}, {"message", NULL}};
    struct listing_segments listing = {.report = report, .trace = path->links->trace, .lane = NO_ID};
    REPORT_TABLE(report, "segments", NULL, FIELDS);
    vec_each (stretch, &path->stretches)
        if (!report_for_people(report)) report->failed |= !path_visit(path, stretch, list_segment, &listing);
    write_segment(&listing);
    report_table_end(report);
}

enum { SHOWN_ROWS = 15 }; /* to people */

static void report_path_lanes(struct report *report, const struct path *path) {
    static const struct field FIELDS[] = {{"name", "lane"}, {"path_ns", "on the path"}, {"share", "share"}};
    const struct trace *trace = path->links->trace;
    lane_time_vec lanes = {0};
    if (!vec_extend(&lanes, trace->lanes.count)) report->failed = true;
    vec_each (stretch, &path->stretches)
        if (lanes.count)
            lanes.at[stretch->lane] =
                (struct lane_time){lanes.at[stretch->lane].negated_ns - span_ns(stretch->span), stretch->lane};
    report->failed |= !sort_pairs(lanes.at, lanes.count);
    REPORT_TABLE(report, "lanes", "Where it runs", FIELDS);
    for (size_t i = 0;
         i < lanes.count && lanes.at[i].negated_ns && (i < SHOWN_ROWS || !report_for_people(report)); i++)
        REPORT_ROW(report, v_text(trace->lanes.at[lanes.at[i].lane].title), v_duration(-lanes.at[i].negated_ns),
                   v_percent(share_of(-lanes.at[i].negated_ns, span_ns(path->links->range)), 1));
    report_table_end(report);
    vec_free(&lanes);
}

void report_path(struct report *report, const struct path *path) {
    static const struct field FIELDS[] = {{"name", "kind"}, {"path_ns", "on the path"}, {"share", "share"}};
    int64_t elapsed_ns = span_ns(path->links->range), crossings = 0;
    path_share_vec shares = {0};
    report->failed |= !path_shares(path, &shares);
    for (size_t i = 1; i < path->stretches.count; i++)
        crossings += path->stretches.at[i].lane != path->stretches.at[i - 1].lane;
    report_say(
        report,
        "%s: the critical path takes %s and changes lane %s time%s. Only what is on it can make the run shorter; --csv lists its segments.",
        path->links->trace->about.title, format_duration(elapsed_ns).text, format_count(crossings).text,
        plural(crossings));
    report_value(report, "elapsed_ns", NULL, v_duration(elapsed_ns));
    REPORT_TABLE(report, "kinds", "What it is made of", FIELDS);
    for (size_t i = 0; i < shares.count && (i < SHOWN_ROWS || !report_for_people(report)); i++)
        REPORT_ROW(report, v_text(report_for_people(report) ? shares.at[i].label : shares.at[i].name),
                   v_duration(shares.at[i].path_ns), v_percent(share_of(shares.at[i].path_ns, elapsed_ns), 1));
    report_table_end(report);
    vec_free(&shares);
    report_path_lanes(report, path);
    report_segments(report, path);
    report_assumptions(report, path->links, false);
}

void report_whatif(struct report *report, const struct links *links, const text_vec *kinds, int64_t gain_ns) {
    static const struct field FIELDS[] = {{"elapsed_ns", NULL}, {"predicted_ns", NULL}, {"gain_ns", NULL}};
    int64_t elapsed_ns = span_ns(links->range), predicted_ns = sum64(elapsed_ns, -gain_ns);
    char names[700] = "";
    for (size_t i = 0; i < min_size(kinds->count, 3); i++)
        text_append(names, sizeof names, "%s%.200s", i ? ", " : "", kinds->at[i]);
    report_say(
        report, "%s: with %s%s changed, the run would take %s in place of %s: %s (%s) %s.",
        links->trace->about.title, kinds->count ? names : "nothing",
        kinds->count > 3 ? label_printf(" and %s more", format_count((int64_t)kinds->count - 3).text).text : "",
        format_duration(predicted_ns).text, format_duration(elapsed_ns).text,
        format_duration(llabs(gain_ns)).text, format_percent(share_of(llabs(gain_ns), elapsed_ns)).text,
        gain_ns < 0 ? "more" : "less");
    report_value(report, "elapsed_ns", NULL, v_duration(elapsed_ns));
    report_value(report, "predicted_ns", NULL, v_duration(predicted_ns));
    report_value(report, "gain_ns", NULL, v_duration(gain_ns));
    report_value(report, "kinds", NULL, v_texts(kinds));
    if (report->form == FORM_CSV) {
        REPORT_TABLE(report, "prediction", NULL, FIELDS);
        REPORT_ROW(report, v_duration(elapsed_ns), v_duration(predicted_ns), v_duration(gain_ns));
        report_table_end(report);
    }
    report_assumptions(report, links, true);
}
