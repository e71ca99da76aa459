#include "view/timeline/timeline.h"

#include <math.h>

enum { HEAT_CELL_PX = 10, FOLD_PX = 16, MOST_COLUMNS = 1 << 15 /* with those that are folded away */ };

void timeline_init(struct timeline *timeline, const struct document *document) {
    *timeline = (struct timeline){.document = document, .layout.scale = 1};
    timeline_reset(timeline, false);
}

static void forget_wishes(struct wishes *wishes) {
    vec_free(&wishes->groups);
    vec_free(&wishes->lanes);
    vec_free(&wishes->asides);
    vec_free(&wishes->pinned);
    wishes->all_groups = wishes->all_lanes = AS_IT_FITS;
}

bool wishes_copy(struct wishes *copy, const struct wishes *wishes) {
    copy->all_groups = wishes->all_groups, copy->all_lanes = wishes->all_lanes;
    copy->groups.count = copy->lanes.count = copy->asides.count = copy->pinned.count = 0;
    return vec_append(&copy->groups, wishes->groups.at, wishes->groups.count) &&
           vec_append(&copy->lanes, wishes->lanes.at, wishes->lanes.count) &&
           vec_append(&copy->asides, wishes->asides.at, wishes->asides.count) &&
           vec_append(&copy->pinned, wishes->pinned.at, wishes->pinned.count);
}

#define SAME_BYTES(a, b) ((a).count == (b).count && (!(a).count || !memcmp((a).at, (b).at, (a).count)))

bool wishes_equal(const struct wishes *a, const struct wishes *b) {
    return a->all_groups == b->all_groups && a->all_lanes == b->all_lanes && SAME_BYTES(a->groups, b->groups) &&
           SAME_BYTES(a->lanes, b->lanes) && SAME_BYTES(a->asides, b->asides) &&
           SAME_BYTES(a->pinned, b->pinned);
}

void timeline_forget_premises(struct timeline *timeline) {
    struct premises *premises = &timeline->layout.premises;
    trace_release(premises->shown);
    trace_release(premises->source);
    forget_wishes(&premises->wishes);
    *premises = (struct premises){NULL};
    timeline->layout.measured = false;
    timeline->layout.order.count = 0;
}

void timeline_free(struct timeline *timeline) {
    timeline_forget_premises(timeline);
    forget_wishes(&timeline->wishes);
    vec_free(&timeline->layout.parts);
    vec_free(&timeline->layout.order);
    vec_free(&timeline->layout.strips);
    vec_free(&timeline->layout.places);
    vec_free(&timeline->layout.arrows);
}

void timeline_reset(struct timeline *timeline, bool keep_place) {
    timeline->lane_to_reveal = NO_ID;
    timeline->layout.strips.count = timeline->layout.arrows.count = 0;
    timeline_forget_premises(timeline);
    if (keep_place) return;
    timeline->viewport = (struct viewport){.count = 0};
    viewport_set_extent(&timeline->viewport, 0);
    timeline->scroll_px = timeline->wanted_row_px = 0;
    forget_wishes(&timeline->wishes);
}

void timeline_scale_rows(struct timeline *timeline, double factor, int anchor_y) {
    const struct layout *layout = &timeline->layout;
    if (!(layout->heights.row_px > 0)) return;
    double row_px = fmin(layout->heights.row_px * factor, TALLEST_CELL_PX),
           anchor_px = anchor_y - layout->chart.y;
    timeline->scroll_px = (timeline->scroll_px + anchor_px) * row_px / layout->heights.row_px - anchor_px;
    /* Lanes get no lower than it takes for all to fit, unless they already do. */
    bool all_fit = layout->content_px <= layout->chart.height;
    timeline->wanted_row_px = factor < 1 && all_fit ? fmax(row_px, fmin(layout->heights.row_px, 2)) : row_px;
}

struct axis timeline_axis(const struct timeline *timeline, struct span view) {
    return axis_folded(view, timeline->layout.chart, &timeline->viewport.folds,
                       (int)(FOLD_PX * timeline->layout.scale));
}

struct interest timeline_interest(const struct timeline *timeline) {
    const struct layout *layout = &timeline->layout;
    struct span all = trace_span(timeline_trace(timeline)), seen = span_clip(timeline->viewport.span, all);
    struct interest interest = {
        .seen = seen, .arrows = !timeline->arrows_off && !timeline->heat, .moving = timeline->moving};
    if (!span_ns(seen)) return interest;
    int64_t column_ns = max64((int64_t)axis_ns_per_px(&layout->axis), span_ns(seen) / MOST_COLUMNS + 1);
    if (layout->busy.height) interest.series = (struct grid){seen, column_ns};
    if (timeline->heat && !timeline->fixed_heat) {
        int64_t bucket_ns = round_step(product64(column_ns, (int64_t)(HEAT_CELL_PX * layout->scale)));
        int64_t end_ns = min64(sum64(seen.end_ns / bucket_ns * bucket_ns, bucket_ns), all.end_ns);
        interest.heat = (struct grid){{seen.start_ns / bucket_ns * bucket_ns, end_ns}, bucket_ns};
    }
    return interest;
}

const struct heat *timeline_heat(const struct timeline *timeline) {
    const struct answer *answer = document_answer(timeline->document, TOPIC_VIEW);
    if (timeline->fixed_heat) return timeline->fixed_heat;
    return timeline->heat && answer && answer->heat.grid.bucket_ns ? &answer->heat : NULL;
}

int64_t timeline_resolution_ns(const struct timeline *timeline) {
    int64_t step_ns = 1;
    for (double column_ns = axis_ns_per_px(&timeline->layout.axis);
         (double)step_ns * 10 <= column_ns && step_ns < INT64_MAX / 10;)
        step_ns *= 10;
    return step_ns;
}
