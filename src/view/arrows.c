/* arrows.c - messages, from send to receive. Where there are many, an even sample of them is drawn. */
#include <math.h>

#include "view/parts.h"

enum { MOST_ARROWS = 160, PROBES = 2048 };

/* One of each run of `stride` messages, not always the first, so that no pattern in their order shows. */
static size_t pick_in_run(size_t run, size_t stride) {
    return run * stride + (size_t)(run * UINT64_C(0x9E3779B97F4A7C15) >> 40) % stride;
}

static size_t count_in_view(const struct view *view, size_t stride) {
    const struct trace *trace = view->trace;
    size_t count = 0;
    for (size_t run = 0, index; (index = pick_in_run(run, stride)) < trace->annex->messages.count; run++)
        count += message_in_range(trace, &trace->annex->messages.at[index], view->viewport.span);
    return count;
}

/* The middle of the row that handled this end, if the lane's rows are shown apart. */
static double y_of(const struct view *view, const struct message_end *end) {
    const struct lane *lane = &view->trace->lanes.at[end->lane];
    struct item item;
    bool nested = lane->rows.count > 1 && view->layout.row_px >= 2 && !view_collapsed(view, lane->group) &&
                  !flag_at(&view->folded_lanes, end->lane);
    return view->layout.lane_y.at[end->lane] +
           (nested && trace_item_at(view->trace, end->lane, end->anchor_ns + lane->shift_ns, &item)
                ? item.row * view->layout.row_px
                : 0);
}

static struct arrow place(const struct view *view, uint32_t index) {
    const struct layout *layout = &view->layout;
    const struct message *message = &view->trace->annex->messages.at[index];
    struct span span = message_span(view->trace, message);
    double x[] = {time_to_x(view->viewport.span, layout->chart, span.start_ns),
                  time_to_x(view->viewport.span, layout->chart, span.end_ns)};
    double y[] = {y_of(view, &message->send), y_of(view, &message->receive)};
    /* Ends far outside are brought near in double precision, before they become floats. */
    double slope = x[1] != x[0] ? (y[1] - y[0]) / (x[1] - x[0]) : 0;
    for (size_t i = 0; i < 2; i++) {
        double near = fmax(layout->chart.x - 50, fmin(x[i], box_right(layout->chart) + 50));
        y[i] += (near - x[i]) * slope;
        x[i] = near;
    }
    return (struct arrow){{(float)x[0], (float)y[0]}, {(float)x[1], (float)y[1]}, index};
}

static void draw_arrow(struct draw_list *list, struct arrow arrow, uint32_t colour) {
    float length = hypotf(arrow.to.x - arrow.from.x, arrow.to.y - arrow.from.y);
    if (length < 1) return;
    struct point along = {(arrow.to.x - arrow.from.x) / length * 7 * list->scale,
                          (arrow.to.y - arrow.from.y) / length * 7 * list->scale};
    struct point base = {arrow.to.x - along.x, arrow.to.y - along.y},
                 across = {-along.y * 0.38F, along.x * 0.38F};
    draw_line(list, arrow.from, base, colour);
    draw_triangle(list, arrow.to, (struct point){base.x + across.x, base.y + across.y},
                  (struct point){base.x - across.x, base.y - across.y}, colour);
}

void arrows_draw(struct view *view, struct draw_list *list) {
    struct layout *layout = &view->layout;
    const struct trace *trace = view->trace;
    size_t total = trace->annex->messages.count, stride = 1;
    layout->arrows.count = 0;
    layout->arrow_stride = 0;
    if (!total || trace->timeless || !layout->strips.count) return;
    if (!view->arrows_off && !view->heat) {
        size_t probe_stride = total / PROBES + 1, estimate = count_in_view(view, probe_stride) * probe_stride;
        while (estimate > MOST_ARROWS * stride)
            stride *= 2;
        for (size_t run = 0, index;
             (index = pick_in_run(run, stride)) < total && layout->arrows.count < 4 * (size_t)MOST_ARROWS;
             run++)
            if (message_in_range(trace, &trace->annex->messages.at[index], view->viewport.span))
                list->failed |= !vec_push(&layout->arrows, place(view, (uint32_t)index));
        layout->arrow_stride = (int64_t)stride;
    }
    uint32_t colour = colour_fade(view->theme->text, layout->arrows.count <= MOST_ARROWS / 4 ? 0xB0
                                                     : span_exists(view->finding_span)       ? 0x28
                                                                                             : 0x48);
    vec_each (arrow, &layout->arrows)
        draw_arrow(list, *arrow, colour);
    if (view->selection.type != SELECTED_MESSAGE ||
        !message_in_range(trace, &trace->annex->messages.at[view->selection.message], view->viewport.span))
        return;
    struct arrow chosen = place(view, view->selection.message);
    for (int pass = 0; pass < 3; pass++) {
        struct point by = {pass == 1 ? 0.8F : 0, pass == 2 ? 0.8F : 0};
        draw_arrow(list,
                   (struct arrow){{chosen.from.x + by.x, chosen.from.y + by.y},
                                  {chosen.to.x + by.x, chosen.to.y + by.y},
                                  0},
                   view->theme->warning);
    }
}
