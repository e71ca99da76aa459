#include "view/timeline/pick.h"

#include <math.h>

#include "view/timeline/layout.h"

enum { REACH_PX = 3, MARK_PX = 8 };

/* A time, and how far from it something may lie. */
struct aim {
    int64_t time_ns, reach_ns;
};

static int64_t distance_ns(struct span span, int64_t time_ns) {
    return max64(max64(span.start_ns - time_ns, time_ns - span.end_ns), 0);
}

/* The nearest of all the rows that the strip shows; of equally near ones, the innermost. */
static void pick_item(const struct timeline *timeline, const struct strip *strip, struct aim aim,
                      struct selection *selection) {
    const struct trace *trace = timeline_trace(timeline);
    for (size_t i = 0; i < strip->count; i++) {
        uint32_t lane = timeline->layout.order.at[strip->first + i];
        uint32_t end = strip->type == STRIP_ROW ? strip->row + 1 : trace->lanes.at[lane].row_count;
        struct item item;
        for (uint32_t row = strip->row; row < end; row++) {
            if (!item_near(trace, lane, row, aim.time_ns, aim.reach_ns, &item)) continue;
            aim.reach_ns = distance_ns(item.span, aim.time_ns);
            *selection = (struct selection){SELECTED_ITEM, .item = item};
        }
    }
}

static bool pick_mark(const struct trace *trace, uint32_t lane, struct aim aim, struct selection *selection) {
    size_t after = mark_seek(trace, lane, aim.time_ns);
    for (size_t i = after - (after > 0); i <= after && i < mark_count(trace, lane); i++) {
        struct mark mark;
        if (!mark_at(trace, lane, i, &mark) || llabs(mark.time_ns - aim.time_ns) > aim.reach_ns) continue;
        aim.reach_ns = llabs(mark.time_ns - aim.time_ns);
        *selection = (struct selection){SELECTED_MARK, .mark = mark};
    }
    return selection->type == SELECTED_MARK;
}

static void pick_sample(const struct trace *trace, uint32_t counter, int64_t time_ns,
                        struct selection *selection) {
    size_t after = counter_seek(trace, counter, time_ns + 1);
    struct counter_value value;
    if (after && counter_value_at(trace, counter, after - 1, &value))
        *selection = (struct selection){SELECTED_SAMPLE, .counter = counter, .sample = value};
}

static float distance_px(const struct arrow *arrow, int x, int y) {
    struct point along = {arrow->to.x - arrow->from.x, arrow->to.y - arrow->from.y},
                 off = {(float)x + 0.5F - arrow->from.x, (float)y + 0.5F - arrow->from.y};
    float share = fmaxf(
        0, fminf((off.x * along.x + off.y * along.y) / fmaxf(along.x * along.x + along.y * along.y, 1), 1));
    return hypotf(off.x - share * along.x, off.y - share * along.y);
}

/* Over a bar, an arrow must be hit squarely, or the bars under a sheaf of arrows could not be picked. */
static void pick_arrow(const struct layout *layout, int x, int y, struct selection *selection) {
    float reach_px = layout->arrow_stride > 1 ? 0 : 0.8F * layout->scale;
    if (selection->type == SELECTED_MISS) reach_px = 4 * layout->scale;
    vec_each (arrow, &layout->arrows) {
        float distance = distance_px(arrow, x, y);
        if (distance > reach_px) continue;
        reach_px = distance;
        *selection = (struct selection){SELECTED_MESSAGE, .message = arrow->message};
    }
}

/* What is drawn later wins: a mark over a bar, and an arrow over a bar or a counter. */
struct selection timeline_pick(const struct timeline *timeline, int x, int y) {
    const struct layout *layout = &timeline->layout;
    const struct trace *trace = timeline_trace(timeline);
    if (!box_holds(layout->chart, x, y)) return (struct selection){.type = SELECTED_NOTHING};
    struct selection selection = {.type = SELECTED_MISS};
    struct axis axis = timeline_axis(timeline, timeline->viewport.span);
    struct aim aim = {axis_time(&axis, x + 0.5),
                      (int64_t)fmin(REACH_PX * (double)layout->scale * axis_ns_per_px(&axis), 0x1p60)};
    const struct strip *strip = layout_strip_at(layout, y);
    if (strip && strip->type == STRIP_COUNTER) pick_sample(trace, strip->counter, aim.time_ns, &selection);
    if (strip && strip->count) {
        pick_item(timeline, strip, aim, &selection);
        bool near_top = y - strip->box.y < min_int(MARK_PX, strip->box.height / 2);
        aim.reach_ns *= 2;
        if (strip->lane != NO_ID && !strip->row && (near_top || selection.type == SELECTED_MISS) &&
            pick_mark(trace, strip->lane, aim, &selection))
            return selection;
    }
    pick_arrow(layout, x, y, &selection);
    return selection;
}
