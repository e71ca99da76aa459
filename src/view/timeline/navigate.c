#include "view/timeline/navigate.h"

#include "model/intervals/frames.h"
#include "view/document/neighbours.h"
#include "view/timeline/arrange.h"

enum reveal { PAN_ONLY, PAN_OR_ZOOM };

/* Pans to the span if it is out of view, and may zoom if it would be hard to see. */
static void reveal_span(struct viewport *viewport, struct span span, enum reveal reveal) {
    struct span seen = viewport->span;
    int64_t length_ns = span_ns(seen), middle_ns = span.start_ns + min64(span_ns(span), length_ns) / 2;
    if (reveal == PAN_OR_ZOOM && (span_ns(span) < length_ns / 200 || span_ns(span) > length_ns))
        viewport_frame(viewport, span, 2);
    else if (span.end_ns <= seen.start_ns || span.start_ns >= seen.end_ns)
        viewport_show(viewport, (struct span){middle_ns - length_ns / 2, middle_ns + (length_ns + 1) / 2},
                      true);
}

static void go_to(struct timeline *timeline, struct selection *selection, struct item item,
                  enum reveal reveal) {
    *selection = (struct selection){SELECTED_ITEM, .item = item};
    arrange_reveal(timeline, item.lane);
    reveal_span(&timeline->viewport, item.span, reveal);
}

void select_item(struct timeline *timeline, struct selection *selection, struct item item) {
    go_to(timeline, selection, item, PAN_OR_ZOOM);
}

void select_message(struct timeline *timeline, struct selection *selection, uint32_t message) {
    const struct trace *trace = timeline_trace(timeline);
    *selection = (struct selection){SELECTED_MESSAGE, .message = message};
    arrange_reveal(timeline, message_at(trace, message).to.lane);
    reveal_span(&timeline->viewport, selection_span(selection, trace), PAN_OR_ZOOM);
}

void select_in_lane(struct timeline *timeline, struct selection *selection, uint32_t lane) {
    struct span seen = timeline->viewport.span;
    struct item item;
    arrange_reveal(timeline, lane);
    if (item_near(timeline_trace(timeline), lane, 0, seen.start_ns + span_ns(seen) / 2, span_ns(seen) / 2,
                  &item))
        *selection = (struct selection){SELECTED_ITEM, .item = item};
}

/* Steps go from the selected interval, or else from the edge of the view that lies behind. */
static struct item starting_point(const struct timeline *timeline, const struct selection *selection,
                                  int direction) {
    struct span seen = timeline->viewport.span;
    if (selection->type == SELECTED_ITEM) return selection->item;
    return item_edge(direction > 0 ? seen.start_ns : seen.end_ns, direction);
}

void select_neighbour(struct timeline *timeline, struct selection *selection, int direction) {
    struct item from = starting_point(timeline, selection, direction), item;
    if ((selection->type == SELECTED_ITEM ? neighbour_in_row : neighbour_in_trace)(timeline_trace(timeline),
                                                                                   &from, direction, &item))
        go_to(timeline, selection, item, PAN_ONLY);
}

/* A row as it is shown: of the lane at that place in the layout's order. */
struct shown_row {
    size_t place;
    uint32_t row;
};

/* Moves a row down or up, into the next lane if need be. False past the last or the first. */
static bool move_row(const struct timeline *timeline, struct shown_row *at, int direction) {
    const id_vec *order = &timeline->layout.order;
    const struct lane *lanes = timeline_trace(timeline)->lanes.at;
    at->row += (uint32_t)direction;
    while (at->place < order->count && at->row >= lanes[order->at[at->place]].row_count) {
        at->place += (size_t)direction;
        if (at->place < order->count) at->row = direction > 0 ? 0 : lanes[order->at[at->place]].row_count - 1;
    }
    return at->place < order->count;
}

void select_row_beside(struct timeline *timeline, struct selection *selection, int direction) {
    if (selection->type != SELECTED_ITEM) {
        select_neighbour(timeline, selection, 1);
        return;
    }
    const id_vec *order = &timeline->layout.order;
    struct span seen = span_clip(selection->item.span, timeline->viewport.span);
    struct shown_row at = {0, selection->item.row};
    while (at.place < order->count && order->at[at.place] != selection->item.lane)
        at.place++;
    for (struct item item; move_row(timeline, &at, direction);) {
        if (!item_near(timeline_trace(timeline), order->at[at.place], at.row, seen.start_ns + span_ns(seen) / 2,
                       INT64_MAX - 1, &item))
            continue;
        go_to(timeline, selection, item, PAN_ONLY);
        return;
    }
}

bool select_hit(struct timeline *timeline, struct selection *selection, int direction) {
    const struct hits *hits = document_hits_so_far(timeline->document);
    if (!hits) return false;
    struct item from = starting_point(timeline, selection, direction),
                wrapped = item_edge(direction > 0 ? 0 : hits->trace->extent_ns, direction), item;
    bool whole = hits->until_ns == INT64_MAX,
         found = neighbour_in_trace(hits->trace, &from, direction, &item) ||
                 (whole && neighbour_in_trace(hits->trace, &wrapped, direction, &item));
    if (!whole && (!found || max64(from.span.start_ns, item.span.start_ns) > hits->until_ns)) return false;
    if (found) go_to(timeline, selection, item, PAN_OR_ZOOM);
    return true;
}

static bool find_other_end(const struct document *document, const struct selection *selection,
                           struct edge_end *end) {
    const struct trace *trace = document->shown;
    if (selection->type == SELECTED_MESSAGE) {
        *end = message_at(trace, selection->message).to;
        return true;
    }
    if (selection->type != SELECTED_ITEM) return false;
    struct edge tie;
    if (item_origin(trace, &selection->item, &tie) && !trace->lanes.at[tie.from.lane].hidden) {
        *end = (struct edge_end){.anchor_ns = tie.from.time_ns, .lane = tie.from.lane};
        return true;
    }
    if (work_edges_from(trace, selection->item.lane, selection->item.span, &tie, 1) &&
        !trace->lanes.at[tie.to.lane].hidden) {
        *end = (struct edge_end){.anchor_ns = tie.to.time_ns, .lane = tie.to.lane};
        return true;
    }
    struct handled_message own;
    if (!document_messages_of(document, &selection->item, &own, 1)) return false;
    *end = own.receives ? own.message.from : own.message.to;
    return true;
}

bool select_other_end(struct timeline *timeline, struct selection *selection) {
    struct edge_end end;
    struct item item;
    if (!find_other_end(timeline->document, selection, &end)) return false;
    if (item_at(timeline_trace(timeline), end.lane, end.anchor_ns, &item))
        go_to(timeline, selection, item, PAN_ONLY);
    else
        reveal_span(&timeline->viewport, (struct span){end.anchor_ns, end.anchor_ns}, PAN_ONLY);
    return true;
}

bool select_releaser(struct timeline *timeline, struct selection *selection) {
    const struct dependency *releaser = document_releaser(timeline->document);
    const struct trace *trace = timeline_trace(timeline);
    struct item item;
    if (!releaser || trace->lanes.at[releaser->lane].hidden) return false;
    /* What the other lane did last before it let this one go on: its innermost interval of some length. */
    int64_t reach_ns = document_diagnosis(timeline->document)->slices.whole->graph.least_gap_ns;
    if (!item_at(trace, releaser->lane, releaser->time_ns - 1, &item) &&
        !item_near(trace, releaser->lane, 0, releaser->time_ns, trace->extent_ns, &item))
        return false;
    for (uint32_t row = item.row + 1; row < trace->lanes.at[releaser->lane].row_count; row++) {
        struct cursor cursor = cursor_seek(trace, releaser->lane, row, releaser->time_ns);
        struct item inner;
        if (!cursor_previous(&cursor) || !cursor_item(&cursor, &inner) ||
            inner.span.end_ns < releaser->time_ns - reach_ns)
            break;
        item = inner;
    }
    go_to(timeline, selection, item, PAN_ONLY);
    return true;
}

void show_cause(struct timeline *timeline, struct document *document, const struct cause *cause) {
    document->finding.span = cause->span;
    document->finding.critical = true;
    document->finding.lanes.count = 0;
    document->selection.type = SELECTED_NOTHING;
    viewport_frame(&timeline->viewport, cause->span, 0.6);
    if (cause->span_lane != NO_ID ? vec_push(&document->finding.lanes, cause->span_lane)
                                  : vec_append(&document->finding.lanes, cause->lanes.at, cause->lanes.count))
        arrange_reveal(timeline, document->finding.lanes.at[0]);
}
