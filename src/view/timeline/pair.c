#include "view/timeline/pair.h"

#include "base/text.h"

enum { MOST_COUNTED = 5000000 }; /* intervals of a lane, which are gone through between two frames */

/* A simulated run has the lanes of the recorded one, so the two are arranged alike. */
static void share_arrangement(const struct timeline *leader, struct timeline *other) {
    (void)wishes_copy(&other->wishes, &leader->wishes);
    other->wanted_row_px = leader->wanted_row_px;
    other->scroll_px = leader->scroll_px;
}

void pair_follow(struct timeline *leader) {
    struct timeline *other = leader->other;
    const struct trace *own = timeline_trace(leader), *theirs = timeline_trace(other);
    if (!own) return;
    viewport_set_extent(&leader->viewport,
                        max64(own->extent_ns, theirs ? theirs->extent_ns - leader->lead_ns : 0));
    viewport_mirror(&other->viewport, &leader->viewport, leader->lead_ns);
    other->viewport.extent_ns += leader->lead_ns;
    other->heat = leader->heat;
    other->names_width = leader->names_width;
    other->arrows_off = leader->arrows_off;
    other->lane_order = leader->lane_order;
    other->moving = leader->moving;
    if (theirs && !document_has_old_run(leader->document)) share_arrangement(leader, other);
}

/* Goes through the lane_order up to the wanted lane, or else up to the wanted place; NO_ID if it is not there.
 */
static uint32_t find_place(const struct trace *trace, uint32_t lane, struct lane_place *wanted) {
    struct lane_place place = {0, 0, 0};
    for (size_t i = 0; i < trace->lane_order.count; i++) {
        place = lane_place_at(trace, i, place);
        if (trace->lane_order.at[i] == lane) *wanted = place;
        if (lane == NO_ID ? !memcmp(&place, wanted, sizeof place) : trace->lane_order.at[i] == lane)
            return trace->lane_order.at[i];
    }
    return NO_ID;
}

/* Counts the row's intervals of the item's kind, up to the one that starts at until_ns or has the wanted
 * number. That becomes the item. */
static int64_t count_to(const struct trace *trace, struct item *item, int64_t until_ns, int64_t wanted) {
    int64_t count = 0;
    struct cursor cursor = {trace, item->lane, item->row, 0};
    for (struct interval interval;
         item->row < trace->lanes.at[item->lane].row_count && cursor_peek(&cursor, &interval);
         cursor_next(&cursor))
        if (interval.kind == item->kind && (++count == wanted || interval.span.start_ns >= until_ns))
            return cursor_item(&cursor, item) ? count : 0;
    return 0;
}

static const char *pick_counterpart(const struct document *document, struct document *other) {
    struct item own = document->selection.item;
    struct lane_place place = {-1, -1, -1};
    find_place(document->source, own.lane, &place);
    struct item theirs = {.lane = find_place(other->source, NO_ID, &place),
                          .row = own.row,
                          .kind = document_kind_named(other, document->source->kinds.at[own.kind].name)};
    if (theirs.lane == NO_ID || theirs.kind == NO_ID)
        return "The other run has no such lane or kind; pick an interval there too";
    if (max64(document->source->lanes.at[own.lane].count, other->source->lanes.at[theirs.lane].count) >
        MOST_COUNTED)
        return "These lanes are too long to count through; pick an interval in the other run too";
    if (!count_to(other->source, &theirs, INT64_MAX, count_to(document->source, &own, own.span.start_ns, 0)))
        return "The other run has fewer of these; pick an interval there too";
    other->selection = (struct selection){SELECTED_ITEM, .item = theirs};
    other->picked_for_it = true;
    return NULL;
}

const char *pair_line_up(struct timeline *leader, struct document *document) {
    struct document *other = document->other;
    if (!other || !other->shown) return "There is no other run; open one with --against";
    if (document->selection.type != SELECTED_ITEM) return "Pick an interval to line the runs up on";
    const char *problem = other->selection.type == SELECTED_ITEM && !other->picked_for_it
                              ? NULL
                              : pick_counterpart(document, other);
    if (problem) return problem;
    leader->lead_ns = other->selection.item.span.start_ns - document->selection.item.span.start_ns;
    leader->other->lead_ns = -leader->lead_ns;
    leader->other->lane_to_reveal = other->selection.item.lane;
    leader->viewport.following = false;
    return NULL;
}

void pair_reset(struct timeline *leader) {
    leader->lead_ns = 0;
    if (leader->other) leader->other->lead_ns = 0;
}

static void draw_forecast_caption(const struct document *document, const struct canvas *canvas,
                                  struct box box) {
    static const struct {
        const char *label;
        enum action action;
    } BUTTONS[] = {{"Close", ACTION_END_SIMULATION},
                   {"More cores", ACTION_MORE_CORES},
                   {"Fewer cores", ACTION_FEWER_CORES}};
    struct draw_list *list = canvas->list;
    const struct answer *answer =
        document_answer(document->is_simulated ? document->other : document, TOPIC_SIMULATION);
    if (!answer) return;
    draw_text(list, box_cut_left(&box, PX(96)), FONT_BOLD, ALIGN_LEFT, canvas->theme->text,
              document->is_simulated ? "Simulated" : "Recorded");
    for (size_t i = 0; document->is_simulated && canvas->purpose == FOR_WINDOW && i < COUNT_OF(BUTTONS); i++) {
        struct box button = box_cut_right(&box, draw_measure(list, FONT_BODY, BUTTONS[i].label) + PX(18));
        draw_text(list, button, FONT_BODY, ALIGN_RIGHT,
                  canvas_hotspot(canvas, button, BUTTONS[i].action, 0) ? canvas->theme->text
                                                                       : canvas->theme->accent,
                  BUTTONS[i].label);
    }
    int64_t length_ns =
        document->is_simulated ? answer->forecast.trace->extent_ns : span_ns(answer->question.range);
    box_cut_left(
        &box, draw_text(list, box, FONT_BODY, ALIGN_LEFT, canvas->theme->text, format_rounded(length_ns).text) +
                  PX(8));
    if (document->is_simulated)
        draw_text(list, box, FONT_BODY, ALIGN_LEFT, canvas->theme->dim, answer->forecast.text);
}

void pair_draw_caption(const struct timeline *timeline, const struct canvas *canvas, bool leads) {
    struct draw_list *list = canvas->list;
    const struct document *document = timeline->document;
    struct box box = timeline->layout.caption;
    char text[1500] = "";
    if (!box.height) return;
    draw_rect(list, box, canvas->theme->raised);
    if (leads && canvas->purpose == FOR_WINDOW)
        draw_rect(list, (struct box){box.x, box.y, PX(4), box.height}, canvas->theme->accent);
    box = box_inset(box, PX(14), 0);
    if (!document_has_old_run(document)) {
        draw_forecast_caption(document, canvas, box);
        return;
    }
    draw_text(list, box_cut_left(&box, PX(44)), FONT_BOLD, ALIGN_LEFT, canvas->theme->text,
              document->is_old ? "Old" : "New");
    if (canvas->purpose == FOR_WINDOW && leads &&
        (timeline->lead_ns || document->selection.type == SELECTED_ITEM)) {
        bool undoes = document->selection.type != SELECTED_ITEM;
        const char *label = undoes ? "Line up at zero (Shift+U)" : "Line up on this (U)";
        struct box button = box_cut_right(&box, draw_measure(list, FONT_BODY, label) + PX(12));
        draw_text(list, button, FONT_BODY, ALIGN_RIGHT,
                  canvas_hotspot(canvas, button, undoes ? ACTION_UNLINE : ACTION_LINE_UP, 0)
                      ? canvas->theme->text
                      : canvas->theme->accent,
                  label);
    }
    box_cut_left(&box, draw_text(list, box, FONT_BODY, ALIGN_LEFT, canvas->theme->text,
                                 document->shown ? document->shown->about.title : document->name) +
                           PX(20));
    if (document->shown) document_headline(document, DOT, text, sizeof text);
    if (document->shown && document->shown->steps.count > 1)
        text_append(text, sizeof text, DOT "step %lld", (long long)document->shown->step);
    draw_text(list, box, FONT_BODY, ALIGN_LEFT,
              *document->failure.text ? canvas->theme->warning : canvas->theme->dim,
              *document->failure.text ? document->failure.text : text);
}
