#include "view/timeline/arrows.h"

#include <math.h>

#include "model/intervals/frames.h"
#include "view/timeline/heights.h"

enum { MOST_ARROWS = 160, CHART_PER_INK = 25 }; /* arrows cover at most that part of the chart */

static bool can_be_placed(const struct timeline *timeline) {
    const struct trace *trace = timeline_trace(timeline);
    return message_count(trace) && !trace->timeless && timeline->layout.strips.count;
}

/* The middle of the row that handled this end, as far as the lane's rows are shown apart. */
static double y_of(const struct timeline *timeline, const struct edge_end *end) {
    struct lane_place_px place = timeline_place(timeline, end->lane);
    struct item item;
    if (place.rows < 2 || !item_at(timeline_trace(timeline), end->lane, end->anchor_ns, &item)) return place.y;
    return place.y + (double)min_size(item.row, place.rows - 1) * place.row_px;
}

static struct arrow place_ends(const struct timeline *timeline, struct edge message, uint32_t index) {
    const struct layout *layout = &timeline->layout;
    struct span span = edge_span(message);
    double x[] = {axis_x(&layout->axis, span.start_ns), axis_x(&layout->axis, span.end_ns)};
    double y[] = {y_of(timeline, &message.from), y_of(timeline, &message.to)};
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

static bool lane_in_view(const struct timeline *timeline, uint32_t lane) {
    double y = timeline_place(timeline, lane).y;
    int covered_px = !timeline->layout.pinned_px || flag_at(&timeline->wishes.pinned, lane)
                         ? 0
                         : timeline->layout.pinned_px + (int)(3 * timeline->layout.scale);
    return y >= timeline->layout.chart.y + covered_px && y < box_bottom(timeline->layout.chart);
}

/* Places one in `stride` of a lane's ends. `before` sets the lane's choice apart from the others'. A message is
 * taken at its send, if that is in view. */
static bool place_some(struct timeline *timeline, struct lane_ends ends, bool receives, size_t before,
                       size_t stride) {
    struct layout *layout = &timeline->layout;
    for (size_t run = (before + ends.first) / stride, at; (at = pick_in_run(run, stride)) < before + ends.end;
         run++) {
        if (at < before + ends.first) continue;
        uint32_t id = lane_ends_edge(ends, at - before);
        struct edge message = message_at(timeline_trace(timeline), id);
        bool has_send = span_holds(timeline->viewport.span, message.from.time_ns) &&
                        lane_in_view(timeline, message.from.lane);
        if (message.type != EDGE_LOST && !(receives && has_send) &&
            !vec_push(&layout->arrows, place_ends(timeline, message, id)))
            return false;
    }
    return true;
}

/* Among very many lanes and messages, only one lane in so many has arrows. */
static size_t lane_step(const struct timeline *timeline) {
    enum { MOST_LANES = 8192 };
    return max_size(
        min_size(timeline->layout.rows_in_view, message_count(timeline_trace(timeline))) / MOST_LANES, 1);
}

/* Does that for the lanes in view; with a stride of 0 it only counts their ends. The choice does not depend on
 * the view, so that arrows stay as it moves. */
static size_t go_through(struct timeline *timeline, const struct edge_index *index, size_t stride,
                         bool *whole) {
    enum { PRIME = 1000003 };
    size_t all = 0;
    const struct layout *layout = &timeline->layout;
    size_t step = lane_step(timeline);
    vec_each (strip, &layout->strips)
        for (size_t run = strip->first / step, i;
             !strip->row && (i = pick_in_run(run, step)) < strip->first + strip->count; run++) {
            uint32_t lane = layout->order.at[i];
            if (i < strip->first || flag_at(&timeline->wishes.pinned, lane) != strip->pinned ||
                !lane_in_view(timeline, lane))
                continue;
            for (size_t receives = 0; receives < 2; receives++) {
                struct lane_ends ends =
                    ends_within(index, timeline_trace(timeline), receives ? BY_TO_TIME : BY_FROM_TIME, lane,
                                timeline->viewport.span);
                all += ends.end - ends.first;
                if (stride)
                    *whole &=
                        place_some(timeline, ends, receives, (2 * (size_t)lane + receives) * PRIME, stride);
            }
        }
    return all;
}

static bool buries_bars(const struct layout *layout) {
    double ink_px = 0;
    vec_each (arrow, &layout->arrows)
        ink_px +=
            fminf(hypotf(arrow->to.x - arrow->from.x, arrow->to.y - arrow->from.y), (float)layout->chart.width);
    return layout->arrows.count > MOST_ARROWS ||
           (layout->arrows.count > 16 &&
            ink_px * CHART_PER_INK > (double)layout->chart.width * layout->chart.height / layout->scale);
}

bool arrows_lay_out(struct timeline *timeline) {
    struct layout *layout = &timeline->layout;
    const struct answer *answer = document_answer(timeline->document, TOPIC_ENDS);
    bool whole = true;
    layout->arrows.count = 0;
    layout->arrow_stride = 0;
    if (!can_be_placed(timeline) || timeline->arrows_off || timeline->heat || !answer ||
        answer->question.trace != timeline_trace(timeline))
        return true;
    size_t stride = 1;
    for (size_t ends = go_through(timeline, answer->chosen_messages, 0, &whole);
         ends > 2 * (size_t)MOST_ARROWS * stride;)
        stride *= 2;
    for (; go_through(timeline, answer->chosen_messages, stride, &whole), buries_bars(layout); stride *= 2)
        layout->arrows.count = 0;
    layout->arrow_stride = (int64_t)(stride * lane_step(timeline));
    return whole;
}

/* A sheaf of arrows is fainter than a few, and fainter still over a finding. */
static uint32_t opacity_of(const struct timeline *timeline) {
    if (timeline->document->shows_path) return 0x20;
    if (timeline->layout.arrows.count <= MOST_ARROWS / 4 && timeline->layout.arrow_stride == 1) return 0xB0;
    return span_exists(timeline->document->finding.span) ? 0x28 : 0x48;
}

/* From the selection's launch, and to what it launches. */
static void draw_launches(const struct timeline *timeline, const struct canvas *canvas) {
    enum { MOST_LAUNCHES = 48 };
    const struct trace *trace = timeline_trace(timeline);
    const struct item *item = &timeline->document->selection.item;
    struct edge ties[MOST_LAUNCHES + 1];
    size_t count = work_edges_from(trace, item->lane, item->span, ties, MOST_LAUNCHES);
    if (count == MOST_LAUNCHES) count = 0; /* a few of many would mislead */
    count += item_origin(trace, item, &ties[count]);
    for (const struct edge *tie = ties; tie < ties + count; tie++)
        if (!trace->lanes.at[tie->from.lane].hidden && !trace->lanes.at[tie->to.lane].hidden &&
            tie->to.time_ns >= timeline->viewport.span.start_ns &&
            tie->from.time_ns <= timeline->viewport.span.end_ns)
            draw_arrow(canvas->list, place_ends(timeline, *tie, 0), canvas->theme->text);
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
    struct handled_message own[16];
    for (size_t count = timeline->document->selection.type == SELECTED_ITEM
                            ? document_messages_of(timeline->document, &timeline->document->selection.item, own,
                                                   COUNT_OF(own))
                            : 0;
         count--;)
        if (edge_in_range(trace, &own[count].message, timeline->viewport.span))
            draw_arrow(list, place_ends(timeline, own[count].message, 0), canvas->theme->text);
    if (timeline->document->selection.type != SELECTED_MESSAGE) return;
    struct edge message = message_at(trace, timeline->document->selection.message);
    if (!edge_in_range(trace, &message, timeline->viewport.span)) return;
    struct arrow chosen = place_ends(timeline, message, 0);
    for (int pass = 0; pass < 3; pass++) {
        struct point by = {pass == 1 ? 0.8F : 0, pass == 2 ? 0.8F : 0};
        draw_arrow(list,
                   (struct arrow){{chosen.from.x + by.x, chosen.from.y + by.y},
                                  {chosen.to.x + by.x, chosen.to.y + by.y},
                                  0},
                   canvas->theme->text);
    }
}
