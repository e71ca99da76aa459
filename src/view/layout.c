/* layout.c - divides the picture into its areas, and the chart into strips. */
#include <math.h>

#include "base/text.h"
#include "view/parts.h"

enum {
    HEADER_PX = 24,
    COUNTER_PX = 34,
    SUMMARY_PX = 16,
    FLAME_ROW_PX = 17,
    TALLEST_ROW_PX = 72,
    FEW_SUMMARIES = 24,
    SHALLOW_ROWS = 3
};

static int label_width(const struct view *view, const struct draw_list *list) {
    enum { MEASURED = 300 };
    const struct trace *trace = view->trace;
    int widest = PX(84);
    for (size_t i = 0, count = trace ? trace->lane_order.count : 0; i < count; i += count / MEASURED + 1) {
        const struct lane *lane = &trace->lanes.at[trace->lane_order.at[i]];
        if (!view_collapsed(view, lane->group))
            widest =
                max_int(widest, draw_measure(list, FONT_SMALL, view->layout.titled ? lane->title : lane->name));
    }
    return min_int(widest + PX(36), min_int(PX(220), view->width / 4));
}

static void divide(struct view *view, const struct draw_list *list) {
    struct layout *layout = &view->layout;
    struct box rest = {0, 0, view->width, view->height};
    const struct profile *profile = view->trace ? view->trace->annex->profile : NULL;
    bool roomy = rest.height >= PX(480), controls = !view->figure && roomy && !profile;
    bool framed = rest.height >= PX(160);
    layout->title = box_cut_top(&rest, framed ? PX(36) : 0);
    layout->status = box_cut_bottom(&rest, framed ? PX(30) : 0);
    layout->panel = box_cut_right(
        &rest, view->panel.hidden || rest.width < PX(560) ? 0 : min_int(PX(330), rest.width * 3 / 10));
    box_cut_right(&rest, PX(12));
    struct box labels = box_cut_left(&rest, label_width(view, list));
    layout->overview = box_cut_top(&rest, controls ? PX(46) : 0);
    layout->iterations = box_cut_bottom(&rest, profile && roomy ? rest.height * 3 / 10 : 0);
    layout->ruler = box_cut_top(&rest, PX(26));
    layout->busy = box_cut_top(&rest, controls ? PX(50) : 0);
    layout->chart = rest;
    layout->labels = (struct box){labels.x, rest.y, labels.width, rest.height};
}

static int compare_lanes(const void *a, const void *b, void *context) {
    const struct view *view = context;
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    const struct lane *lanes = view->trace->lanes.at;
    const struct answer *whole = survey_answer(&view->survey, TOPIC_WHOLE);
    int order = compare64(lanes[second].role, lanes[first].role);
    if (!order && view->lane_order == LANES_BY_NAME)
        order = text_compare_natural(lanes[first].name, lanes[second].name);
    else if (!order && whole && whole->totals.lanes.count == view->trace->lanes.count)
        order = compare64(lane_busy_ns(&whole->totals.lanes.at[second]),
                          lane_busy_ns(&whole->totals.lanes.at[first]));
    return order ? order : compare64(first, second);
}

static void sort_lanes(struct view *view) {
    const struct trace *trace = view->trace;
    id_vec *order = &view->layout.order;
    order->count = 0;
    if (!vec_append(order, trace->lane_order.at, trace->lane_order.count) || view->lane_order == LANES_BY_ID)
        return;
    vec_each (id, &trace->group_order)
        qsort_r(order->at + trace->groups.at[*id].first, trace->groups.at[*id].count, sizeof *order->at,
                compare_lanes, view);
}

/* What there is to stack. Summary lanes keep a readable height where there are few. */
struct census {
    size_t lanes, rows, summary_rows, counters, deepest;
};

static size_t rows_of(const struct view *view, uint32_t id) {
    size_t rows = view->trace->lanes.at[id].rows.count;
    return rows < 2 || view->heat || flag_at(&view->folded_lanes, id) ? 1 : rows;
}

static struct census take_census(const struct view *view) {
    const struct trace *trace = view->trace;
    struct census census = {0};
    vec_each (id, &trace->lane_order) {
        if (view_collapsed(view, trace->lanes.at[*id].group)) continue;
        size_t rows = rows_of(view, *id);
        census.lanes++;
        census.rows += rows;
        census.summary_rows += trace->lanes.at[*id].role == ROLE_SUMMARY ? rows : 0;
        if (rows > census.deepest) census.deepest = rows;
    }
    vec_each (counter, &trace->annex->counters)
        census.counters += trace->groups.at[counter->group].count && !view_collapsed(view, counter->group);
    return census;
}

struct stacking {
    struct view *view;
    double y, row_px, summary_px, header_px, counter_px;
    bool thin; /* rows are too low to tell apart, so each lane is folded into one */
};

static struct stacking choose_heights(struct view *view, const struct draw_list *list) {
    struct census census = take_census(view);
    double room = view->layout.chart.height - PX(4), groups = (double)view->trace->group_order.count;
    bool headers = groups > 1 && (groups * PX(HEADER_PX) <= room / 2 || view->row_px > 0);
    view->layout.titled = groups > 1 && !headers;
    struct stacking stacking = {view, .header_px = headers ? PX(HEADER_PX) : 0,
                                .counter_px =
                                    fmin(PX(COUNTER_PX), room / 3 / fmax((double)census.counters, 1))};
    if (!view->figure) stacking.counter_px = PX(COUNTER_PX);
    room = fmax(room - groups * stacking.header_px - (double)census.counters * stacking.counter_px, room / 4);
    double tall = census.summary_rows <= FEW_SUMMARIES && census.summary_rows < census.rows
                      ? (double)census.summary_rows
                      : 0;
    double rows = fmax((double)census.rows, 1), fitting = room / rows,
           summary_px = fmin(PX(SUMMARY_PX), room / 3 / fmax(tall, 1));
    if (fitting < summary_px) fitting = (room - tall * summary_px) / (rows - tall);
    bool flames = census.deepest > SHALLOW_ROWS;
    stacking.row_px = view->row_px > 0
                          ? view->row_px
                          : fmin(flames && !view->figure ? fmax(fitting, PX(FLAME_ROW_PX)) : fitting,
                                 PX(flames         ? 28
                                    : view->figure ? 2 * TALLEST_ROW_PX
                                                   : TALLEST_ROW_PX));
    stacking.thin = stacking.row_px < 2;
    if (stacking.thin && view->row_px <= 0)
        stacking.row_px = fmin(stacking.row_px * (rows - tall) / fmax((double)census.lanes - tall, 1), 2);
    stacking.summary_px = tall > 0 ? fmax(stacking.row_px, summary_px) : stacking.row_px;
    view->layout.row_px = stacking.row_px;
    return stacking;
}

static void stack(struct stacking *stacking, struct strip strip, double height_px, bool last_of_lane) {
    struct layout *layout = &stacking->view->layout;
    double from = stacking->y;
    stacking->y += height_px;
    if (stacking->y < layout->chart.y || from >= box_bottom(layout->chart)) return;
    int top = (int)floor(from), height = (int)floor(stacking->y) - top;
    int gap = height_px < 4 ? 0 : last_of_lane ? clamp_int((int)(height_px / 9), 1, 6) : 1;
    strip.box = (struct box){layout->chart.x, top, layout->chart.width, max_int(height - gap, 1)};
    struct strip *last = layout->strips.count ? &vec_last(&layout->strips) : NULL;
    if (last && last->type == STRIP_LANES && strip.type == STRIP_LANES && last->box.y == top && height_px < 1)
        last->count++;
    else if (!vec_push(&layout->strips, strip))
        layout->strips.count = 0;
}

static void stack_group(struct stacking *stacking, uint32_t id) {
    struct view *view = stacking->view;
    const struct trace *trace = view->trace;
    const struct group *group = &trace->groups.at[id];
    bool collapsed = view_collapsed(view, id);
    double header_y = stacking->y + stacking->header_px / 2;
    if (stacking->header_px > 0)
        stack(stacking,
              (struct strip){STRIP_HEADER, .group = id, .lane = NO_ID, .first = group->first,
                             .count = collapsed ? group->count : 0},
              stacking->header_px, true);
    for (size_t i = group->first; i < group->first + group->count; i++) {
        uint32_t lane = view->layout.order.at[i];
        double height_px = trace->lanes.at[lane].role == ROLE_SUMMARY ? stacking->summary_px : stacking->row_px;
        size_t rows = stacking->thin ? 1 : rows_of(view, lane);
        bool whole = rows < trace->lanes.at[lane].rows.count || height_px < 1;
        view->layout.lane_y.at[lane] = (float)(collapsed ? header_y : stacking->y + height_px / 2);
        for (uint32_t row = 0; row < rows && !collapsed; row++)
            stack(stacking,
                  (struct strip){whole ? STRIP_LANES : STRIP_ROW, .group = id, .lane = lane, .row = row,
                                 .first = i, .count = 1},
                  height_px, row + 1 == rows);
    }
    for (uint32_t i = 0; i < trace->annex->counters.count && !collapsed; i++)
        if (trace->annex->counters.at[i].group == id)
            stack(stacking, (struct strip){STRIP_COUNTER, .group = id, .lane = NO_ID, .row = i},
                  stacking->counter_px, true);
}

void layout_arrange(struct view *view, const struct draw_list *list) {
    struct layout *layout = &view->layout;
    divide(view, list);
    layout->strips.count = 0;
    if (!view->trace) return;
    sort_lanes(view);
    if (!vec_extend(&layout->lane_y, view->trace->lanes.count) ||
        layout->order.count != view->trace->lane_order.count)
        return;
    /* The content's height is known only afterwards, so a scroll that has gone too far takes a second pass. */
    for (double asked_px = -1; asked_px != view->scroll_px;) {
        struct stacking stacking = choose_heights(view, list);
        double top = layout->chart.y + PX(3) - (asked_px = view->scroll_px);
        stacking.y = top;
        layout->strips.count = 0;
        vec_each (group, &view->trace->group_order)
            stack_group(&stacking, *group);
        layout->content_px = round(stacking.y - top) + PX(3);
        double y = view->lane_to_reveal < layout->lane_y.count ? layout->lane_y.at[view->lane_to_reveal]
                                                               : (double)layout->chart.y;
        if (y < layout->chart.y || y > box_bottom(layout->chart))
            view->scroll_px += y - box_middle(layout->chart);
        view->lane_to_reveal = NO_ID;
        view->scroll_px = fmax(0, fmin(round(view->scroll_px), layout->content_px - layout->chart.height));
    }
}

const struct strip *layout_strip_at(const struct view *view, int y) {
    const struct strip *found = NULL;
    vec_each (strip, &view->layout.strips)
        if (strip->box.y <= y) found = strip;
    return found && y < box_bottom(found->box) + max_int(found->box.height / 7, 2) ? found : NULL;
}

const struct strip *layout_strip_of(const struct view *view, uint32_t lane, uint32_t row) {
    vec_each (strip, &view->layout.strips) {
        if (strip->type == STRIP_ROW && strip->lane == lane && strip->row == row) return strip;
        for (size_t i = 0; strip->type != STRIP_ROW && i < strip->count; i++)
            if (view->layout.order.at[strip->first + i] == lane) return strip;
    }
    return NULL;
}
