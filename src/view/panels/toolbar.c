#include "view/panels/toolbar.h"

#include "model/facts/edges.h"

void button_draw(const struct canvas *canvas, struct box *bar, enum align end, const char *label,
                 enum action action, bool lit) {
    struct draw_list *list = canvas->list;
    int width = draw_measure(list, FONT_BODY, label) + PX(18);
    if (width > bar->width) return;
    struct box box = box_inset((end == ALIGN_LEFT ? box_cut_left : box_cut_right)(bar, width), PX(1), PX(3));
    bool hovered = canvas_hotspot(canvas, box, action, 0);
    if (hovered || lit)
        draw_rect(list, box,
                  lit ? colour_mix(canvas->theme->raised, canvas->theme->accent, 0.25F)
                      : canvas->theme->raised);
    draw_text(list, box, FONT_BODY, ALIGN_CENTRE, hovered || lit ? canvas->theme->text : canvas->theme->dim,
              label);
}

static void draw_divider(const struct canvas *canvas, struct box *bar) {
    struct draw_list *list = canvas->list;
    struct box box = box_inset(box_cut_left(bar, PX(13)), PX(6), PX(7));
    draw_rect(list, box, canvas->theme->rule);
}

static void draw_timeline_controls(const struct frame *frame, const struct canvas *canvas, struct box *bar) {
    static const char *const COLOURS[COLOURINGS] = {"Colour: kind", "Colour: class", "Colour: duration"};
    const struct document *document = frame->document;
    const struct timeline *timeline = frame->timeline;
    const struct trace *trace = document->shown;
    bool nests = false, any_open = false;
    vec_each (lane, &trace->lane_order)
        nests |= trace->lanes.at[*lane].row_count > 1;
    vec_each (group, &trace->group_order)
        any_open |= !timeline_collapsed(timeline, *group);
    button_draw(canvas, bar, ALIGN_LEFT, "Fit", ACTION_FIT, false);
    button_draw(canvas, bar, ALIGN_LEFT, "Back", ACTION_BACK, false);
    if (!document->profile)
        button_draw(canvas, bar, ALIGN_LEFT, span_exists(document->range) ? "Clear range" : "Select range",
                    ACTION_RANGE_TOOL, frame->selecting);
    draw_divider(canvas, bar);
    if (!document->profile) {
        button_draw(canvas, bar, ALIGN_LEFT, "Critical path", ACTION_PATH, document->shows_path);
        button_draw(canvas, bar, ALIGN_LEFT, "Heat map", ACTION_HEAT, timeline->heat);
    }
    if (message_count(trace))
        button_draw(canvas, bar, ALIGN_LEFT, "Arrows", ACTION_ARROWS, !timeline->arrows_off);
    button_draw(canvas, bar, ALIGN_LEFT, COLOURS[document->colouring], ACTION_COLOURING, false);
    if (nests || trace->group_order.count > 1) draw_divider(canvas, bar);
    if (nests)
        button_draw(canvas, bar, ALIGN_LEFT, timeline->layout.any_cut ? "Unfold rows" : "Fold rows",
                    ACTION_FOLD_ALL, false);
    if (trace->group_order.count > 1)
        button_draw(canvas, bar, ALIGN_LEFT, any_open ? "Collapse groups" : "Open groups", ACTION_COLLAPSE_ALL,
                    false);
}

void toolbar_draw(const struct frame *frame, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    const struct calls *calls = frame->calls;
    struct box bar = frame->toolbar;
    draw_rect(list, bar, canvas->theme->panel);
    if (canvas->purpose != FOR_WINDOW || !frame->document->shown) return;
    bar = box_inset(bar, PX(6), 0);
    button_draw(canvas, &bar, ALIGN_LEFT, frame->document->profile ? "Threads" : "Timeline", ACTION_TIMELINE,
                !calls->open);
    button_draw(canvas, &bar, ALIGN_LEFT, "Call tree", ACTION_TREE, calls->open && !calls->inverted);
    button_draw(canvas, &bar, ALIGN_LEFT, "Inverted", ACTION_INVERTED_TREE, calls->open && calls->inverted);
    if (!frame->document->profile)
        button_draw(canvas, &bar, ALIGN_LEFT, "Details", ACTION_PANE, frame->pane_open);
    draw_divider(canvas, &bar);
    if (!calls->open)
        draw_timeline_controls(frame, canvas, &bar);
    else if (span_exists(frame->document->range))
        button_draw(canvas, &bar, ALIGN_LEFT, "Clear range", ACTION_RANGE_TOOL, false);
}
