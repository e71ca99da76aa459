/* Headers and counters take their fixed heights first. A few summary lanes then keep a readable height, and the
 * other rows share the rest evenly, within limits. */
#include "view/timeline/heights.h"

#include <math.h>

enum {
    HEADER_PX = 24,
    COUNTER_PX = 34,
    SUMMARY_PX = 16,
    FLAME_ROW_PX = 17,
    TALLEST_FLAME_ROW_PX = 28,
    TALLEST_ROW_PX = 72,
    THIN_PX = 2,
    SLIM_PX = 4,
    MOST_SLIMMED_ROWS = 2000,
    FEW_SUMMARIES = 24,
    SHALLOW_ROWS = 3
};

/* What there is to stack, in the groups that are open. */
struct contents {
    double lanes, rows, counters;
    double slight_rows;
    double tall_rows; /* of summary lanes, if those are few and not alone */
    bool flames;      /* some lane nests deeply */
};

/* It covers little of the run, and at this zoom its bars are on average too narrow to be told apart. */
static bool is_slight(const struct timeline *timeline, uint32_t lane, uint32_t row) {
    enum { LITTLE_PARTS = 6, NARROW_PX = 6 };
    const struct trace *trace = timeline_trace(timeline);
    int64_t covered_ns = row ? row_covered_ns(trace, lane, row, trace_span(trace)) : INT64_MAX;
    return covered_ns < trace->extent_ns / LITTLE_PARTS &&
           (double)covered_ns * timeline->layout.chart.width <= (double)row_interval_count(trace, lane, row) *
                                                                    (double)span_ns(timeline->viewport.span) *
                                                                    NARROW_PX;
}

double row_height_px(const struct timeline *timeline, uint32_t lane, uint32_t row) {
    const struct heights *heights = &timeline->layout.heights;
    if (timeline_trace(timeline)->lanes.at[lane].role == ROLE_SUMMARY) return heights->summary_px;
    return heights->slim_px > 0 && is_slight(timeline, lane, row) ? heights->slim_px : heights->row_px;
}

static struct contents count_contents(const struct timeline *timeline) {
    const struct trace *trace = timeline_trace(timeline);
    size_t lanes = 0, rows = 0, summary_rows = 0, counters = 0, slight_rows = 0;
    bool flames = false;
    vec_each (id, &trace->lane_order) {
        if (timeline_collapsed(timeline, trace->lanes.at[*id].group)) continue;
        size_t own = rows_shown(timeline, *id);
        lanes++;
        rows += own;
        if (trace->lanes.at[*id].role == ROLE_SUMMARY) summary_rows += own;
        for (uint32_t row = 1;
             row < own && rows <= MOST_SLIMMED_ROWS && trace->lanes.at[*id].role == ROLE_THREAD; row++)
            slight_rows += is_slight(timeline, *id, row);
        flames |= own > SHALLOW_ROWS;
    }
    for (uint32_t id = 0; id < counter_count(trace); id++) {
        uint32_t group = counter_at(trace, id)->group;
        counters += trace->groups.at[group].count && !timeline_collapsed(timeline, group);
    }
    return (struct contents){
        .lanes = (double)lanes,
        .rows = fmax((double)rows, 1),
        .counters = (double)counters,
        .slight_rows = rows <= MOST_SLIMMED_ROWS ? (double)slight_rows : 0,
        .tall_rows = summary_rows <= FEW_SUMMARIES && summary_rows < rows ? (double)summary_rows : 0,
        .flames = flames};
}

bool headers_fit(const struct timeline *timeline, const struct draw_list *list, int chart_px) {
    return (double)timeline_trace(timeline)->group_order.count * PX(HEADER_PX) <= (chart_px - PX(4)) / 2.0 ||
           timeline->wanted_row_px > 0;
}

/* Sets the heights of headers and counters, and returns the room that is left for lanes: a quarter at the
 * least. */
static double set_aside(struct heights *heights, const struct timeline *timeline, const struct draw_list *list,
                        double counters, bool must_fit) {
    double room = timeline->layout.chart.height - PX(4),
           groups = (double)timeline_trace(timeline)->group_order.count;
    heights->header_px = groups > 1 && !timeline->layout.titled ? PX(HEADER_PX) : 0;
    heights->counter_px = must_fit ? fmin(PX(COUNTER_PX), room / 3 / fmax(counters, 1)) : PX(COUNTER_PX);
    return fmax(room - groups * heights->header_px - counters * heights->counter_px, room / 4);
}

static double even_share(struct contents contents, double room, double summary_px) {
    if (room / contents.rows >= summary_px) return room / contents.rows;
    return (room - contents.tall_rows * summary_px) / (contents.rows - contents.tall_rows);
}

/* A flame chart in a window scrolls rather than lose its names. */
static double within_limits(const struct draw_list *list, double row_px, bool flames, bool must_fit) {
    if (!flames) return fmin(row_px, PX(must_fit ? 2 * TALLEST_ROW_PX : TALLEST_ROW_PX));
    return fmin(must_fit ? row_px : fmax(row_px, PX(FLAME_ROW_PX)), PX(TALLEST_FLAME_ROW_PX));
}

/* Folding each lane into one row frees the room of its others. */
static double after_folding(struct contents contents, double row_px) {
    return fmin(row_px * (contents.rows - contents.tall_rows) / fmax(contents.lanes - contents.tall_rows, 1),
                THIN_PX);
}

struct heights heights_choose(const struct timeline *timeline, const struct draw_list *list,
                              enum purpose purpose) {
    struct contents contents = count_contents(timeline);
    struct heights heights = {.row_px = timeline->wanted_row_px};
    bool must_fit = purpose == FOR_FIGURE, automatic = heights.row_px <= 0;
    double room = set_aside(&heights, timeline, list, contents.counters, must_fit);
    double summary_px = fmin(PX(SUMMARY_PX), room / 3 / fmax(contents.tall_rows, 1));
    if (automatic && contents.slight_rows > 0 && room / contents.rows < PX(FLAME_ROW_PX) &&
        (!must_fit || room / contents.rows > PX(SLIM_PX))) {
        heights.slim_px = PX(SLIM_PX);
        room -= contents.slight_rows * heights.slim_px;
        contents.rows -= contents.slight_rows;
    }
    if (automatic)
        heights.row_px = within_limits(list, even_share(contents, room, summary_px), contents.flames, must_fit);
    heights.thin = heights.row_px < THIN_PX;
    if (automatic && heights.thin) heights.row_px = after_folding(contents, heights.row_px);
    heights.summary_px = contents.tall_rows > 0 ? fmax(heights.row_px, summary_px) : heights.row_px;
    return heights;
}
