#include "view/timeline/layout.h"

#include <math.h>

#include "base/text.h"
#include "view/timeline/heights.h"

static int label_width(const struct timeline *timeline, const struct draw_list *list) {
    enum { MEASURED = 300 };
    const struct trace *trace = timeline_trace(timeline);
    int widest = PX(84);
    for (size_t i = 0, count = trace ? trace->lane_order.count : 0; i < count; i += count / MEASURED + 1) {
        const struct lane *lane = &trace->lanes.at[trace->lane_order.at[i]];
        if (!timeline_collapsed(timeline, lane->group))
            widest = max_int(
                widest, draw_measure(list, FONT_SMALL, timeline->layout.titled ? lane->title : lane->name));
    }
    return min_int(timeline->other ? PX(170) : widest + PX(36), min_int(PX(220), list->width / 4));
}

void layout_divide(struct timeline *timeline, struct box area, const struct draw_list *list,
                   enum purpose purpose) {
    struct layout *layout = &timeline->layout;
    bool profile = timeline->document->profile, roomy = list->height >= PX(480);
    bool tracks = purpose != FOR_FIGURE && roomy && !profile && !timeline->other;
    box_cut_right(&area, PX(12));

    layout->caption = box_cut_top(&area, timeline->other && area.height > PX(80) ? PX(26) : 0);
    layout->caption.width += PX(12);
    layout->overview = box_cut_top(&area, tracks ? PX(46) : 0);
    layout->iterations = box_cut_bottom(&area, profile && roomy && !timeline->other ? area.height * 3 / 10 : 0);
    layout->ruler = box_cut_top(&area, PX(26));
    layout->busy = box_cut_top(&area, tracks ? PX(50) : 0);
    layout->titled = timeline_trace(timeline) && timeline_trace(timeline)->group_order.count > 1 &&
                     !headers_fit(timeline, list, area.height);
    layout->labels = box_cut_left(&area, label_width(timeline, list));
    layout->chart = area;
    struct box *bands[] = {&layout->overview, &layout->iterations, &layout->ruler, &layout->busy};
    for (size_t i = 0; i < COUNT_OF(bands); i++)
        box_cut_left(bands[i], layout->labels.width);
    layout->scale = list->scale;
}

static int compare_lanes(const void *a, const void *b, void *context) {
    const struct timeline *timeline = context;
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    const struct lane *lanes = timeline_trace(timeline)->lanes.at;
    const struct answer *whole = document_answer(timeline->document, TOPIC_WHOLE);
    int order = compare64(lanes[second].role, lanes[first].role);
    if (!order && timeline->lane_order == LANES_BY_NAME)
        order = text_compare_natural(lanes[first].name, lanes[second].name);
    else if (!order && whole && whole->totals.lanes.count == timeline_trace(timeline)->lanes.count)
        order = compare64(lane_busy_ns(&whole->totals.lanes.at[second]),
                          lane_busy_ns(&whole->totals.lanes.at[first]));
    return order ? order : compare64(first, second);
}

static void sort_lanes(struct timeline *timeline) {
    const struct trace *trace = timeline_trace(timeline);
    id_vec *order = &timeline->layout.order;
    order->count = 0;
    if (!vec_append(order, trace->lane_order.at, trace->lane_order.count) ||
        timeline->lane_order == LANES_BY_ID)
        return;
    vec_each (id, &trace->group_order)
        qsort_r(order->at + trace->groups.at[*id].first, trace->groups.at[*id].count, sizeof *order->at,
                compare_lanes, timeline);
}

struct stacking {
    struct timeline *timeline;
    double y;
    bool measuring; /* only the lanes' places are wanted, and no strips */
};

static void stack(struct stacking *stacking, struct strip strip, double height_px, bool last_of_lane) {
    struct layout *layout = &stacking->timeline->layout;
    double from = stacking->y;
    stacking->y += height_px;
    if (stacking->measuring || stacking->y < layout->chart.y || from >= box_bottom(layout->chart)) return;
    int top = (int)floor(from), height = (int)floor(stacking->y) - top, gap = 0;
    if (height_px >= 4) gap = last_of_lane ? clamp_int((int)(height_px / 9), 1, 6) : 1;
    strip.box = (struct box){layout->chart.x, top, layout->chart.width, max_int(height - gap, 1)};
    struct strip *last = layout->strips.count ? &vec_last(&layout->strips) : NULL;
    if (last && last->type == STRIP_LANES && strip.type == STRIP_LANES && last->box.y == top && height_px < 1)
        last->count++;
    else if (!vec_push(&layout->strips, strip))
        layout->strips.count = 0;
}

static void stack_group(struct stacking *stacking, uint32_t id) {
    struct timeline *timeline = stacking->timeline;
    const struct heights *heights = &timeline->layout.heights;
    const struct trace *trace = timeline_trace(timeline);
    const struct group *group = &trace->groups.at[id];
    bool collapsed = timeline_collapsed(timeline, id);
    double header_y = stacking->y + heights->header_px / 2;
    if (heights->header_px > 0)
        stack(stacking,
              (struct strip){STRIP_HEADER, .group = id, .lane = NO_ID, .first = group->first,
                             .count = collapsed ? group->count : 0},
              heights->header_px, true);
    for (size_t i = group->first; i < group->first + group->count; i++) {
        uint32_t lane = timeline->layout.order.at[i];
        double height_px = row_height_px(timeline, lane, 0);
        size_t rows = heights->thin ? 1 : rows_shown(timeline, lane);
        bool whole = rows < trace->lanes.at[lane].row_count || height_px < 1;
        timeline->layout.lane_y.at[lane] = (float)(collapsed ? header_y : stacking->y + height_px / 2);
        for (uint32_t row = 0; row < rows && !collapsed; row++)
            stack(stacking,
                  (struct strip){whole ? STRIP_LANES : STRIP_ROW, .group = id, .lane = lane, .row = row,
                                 .first = i, .count = 1},
                  row_height_px(timeline, lane, row), row + 1 == rows);
    }
    for (uint32_t i = 0, count = collapsed ? 0 : counter_count(trace); i < count; i++)
        if (counter_at(trace, i)->group == id)
            stack(stacking, (struct strip){STRIP_COUNTER, .group = id, .lane = NO_ID, .counter = i},
                  heights->counter_px, true);
}

/* Returns the height of it all. */
static double stack_all(struct stacking stacking, int margin_px) {
    const struct timeline *timeline = stacking.timeline;
    double top = stacking.y = timeline->layout.chart.y + margin_px - timeline->scroll_px;
    vec_each (group, &timeline_trace(timeline)->group_order)
        stack_group(&stacking, *group);
    return round(stacking.y - top) + margin_px;
}

static void settle_scroll(struct timeline *timeline) {
    const struct layout *layout = &timeline->layout;
    if (timeline->lane_to_reveal < layout->lane_y.count) {
        double y = layout->lane_y.at[timeline->lane_to_reveal];
        if (y < layout->chart.y || y > box_bottom(layout->chart))
            timeline->scroll_px += y - box_middle(layout->chart);
    }
    timeline->lane_to_reveal = NO_ID;
    timeline->scroll_px = fmax(0, fmin(round(timeline->scroll_px), layout->content_px - layout->chart.height));
}

void layout_stack(struct timeline *timeline, const struct draw_list *list, enum purpose purpose) {
    struct layout *layout = &timeline->layout;
    const struct trace *trace = timeline_trace(timeline);
    layout->strips.count = 0;
    sort_lanes(timeline);
    if (!vec_extend(&layout->lane_y, trace->lanes.count) || layout->order.count != trace->lane_order.count)
        return;
    layout->heights = heights_choose(timeline, list, purpose);

    layout->content_px = stack_all((struct stacking){timeline, .measuring = true}, PX(3));
    settle_scroll(timeline);
    stack_all((struct stacking){timeline, .measuring = false}, PX(3));
}

const struct strip *layout_strip_at(const struct layout *layout, int y) {
    const struct strip *found = NULL;
    vec_each (strip, &layout->strips)
        if (strip->box.y <= y) found = strip;
    return found && y < box_bottom(found->box) + max_int(found->box.height / 7, 2) ? found : NULL;
}

const struct strip *layout_strip_of(const struct layout *layout, uint32_t lane, uint32_t row) {
    vec_each (strip, &layout->strips) {
        if (strip->type == STRIP_ROW && strip->lane == lane && strip->row == row) return strip;
        for (size_t i = 0; strip->type != STRIP_ROW && i < strip->count; i++)
            if (layout->order.at[strip->first + i] == lane) return strip;
    }
    return NULL;
}
