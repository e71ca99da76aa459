#include "view/panels/toolbar.h"

#include "model/facts/edges.h"

/* One without a label is a divider. */
struct button {
    const char *label;
    enum action action;
    bool lit, left_out;
};

enum { BUTTON_MARGIN_PX = 18, DIVIDER_PX = 13 };

static int width_of(const struct draw_list *list, const struct button *button) {
    return button->left_out ? 0
           : button->label  ? draw_measure(list, FONT_BODY, button->label) + PX(BUTTON_MARGIN_PX)
                            : PX(DIVIDER_PX);
}

/* Where they do not fit, the last gives way to one that opens the list of all actions. */
static void draw_buttons(const struct canvas *canvas, struct box bar, const struct button *buttons,
                         size_t count) {
    static const struct button MORE = {"More…", ACTION_HELP};
    struct draw_list *list = canvas->list;
    int needed = 0;
    for (size_t i = 0; i < count; i++)
        needed += width_of(list, &buttons[i]);
    if (needed > bar.width) button_draw(canvas, &bar, ALIGN_RIGHT, MORE.label, MORE.action, false);
    for (const struct button *button = buttons; button < buttons + count && width_of(list, button) <= bar.width;
         button++) {
        if (button->left_out) continue;
        if (button->label)
            button_draw(canvas, &bar, ALIGN_LEFT, button->label, button->action, button->lit);
        else
            draw_rect(list, box_inset(box_cut_left(&bar, PX(DIVIDER_PX)), PX(6), PX(7)), canvas->theme->rule);
    }
}

void toolbar_draw(const struct frame *frame, const struct canvas *canvas) {
    static const char *const COLOURS[COLOURINGS] = {"Colour: kind", "Colour: class", "Colour: duration"};
    struct draw_list *list = canvas->list;
    const struct document *document = frame->document;
    const struct timeline *timeline = frame->timeline;
    const struct trace *trace = document->shown;
    if (frame->toolbar.height) draw_rect(list, frame->toolbar, canvas->theme->panel);
    if (!frame->toolbar.height || !trace) return;
    bool tree = frame->calls->open, timeless = tree || document->profile, ranged = span_exists(document->range);
    const struct button buttons[] = {
        {document->profile ? "Threads" : "Timeline", ACTION_TIMELINE, !tree},
        {"Call tree", ACTION_TREE, tree && !frame->calls->inverted},
        {"Inverted", ACTION_INVERTED_TREE, tree && frame->calls->inverted},
        {"Details", ACTION_PANE, frame->pane_open, document->profile},
        {NULL},
        {"Fit", ACTION_FIT, .left_out = tree},
        {"Back", ACTION_BACK, .left_out = tree},
        {ranged ? "Clear range" : "Select range", ACTION_RANGE_TOOL, frame->selecting, timeless && !ranged},
        {"Note", ACTION_NOTE, frame->note, timeless},
        {NULL, .left_out = tree},
        {"Critical path", ACTION_PATH, document->shows_path, timeless},
        {"Fold idle time", ACTION_FOLD_IDLE, timeline->folds_idle, timeless || timeline->other},
        {"Heat map", ACTION_HEAT, timeline->heat, timeless},
        {"Arrows", ACTION_ARROWS, !timeline->arrows_off, tree || !message_count(trace)},
        {COLOURS[document->colouring], ACTION_COLOURING, .left_out = tree},
        {timeline->layout.any_cut ? "Unfold rows" : "Fold rows", ACTION_FOLD_ALL,
         .left_out = tree || !timeline->layout.any_nested},
        {timeline->layout.any_open ? "Collapse groups" : "Open groups", ACTION_COLLAPSE_ALL,
         .left_out = tree || trace->group_order.count < 2},
    };
    draw_buttons(canvas, box_inset(frame->toolbar, PX(6), 0), buttons, COUNT_OF(buttons));
}
