/* path.c - the critical path: what it is made of, where it runs, and its segments. */
#include "analysis/causes/assumptions.h"
#include "base/text.h"
#include "report/reports.h"

struct lane_share {
    int64_t negated_ns; /* so that the longest comes first */
    size_t lane;
};

typedef VEC(struct lane_share) lane_time_vec;

static double share_of(int64_t part_ns, int64_t whole_ns) {
    return (double)part_ns / (double)whole_ns;
}

void report_assumptions(struct report *report, const struct graph_census *census, bool simulated) {
    struct assumptions assumptions;
    const char *texts[MOST_ASSUMPTIONS];
    assumptions_list(&assumptions, census, simulated);
    report_say(report, "Assumptions:");
    for (size_t i = 0; i < assumptions.count; i++)
        report_indented(report, texts[i] = assumptions.texts[i]);
    report_value(report, "assumptions", NULL,
                 v_texts(&(text_vec){texts, assumptions.count, assumptions.count}));
}

struct listing_segments {
    struct report *report;
    const struct trace *trace;
};

static void write_segment(void *context, struct lane_segment part) {
    const struct listing_segments *listing = context;
    struct segment segment = part.segment;
    REPORT_ROW(listing->report, v_text(listing->trace->lanes.at[part.lane].title),
               v_text(segment.kind == NO_ID ? NULL : listing->trace->kinds.at[segment.kind].name),
               v_moment(segment.span.start_ns), v_moment(segment.span.end_ns),
               v_text(DOING_NAMES[segment.doing]), v_text(part.message));
}

static void report_segments(struct report *report, const struct path *path) {
    static const struct field FIELDS[] = {{"lane", NULL},   {"kind", NULL},  {"start_ns", NULL},
                                          {"end_ns", NULL}, {"doing", NULL}, {"message", NULL}};
    REPORT_TABLE(report, "segments", NULL, FIELDS);
    if (!report_for_people(report))
        report->failed |=
            !path_list(path, write_segment, &(struct listing_segments){report, path->graph->trace});
    report_table_end(report);
}

enum { SHOWN_ROWS = 15 }; /* to people */

static void report_path_lanes(struct report *report, const struct path *path) {
    static const struct field FIELDS[] = {{"name", "lane"}, {"path_ns", "on the path"}, {"share", "share"}};
    const struct trace *trace = path->graph->trace;
    lane_time_vec lanes = {0};
    if (!vec_extend(&lanes, trace->lanes.count + 1) || !lanes.at) {
        report->failed = true;
        return;
    }
    vec_each (stretch, &path->stretches) {
        struct lane_share *share = &lanes.at[trace->lanes.at[stretch->lane].place];
        *share = (struct lane_share){share->negated_ns - span_ns(stretch->span), stretch->lane};
    }
    report->failed |= !sort_pairs(lanes.at, lanes.count);
    REPORT_TABLE(report, "lanes", "Where it runs", FIELDS);
    for (size_t i = 0;
         i < lanes.count && lanes.at[i].negated_ns && (i < SHOWN_ROWS || !report_for_people(report)); i++)
        REPORT_ROW(report, v_text(trace->lanes.at[lanes.at[i].lane].title), v_duration(-lanes.at[i].negated_ns),
                   v_percent(share_of(-lanes.at[i].negated_ns, span_ns(path->graph->range)), 1));
    report_table_end(report);
    vec_free(&lanes);
}

void report_path(struct report *report, const struct path *path) {
    static const struct field FIELDS[] = {{"name", "kind"}, {"path_ns", "on the path"}, {"share", "share"}};
    int64_t elapsed_ns = span_ns(path->graph->range), crossings = 0;
    path_share_vec shares = {0};
    int64_t *times_ns = path_times(path);
    report->failed |= !times_ns || !path_shares(path->graph->trace, times_ns, &shares);
    free(times_ns);
    for (size_t i = 1; i < path->stretches.count; i++)
        crossings += path->stretches.at[i].lane != path->stretches.at[i - 1].lane;
    report_say(
        report,
        "%s: the critical path takes %s and changes lane %s time%s. Only what is on it can make the run shorter; --csv lists its segments.",
        path->graph->trace->about.title, format_duration(elapsed_ns).text, format_count(crossings).text,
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
    struct graph_census census = graph_census_of(path->graph, path->circular);
    report_assumptions(report, &census, false);
}
