#include "view/input/tree_actions.h"

static void show_intervals(struct controls *controls) {
    if (!calls_highlight(controls->calls, calls_chosen(controls->calls), controls->document)) {
        error_set(&controls->notice, "Choose a call that this run has");
        return;
    }
    controls->calls->open = false;
    controls->document->selection.type = SELECTED_NOTHING;
    controls->awaits_hits = 1;
    error_set(&controls->notice, "N goes to the next of these intervals");
}

bool tree_perform(struct controls *controls, enum action action, struct request request) {
    struct calls *calls = controls->calls;
    const struct tree *tree = calls_tree(calls);
    if (!tree) return false;
    switch (action) {
    case ACTION_CLICK_CALL: calls_focus(calls, request.target); return true;
    case ACTION_OPEN_ROW:
    case ACTION_PAN_RIGHT:
    case ACTION_ZOOM_IN: calls_focus(calls, calls_chosen(calls)); return true;
    case ACTION_BACK:
    case ACTION_PAN_LEFT:
    case ACTION_ZOOM_OUT: calls_focus(calls, tree->nodes.at[calls->focus].parent); return true;
    case ACTION_FIT: calls_focus(calls, TREE_ROOT); return true;
    case ACTION_ROW_UP:
    case ACTION_ROW_DOWN:
    case ACTION_SCROLL_UP:
    case ACTION_SCROLL_DOWN: calls_move_cursor(calls, request.direction); return true;
    case ACTION_PAGE_UP:
    case ACTION_PAGE_DOWN: calls_move_cursor(calls, request.direction * calls->visible_rows); return true;
    case ACTION_FOLLOW: show_intervals(controls); return true;
    default: return false;
    }
}
