#include "view/timeline/arrows.h"

#include <math.h>

#include "model/frames.h"
#include "view/timeline/heights.h"

enum { MOST_ARROWS = 160, PROBES = 2048 };

/* One of each run of `stride` messages, not always the first, so that no pattern in their order shows. */
static size_t pick_in_run(size_t run, size_t stride) {
    return run * stride + (size_t)(run * UINT64_C(0x9E3779B97F4A7C15) >> 40) % stride;
}

static bool can_be_placed(const struct timeline *timeline) {
    const struct trace *trace = timeline_trace(timeline);
    return message_count(trace) && !trace->timeless && timeline->layout.strips.count;
}

static size_t count_in_view(const struct timeline *timeline, size_t stride) {
    const struct trace *trace = timeline_trace(timeline);
    size_t count = 0;
    for (size_t run = 0, index; (index = pick_in_run(run, stride)) < message_count(trace); run++)
        count += message_in_range(trace, index, timeline->viewport.span);
    return count;
}

/* The middle of the row that handled this end, if the lane's rows are shown apart. */
static double y_of(const struct timeline *timeline, const struct message_end *end) {
    const struct lane *lane = &timeline_trace(timeline)->lanes.at[end->lane];
    struct item item;
    bool nested = lane->row_count > 1 && timeline->layout.heights.row_px >= 2 &&
                  !timeline_collapsed(timeline, lane->group) && !flag_at(&timeline->folded_lanes, end->lane);
    double y = timeline->layout.lane_y.at[end->lane];
    if (!nested || !item_at(timeline_trace(timeline), end->lane, end->anchor_ns, &item)) return y;
    if (!(timeline->layout.heights.slim_px > 0)) return y + item.row * row_height_px(timeline, end->lane, 0);
    for (uint32_t row = 0; row < item.row; row++)
        y += (row_height_px(timeline, end->lane, row) + row_height_px(timeline, end->lane, row + 1)) / 2;
    return y;
}

static struct arrow place_ends(const struct timeline *timeline, struct message message, uint32_t index) {
    const struct layout *layout = &timeline->layout;
    struct span span = message_span(message);
    double x[] = {time_to_x(timeline->viewport.span, layout->chart, span.start_ns),
                  time_to_x(timeline->viewport.span, layout->chart, span.end_ns)};
    double y[] = {y_of(timeline, &message.send), y_of(timeline, &message.receive)};
    /* Ends far outside are brought near in double precision, before they become floats. */
    double slope = x[1] != x[0] ? (y[1] - y[0]) / (x[1] - x[0]) : 0;
    for (size_t i = 0; i < 2; i++) {
        double near = fmax(layout->chart.x - 50, fmin(x[i], box_right(layout->chart) + 50));
        y[i] += (near - x[i]) * slope;
        x[i] = near;
    }
    return (struct arrow){{(float)x[0], (float)y[0]}, {(float)x[1], (float)y[1]}, index};
}

static struct arrow place(const struct timeline *timeline, uint32_t index) {
    return place_ends(timeline, message_at(timeline_trace(timeline), index), index);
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

bool arrows_lay_out(struct timeline *timeline) {
    struct layout *layout = &timeline->layout;
    const struct trace *trace = timeline_trace(timeline);
    size_t total = message_count(trace), stride = 1;
    layout->arrows.count = 0;
    layout->arrow_stride = 0;
    if (!can_be_placed(timeline) || timeline->arrows_off || timeline->heat) return true;
    size_t probe_stride = total / PROBES + 1, estimate = count_in_view(timeline, probe_stride) * probe_stride;
    while (estimate > MOST_ARROWS * stride)
        stride *= 2;
    layout->arrow_stride = (int64_t)stride;
    for (size_t run = 0, index;
         (index = pick_in_run(run, stride)) < total && layout->arrows.count < 4 * (size_t)MOST_ARROWS; run++)
        if (message_in_range(trace, index, timeline->viewport.span) &&
            !vec_push(&layout->arrows, place(timeline, (uint32_t)index)))
            return false;
    return true;
}

/* A sheaf of arrows is fainter than a few, and fainter still over a finding. */
static uint32_t opacity_of(const struct timeline *timeline) {
    if (timeline->layout.arrows.count <= MOST_ARROWS / 4) return 0xB0;
    return span_exists(timeline->document->finding.span) ? 0x28 : 0x48;
}

/* From the selection's launch, and to what it launches. */
static void draw_launches(const struct timeline *timeline, const struct canvas *canvas) {
    enum { MOST_LAUNCHES = 48 };
    const struct trace *trace = timeline_trace(timeline);
    const struct item *item = &timeline->document->selection.item;
    struct dependency ties[MOST_LAUNCHES + 1];
    size_t count = dependencies_from(trace, item->lane, item->span, ties, MOST_LAUNCHES);
    if (count == MOST_LAUNCHES) count = 0; /* a few of many would mislead */
    count += item_origin(trace, item, &ties[count]);
    for (const struct dependency *tie = ties; tie < ties + count; tie++)
        if (!trace->lanes.at[tie->from].hidden && !trace->lanes.at[tie->to].hidden &&
            tie->to_ns >= timeline->viewport.span.start_ns && tie->from_ns <= timeline->viewport.span.end_ns)
            draw_arrow(canvas->list,
                       place_ends(timeline,
                                  (struct message){.send = {tie->from_ns, tie->from_ns, .lane = tie->from},
                                                   .receive = {tie->to_ns, tie->to_ns, .lane = tie->to}},
                                  0),
                       canvas->theme->text);
}

void arrows_draw(const struct timeline *timeline, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    const struct layout *layout = &timeline->layout;
    const struct trace *trace = timeline_trace(timeline);
    if (timeline->document->selection.type == SELECTED_ITEM && layout->strips.count)
        draw_launches(timeline, canvas);
    if (!can_be_placed(timeline)) return;
    uint32_t colour = colour_fade(canvas->theme->text, opacity_of(timeline));
    vec_each (arrow, &layout->arrows)
        draw_arrow(list, *arrow, colour);
    if (timeline->document->selection.type != SELECTED_MESSAGE ||
        !message_in_range(trace, timeline->document->selection.message, timeline->viewport.span))
        return;
    struct arrow chosen = place(timeline, timeline->document->selection.message);
    for (int pass = 0; pass < 3; pass++) {
        struct point by = {pass == 1 ? 0.8F : 0, pass == 2 ? 0.8F : 0};
        draw_arrow(list,
                   (struct arrow){{chosen.from.x + by.x, chosen.from.y + by.y},
                                  {chosen.to.x + by.x, chosen.to.y + by.y},
                                  0},
                   canvas->theme->warning);
    }
}
