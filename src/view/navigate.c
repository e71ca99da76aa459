/* navigate.c - picking, and the other ways from one selection to the next. */
#include <math.h>

#include "view/parts.h"

enum { REACH_PX = 3, MARK_PX = 8 };

struct span selection_span(const struct view *view) {
    const struct selection *selection = &view->selection;
    if (selection->type < SELECTED_ITEM) return NO_TIME;
    if (selection->type != SELECTED_MESSAGE) return selection->item.span;
    struct span span = message_span(view->trace, &view->trace->annex->messages.at[selection->message]);
    return (struct span){min64(span.start_ns, span.end_ns), max64(span.start_ns, span.end_ns)};
}

static int64_t distance_ns(struct span span, int64_t time_ns) {
    return max64(max64(span.start_ns - time_ns, time_ns - span.end_ns), 0);
}

/* Takes the nearest interval of the lane's rows from `first` to `end`, if it is nearer than `*reach_ns`. */
static bool pick_in_lane(const struct trace *trace, uint32_t id, size_t first, size_t end, int64_t time_ns,
                         int64_t *reach_ns, struct item *item) {
    const struct lane *lane = &trace->lanes.at[id];
    bool found = false;
    struct cursor cursor;
    for (size_t row = first; row < min_size(end, lane->rows.count); row++) {
        if (!row_pick(lane->rows.at[row], time_ns - lane->shift_ns, *reach_ns, &cursor)) continue;
        *item = trace_item(trace, id, (uint32_t)row, &cursor);
        *reach_ns = distance_ns(item->span, time_ns);
        found = true;
    }
    return found;
}

static bool pick_mark(struct view *view, uint32_t lane, int64_t time_ns, int64_t reach_ns) {
    if (lane >= view->trace->annex->marks.count) return false;
    const keyed_vec *marks = &view->trace->annex->marks.at[lane];
    int64_t shift_ns = view->trace->lanes.at[lane].shift_ns, stored_ns = time_ns - shift_ns;
    size_t index = search_keyed(marks->at, marks->count, stored_ns);
    if (index &&
        (index == marks->count || stored_ns - marks->at[index - 1].key < marks->at[index].key - stored_ns))
        index--;
    if (index == marks->count || llabs(marks->at[index].key - stored_ns) > reach_ns) return false;
    int64_t at_ns = marks->at[index].key + shift_ns;
    view->selection = (struct selection){
        SELECTED_MARK, .item = {lane, 0, (uint32_t)marks->at[index].value, {at_ns, at_ns}, {0}}};
    return true;
}

static void pick_sample(struct view *view, uint32_t id, int64_t time_ns) {
    const struct counter *counter = &view->trace->annex->counters.at[id];
    int64_t shift_ns = view->trace->groups.at[counter->group].shift_ns;
    size_t after = counter_seek(counter, time_ns - shift_ns + 1);
    if (!after) return;
    struct sample sample = counter->samples.at[after - 1];
    view->selection =
        (struct selection){SELECTED_SAMPLE,
                           {.row = id, .span = {sample.time_ns + shift_ns, sample.time_ns + shift_ns}},
                           .value = sample.value};
}

static bool pick_arrow(struct view *view, int x, int y, float reach_px) {
    bool found = false;
    vec_each (arrow, &view->layout.arrows) {
        struct point along = {arrow->to.x - arrow->from.x, arrow->to.y - arrow->from.y},
                     off = {(float)x + 0.5F - arrow->from.x, (float)y + 0.5F - arrow->from.y};
        float share = fmaxf(
            0, fminf((off.x * along.x + off.y * along.y) / fmaxf(along.x * along.x + along.y * along.y, 1), 1));
        float distance = hypotf(off.x - share * along.x, off.y - share * along.y);
        if (distance > reach_px) continue;
        reach_px = distance;
        view->selection = (struct selection){SELECTED_MESSAGE, .message = arrow->message};
        found = true;
    }
    return found;
}

void select_at(struct view *view, int x, int y) {
    const struct layout *layout = &view->layout;
    const struct strip *strip = layout_strip_at(view, y);
    struct selection *selection = &view->selection;
    selection->type = box_holds(layout->chart, x, y) ? SELECTED_MISS : SELECTED_NOTHING;
    if (selection->type == SELECTED_NOTHING) return;
    int64_t time_ns = x_to_time(view->viewport.span, layout->chart, x + 0.5);
    int64_t reach_ns = x_to_time(view->viewport.span, layout->chart, x + 0.5 + REACH_PX * (double)view->scale) -
                       time_ns,
            left_ns = reach_ns;
    if (strip && strip->type == STRIP_COUNTER) pick_sample(view, strip->row, time_ns);
    bool in_lanes = strip && strip->lane != NO_ID;
    for (size_t i = 0; in_lanes && i < strip->count; i++) {
        bool one_row = strip->type == STRIP_ROW;
        if (pick_in_lane(view->trace, layout->order.at[strip->first + i], one_row ? strip->row : 0,
                         one_row ? strip->row + 1 : SIZE_MAX, time_ns, &left_ns, &selection->item))
            selection->type = SELECTED_ITEM;
    }
    bool on_marks =
        in_lanes && !strip->row &&
        (y - strip->box.y < min_int(MARK_PX, strip->box.height / 2) || selection->type == SELECTED_MISS);
    if (on_marks && pick_mark(view, strip->lane, time_ns, reach_ns * 2)) return;
    /* Over a bar, an arrow must be hit squarely, or the bars under a sheaf of arrows could not be picked. */
    pick_arrow(view, x, y,
               selection->type == SELECTED_MISS ? 4 * view->scale
               : layout->arrow_stride > 1       ? 0
                                                : 0.8F * view->scale);
}

void reveal_lane(struct view *view, uint32_t lane) {
    uint32_t group = view->trace->lanes.at[lane].group;
    if (view_collapsed(view, group)) flag_toggle(&view->flipped_groups, group);
    view->lane_to_reveal = lane;
}

/* Pans to the span if it is out of view, and zooms in if it would be hard to see. */
static void reveal_span(struct view *view, struct span span, bool zoom) {
    struct span seen = view->viewport.span;
    int64_t length_ns = span_ns(seen), middle_ns = span.start_ns + min64(span_ns(span), length_ns) / 2;
    if (zoom && (span_ns(span) < length_ns / 200 || span_ns(span) > length_ns))
        viewport_frame(&view->viewport, span, 2);
    else if (span.end_ns <= seen.start_ns || span.start_ns >= seen.end_ns)
        viewport_show(&view->viewport,
                      (struct span){middle_ns - length_ns / 2, middle_ns + (length_ns + 1) / 2}, true);
}

static void go_to_item(struct view *view, struct item item, bool zoom) {
    view->selection = (struct selection){SELECTED_ITEM, .item = item};
    reveal_lane(view, item.lane);
    reveal_span(view, item.span, zoom);
}

void select_item(struct view *view, struct item item) {
    go_to_item(view, item, true);
}

void select_message(struct view *view, uint32_t message) {
    view->selection = (struct selection){SELECTED_MESSAGE, .message = message};
    reveal_lane(view, view->trace->annex->messages.at[message].receive.lane);
    reveal_span(view, selection_span(view), true);
}

void view_show_finding(struct view *view, const struct finding *finding) {
    view->finding_span = finding->span;
    view->finding_lanes.count = 0;
    view->selection.type = SELECTED_NOTHING;
    viewport_frame(&view->viewport, finding->span, 0.6);
    if (!vec_append(&view->finding_lanes, finding->lanes.at, finding->lanes.count) || !finding->lanes.count)
        return;
    reveal_lane(view, finding->lanes.at[0]);
    bool names_an_interval =
        finding->type != FINDING_GAP && finding->type != FINDING_GRANULARITY && !view->figure;
    bool waits = finding->lanes.count == 2; /* the second is the one that waits */
    if (names_an_interval &&
        trace_item_at(view->trace, finding->lanes.at[waits],
                      finding->type == FINDING_STRAGGLER ? finding->span.end_ns - 1
                                                         : finding->span.start_ns + span_ns(finding->span) / 2,
                      &view->selection.item))
        view->selection.type = SELECTED_ITEM;
}

/* The first interval of the row that comes after (or before) the item in the order of start, lane and row. */
static bool step_in_row(const struct trace *trace, uint32_t id, uint32_t row, const struct item *from,
                        int direction, struct item *item) {
    const struct lane *lane = &trace->lanes.at[id];
    struct cursor cursor = row_seek(lane->rows.at[row], from->span.start_ns - lane->shift_ns);
    int place = id != from->lane ? compare64(id, from->lane) : compare64(row, from->row);
    bool passed = false; /* intervals of no length may share their start, so the item itself must be found */
    for (; cursor_valid(&cursor); cursor_next(&cursor)) {
        *item = trace_item(trace, id, row, &cursor);
        int order = compare64(item->span.start_ns, from->span.start_ns);
        bool itself = !order && !place && !memcmp(item->record, from->record, sizeof item->record);
        if (!order) order = place ? place : itself ? 0 : passed ? 1 : -1;
        passed |= itself;
        if (order > 0 || (itself && direction < 0)) break;
    }
    if (direction > 0) return cursor_valid(&cursor);
    return cursor_previous(&cursor) && (*item = trace_item(trace, id, row, &cursor), true);
}

static bool precedes(const struct item *a, const struct item *b) {
    return a->span.start_ns != b->span.start_ns ? a->span.start_ns < b->span.start_ns
           : a->lane != b->lane                 ? a->lane < b->lane
                                                : a->row < b->row;
}

static bool step_in_trace(const struct trace *trace, const struct item *from, int direction,
                          struct item *best) {
    bool found = false;
    vec_each (id, &trace->lane_order) {
        for (uint32_t row = 0; row < trace->lanes.at[*id].rows.count; row++) {
            struct item item;
            if (!step_in_row(trace, *id, row, from, direction, &item) ||
                (found && precedes(&item, best) != (direction > 0)))
                continue;
            *best = item;
            found = true;
        }
    }
    return found;
}

/* A place just before (or after) everything that starts at that time. */
static struct item edge_at(int64_t time_ns, int direction) {
    return (struct item){NO_ID, .span = {time_ns - (direction > 0), time_ns}};
}

void select_neighbour(struct view *view, int direction) {
    struct item from = view->selection.item, item;
    if (view->selection.type != SELECTED_ITEM) {
        from = edge_at(direction > 0 ? view->viewport.span.start_ns : view->viewport.span.end_ns, direction);
        if (step_in_trace(view->trace, &from, direction, &item)) go_to_item(view, item, false);
    } else if (from.row < view->trace->lanes.at[from.lane].rows.count &&
               step_in_row(view->trace, from.lane, from.row, &from, direction, &item)) {
        go_to_item(view, item, false);
    }
}

void select_row_beside(struct view *view, int direction) {
    if (view->selection.type != SELECTED_ITEM) {
        select_neighbour(view, 1);
        return;
    }
    const id_vec *order = &view->layout.order;
    struct item from = view->selection.item, item;
    struct span seen = span_clip(from.span, view->viewport.span);
    size_t place = 0;
    while (place < order->count && order->at[place] != from.lane)
        place++;
    for (int64_t row = (int64_t)from.row + direction; place < order->count; row += direction) {
        size_t rows = view->trace->lanes.at[order->at[place]].rows.count;
        if (row < 0 || row >= (int64_t)rows) {
            place += (size_t)direction;
            row = direction > 0 || place >= order->count
                      ? -1
                      : (int64_t)view->trace->lanes.at[order->at[place]].rows.count;
        } else if (pick_in_lane(view->trace, order->at[place], (size_t)row, (size_t)row + 1,
                                seen.start_ns + span_ns(seen) / 2, &(int64_t){INT64_MAX - 1}, &item)) {
            go_to_item(view, item, false);
            return;
        }
    }
}

void select_hit(struct view *view, int direction) {
    const struct trace *matches = view_matches(view);
    view->seek_hit = !matches && view_highlights(view);
    if (!matches) return;
    struct item item,
        from =
            view->selection.type == SELECTED_ITEM
                ? view->selection.item
                : edge_at(direction > 0 ? view->viewport.span.start_ns : view->viewport.span.end_ns, direction);
    struct item wrapped = edge_at(direction > 0 ? 0 : matches->extent_ns, direction);
    if (step_in_trace(matches, &from, direction, &item) || step_in_trace(matches, &wrapped, direction, &item))
        go_to_item(view, item, true);
}

static bool handles(const struct trace *trace, const struct item *item, const struct message_end *end) {
    int64_t anchor_ns = end->anchor_ns + trace->lanes.at[end->lane].shift_ns;
    return item->lane == end->lane && anchor_ns >= item->span.start_ns && anchor_ns <= item->span.end_ns;
}

/* From an arrow to its receiver; from either end's interval to the other's. */
void select_other_end(struct view *view) {
    const struct trace *trace = view->trace;
    const struct selection *selection = &view->selection;
    const struct message_end *end =
        selection->type == SELECTED_MESSAGE ? &trace->annex->messages.at[selection->message].receive : NULL;
    for (size_t i = 0; selection->type == SELECTED_ITEM && !end && i < trace->annex->messages.count; i++) {
        const struct message *message = &trace->annex->messages.at[i];
        end = handles(trace, &selection->item, &message->send)      ? &message->receive
              : handles(trace, &selection->item, &message->receive) ? &message->send
                                                                    : NULL;
    }
    struct item item;
    int64_t anchor_ns = end ? end->anchor_ns + trace->lanes.at[end->lane].shift_ns : 0;
    if (end && trace_item_at(trace, end->lane, anchor_ns, &item))
        go_to_item(view, item, false);
    else if (end)
        reveal_span(view, (struct span){anchor_ns, anchor_ns}, false);
    else
        error_set(&view->notice, "Select a message, or an interval that sends or receives one");
}
