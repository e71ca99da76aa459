#include "view/input/perform.h"

#include <math.h>

#include "view/input/folding.h"
#include "view/input/pane_actions.h"
#include "view/input/panel_actions.h"
#include "view/input/steps.h"
#include "view/input/tree_actions.h"
#include "view/input/typing.h"
#include "view/timeline/navigate.h"
#include "view/timeline/pair.h"

#define PAN_SHARE 0.1
#define ZOOM_FACTOR 1.5

static double zoom_factor(int direction) {
    return direction > 0 ? ZOOM_FACTOR : 1 / ZOOM_FACTOR;
}

static void pan(struct controls *controls, struct request request) {
    viewport_pan(&controls->timeline->viewport, controls->timeline->viewport.span,
                 request.direction * PAN_SHARE, !request.repeated);
}

static void zoom(struct controls *controls, struct request request) {
    struct box chart = controls->timeline->layout.chart;
    int x = controls->pointer.x;
    double anchor = x >= chart.x && x < box_right(chart) ? (x + 0.5 - chart.x) / chart.width : 0.5;
    viewport_zoom(&controls->timeline->viewport, zoom_factor(request.direction), anchor, !request.repeated);
}

static void fit(struct controls *controls, struct request request) {
    (void)request;
    viewport_fit(&controls->timeline->viewport);
    controls->timeline->wanted_row_px = controls->timeline->scroll_px = 0;
    pair_reset(controls->timeline);
}

static void fit_selection(struct controls *controls, struct request request) {
    (void)request;
    const struct document *document = controls->document;
    struct span chosen =
        span_exists(document->range) ? document->range : selection_span(&document->selection, document->shown);
    if (span_exists(chosen)) viewport_frame(&controls->timeline->viewport, chosen, 0.1);
}

static void travel(struct controls *controls, struct request request) {
    viewport_travel(&controls->timeline->viewport, request.direction);
}

static void scroll(struct controls *controls, struct request request) {
    const struct layout *layout = &controls->timeline->layout;
    controls->timeline->scroll_px += request.direction * fmax(layout->heights.row_px, 24 * layout->scale);
}

static void page(struct controls *controls, struct request request) {
    controls->timeline->scroll_px += request.direction * controls->timeline->layout.chart.height * 0.9;
}

static void scale_rows(struct controls *controls, struct request request) {
    timeline_scale_rows(controls->timeline, zoom_factor(request.direction), controls->timeline->layout.chart.y);
}

static void step_along(struct controls *controls, struct request request) {
    select_neighbour(controls->timeline, &controls->document->selection, request.direction);
}

static void step_across(struct controls *controls, struct request request) {
    select_row_beside(controls->timeline, &controls->document->selection, request.direction);
}

/* A wait leads to who ended it, and the work there to who let that begin. A message's own ends come before the
 * latter. */
static void follow(struct controls *controls, struct request request) {
    struct document *document = controls->document;
    struct selection *selection = &document->selection;
    bool on_chain = selection->type == SELECTED_ITEM &&
                    ((request.repeated && controls->on_chain) ||
                     (document_selects_wait(document) &&
                      meaning_blocks(kind_meaning(document->source, selection->item.kind))));
    controls->awaits_links = on_chain && !document_diagnosis(document) && !document->loading;
    controls->on_chain = controls->awaits_links || (on_chain && select_releaser(controls->timeline, selection));
    if (controls->on_chain || select_other_end(controls->timeline, selection) ||
        (controls->on_chain =
             selection->type == SELECTED_ITEM && select_releaser(controls->timeline, selection)))
        return;
    error_set(&controls->notice, on_chain
                                     ? "The trace shows nobody that this waited for"
                                     : "Select a wait, a message, or an interval that sends or receives one");
}

static void go_to_hit(struct controls *controls, struct request request) {
    bool known = select_hit(controls->timeline, &controls->document->selection, request.direction);
    controls->awaits_hits = !known && document_highlights(controls->document) ? request.direction : 0;
}

static void select_range(struct controls *controls, struct request request) {
    (void)request;
    controls->document->range =
        span_clip(controls->timeline->viewport.span, trace_span(controls->document->shown));
}

/* Esc takes back one thing at a time. */
static void clear(struct controls *controls, struct request request) {
    (void)request;
    struct document *document = controls->document;
    if (document->selection.type != SELECTED_NOTHING || span_exists(document->finding.span) ||
        span_exists(document->range)) {
        document->selection.type = SELECTED_NOTHING;
        document->finding.span = document->range = NO_TIME;
        return;
    }

    controls->panel->cursor = -1;
    document_highlight(document, "", NO_ID);
    document->query.sql.count = 0;
    controls->selecting = false;
}

static void toggle_arrows(struct controls *controls, struct request request) {
    (void)request;
    controls->timeline->arrows_off = !controls->timeline->arrows_off;
}

static void toggle_path(struct controls *controls, struct request request) {
    (void)request;
    if (controls->document->profile)
        error_set(&controls->notice, "A profile has no timeline, and so no critical path");
    else
        controls->document->shows_path = !controls->document->shows_path;
}

static void toggle_heat(struct controls *controls, struct request request) {
    (void)request;
    if (controls->document->profile)
        error_set(&controls->notice, "A profile has no timeline to divide into buckets");
    else
        controls->timeline->heat = !controls->timeline->heat;
}

void controls_switch_run(struct controls *controls) {
    if (!controls->timeline->other || !controls->document->other->shown || controls->calls->open) return;
    pair_follow(controls->timeline);
    controls->timeline = controls->timeline->other;
    controls->pane->document = controls->panel->document = controls->document = controls->document->other;
    controls->pane->serial = 0;
    controls->document->picked_for_it = controls->panel->listed = false;
    if (controls->panel->tab != TAB_DIFFERENCES) panel_reset(controls->panel);
}

static void switch_run(struct controls *controls, struct request request) {
    (void)request;
    controls_switch_run(controls);
}

static void line_up(struct controls *controls, struct request request) {
    const char *problem = request.direction > 0 ? pair_line_up(controls->timeline, controls->document) : NULL;
    if (request.direction < 0) pair_reset(controls->timeline);
    if (problem) error_set(&controls->notice, "%s", problem);
}

static void choose_view(struct controls *controls, struct request request) {
    if (request.direction && controls->document->is_old) controls_switch_run(controls);
    controls->calls->open = request.direction;
    controls->calls->inverted = request.direction < 0;
}

static void use_range_tool(struct controls *controls, struct request request) {
    (void)request;
    controls->selecting = !controls->selecting && !span_exists(controls->document->range);
    controls->document->range = NO_TIME;
    if (controls->selecting)
        error_set(&controls->notice, "Drag across the chart. Shift+drag does this at any time");
}

static void next_colouring(struct controls *controls, struct request request) {
    (void)request;
    controls->document->colouring = (controls->document->colouring + 1) % COLOURINGS;
}

static void toggle_theme(struct controls *controls, struct request request) {
    (void)request;
    *controls->theme = *controls->theme == &DARK_THEME ? &LIGHT_THEME : &DARK_THEME;
}

static void toggle_panel(struct controls *controls, struct request request) {
    (void)request;
    controls->panel->hidden = !controls->panel->hidden;
}

static void toggle_motion(struct controls *controls, struct request request) {
    (void)request;
    controls->motion = !controls->motion;
    error_set(&controls->notice, "The readout follows %s", controls->motion ? "the pointer" : "clicks");
}

static void toggle_idle(struct controls *controls, struct request request) {
    (void)request;
    if (controls->document->profile || controls->timeline->other)
        error_set(&controls->notice, "Idle time can be folded only in a timeline that stands alone");
    else
        controls->timeline->folds_idle = !controls->timeline->folds_idle;
}

static void resize_names(struct controls *controls, struct request request) {
    const struct layout *layout = &controls->timeline->layout;
    controls->timeline->names_width =
        max_int((int)((float)layout->labels.width / layout->scale) + request.direction * 30, LEAST_NAMES_PX);
}

static void open_sheet(struct controls *controls, struct request request) {
    sheet_open(controls->sheet, (enum sheet_type)request.direction);
}

/* An action without a row is the window's to do. */
static const struct handler {
    void (*perform)(struct controls *controls, struct request request);
    enum {
        NEEDS_NOTHING,
        NEEDS_TRACE,
        NEEDS_PANEL
    } needs;       /* the panel needs a trace too, and is opened for it */
    int direction; /* or which sheet */
    enum { KEEPS_CHOICE, CHOOSES, MOVES_PICTURE } effect; /* on a selection that follows the pointer */
    bool (*applies)(
        const struct controls *controls); /* if set; where it does not, that too is the window's to do */
} HANDLERS[ACTION_COUNT] = {
    [ACTION_PAN_LEFT] = {pan, NEEDS_TRACE, .direction = -1, .effect = MOVES_PICTURE},
    [ACTION_PAN_RIGHT] = {pan, NEEDS_TRACE, .direction = 1, .effect = MOVES_PICTURE},
    [ACTION_ZOOM_IN] = {zoom, NEEDS_TRACE, .direction = -1, .effect = MOVES_PICTURE},
    [ACTION_ZOOM_OUT] = {zoom, NEEDS_TRACE, .direction = 1, .effect = MOVES_PICTURE},
    [ACTION_FIT] = {fit, NEEDS_TRACE, .effect = MOVES_PICTURE},
    [ACTION_FIT_SELECTION] = {fit_selection, NEEDS_TRACE, .effect = CHOOSES},
    [ACTION_BACK] = {travel, NEEDS_TRACE, .direction = -1, .effect = MOVES_PICTURE},
    [ACTION_FORWARD] = {travel, NEEDS_TRACE, .direction = 1, .effect = MOVES_PICTURE},
    [ACTION_SCROLL_UP] = {scroll, NEEDS_TRACE, .direction = -1, .effect = MOVES_PICTURE},
    [ACTION_SCROLL_DOWN] = {scroll, NEEDS_TRACE, .direction = 1, .effect = MOVES_PICTURE},
    [ACTION_PAGE_UP] = {page, NEEDS_TRACE, .direction = -1, .effect = MOVES_PICTURE},
    [ACTION_PAGE_DOWN] = {page, NEEDS_TRACE, .direction = 1, .effect = MOVES_PICTURE},
    [ACTION_TALLER] = {scale_rows, NEEDS_TRACE, .direction = 1, .effect = MOVES_PICTURE},
    [ACTION_FLATTER] = {scale_rows, NEEDS_TRACE, .direction = -1, .effect = MOVES_PICTURE},
    [ACTION_PREVIOUS] = {step_along, NEEDS_TRACE, .direction = -1, .effect = CHOOSES},
    [ACTION_NEXT] = {step_along, NEEDS_TRACE, .direction = 1, .effect = CHOOSES},
    [ACTION_ABOVE] = {step_across, NEEDS_TRACE, .direction = -1, .effect = CHOOSES},
    [ACTION_BELOW] = {step_across, NEEDS_TRACE, .direction = 1, .effect = CHOOSES},
    [ACTION_FOLLOW] = {follow, NEEDS_TRACE, .effect = CHOOSES},
    [ACTION_SELECT_RANGE] = {select_range, NEEDS_TRACE},
    [ACTION_MOTION] = {toggle_motion, NEEDS_NOTHING, .effect = MOVES_PICTURE},
    [ACTION_SEARCH] = {typing_start_search, NEEDS_NOTHING},
    [ACTION_QUERY] = {typing_start_query, NEEDS_TRACE},
    [ACTION_RUN_QUERY] = {typing_run_query, NEEDS_TRACE},
    [ACTION_RECALL_QUERY] = {typing_recall_query, NEEDS_TRACE, .direction = -1},
    [ACTION_PREVIOUS_STEP] = {steps_go, NEEDS_TRACE, .direction = -1, .applies = steps_are_in_trace},
    [ACTION_NEXT_STEP] = {steps_go, NEEDS_TRACE, .direction = 1, .applies = steps_are_in_trace},
    [ACTION_FOLD_IDLE] = {toggle_idle, NEEDS_TRACE, .effect = MOVES_PICTURE},
    [ACTION_WIDER_PANEL] = {panel_resize, NEEDS_PANEL, .direction = 1},
    [ACTION_NARROWER_PANEL] = {panel_resize, NEEDS_PANEL, .direction = -1},
    [ACTION_WIDER_NAMES] = {resize_names, NEEDS_TRACE, .direction = 1},
    [ACTION_NARROWER_NAMES] = {resize_names, NEEDS_TRACE, .direction = -1},
    [ACTION_CLICK_PATH] = {pane_click_path, NEEDS_TRACE},
    [ACTION_NEXT_HIT] = {go_to_hit, NEEDS_TRACE, .direction = 1, .effect = CHOOSES},
    [ACTION_PREVIOUS_HIT] = {go_to_hit, NEEDS_TRACE, .direction = -1, .effect = CHOOSES},
    [ACTION_CLEAR] = {clear, NEEDS_TRACE, .effect = CHOOSES},
    [ACTION_COLLAPSE] = {lanes_collapse, NEEDS_TRACE},
    [ACTION_FOLD] = {lanes_fold, NEEDS_TRACE},
    [ACTION_SORT_LANES] = {panel_sort_lanes, NEEDS_TRACE},
    [ACTION_HEAT] = {toggle_heat, NEEDS_TRACE},
    [ACTION_ARROWS] = {toggle_arrows, NEEDS_TRACE},
    [ACTION_PATH] = {toggle_path, NEEDS_TRACE},
    [ACTION_OTHER_RUN] = {switch_run, NEEDS_TRACE, .effect = CHOOSES},
    [ACTION_LINE_UP] = {line_up, NEEDS_TRACE, .direction = 1, .effect = CHOOSES},
    [ACTION_UNLINE] = {line_up, NEEDS_TRACE, .direction = -1},
    [ACTION_THEME] = {toggle_theme, NEEDS_NOTHING},
    [ACTION_HELP] = {open_sheet, NEEDS_NOTHING, SHEET_HELP},
    [ACTION_SHARE] = {open_sheet, NEEDS_NOTHING, SHEET_SHARE},
    [ACTION_OPEN] = {open_sheet, NEEDS_NOTHING, SHEET_OPEN},
    [ACTION_WARNINGS] = {open_sheet, NEEDS_NOTHING, SHEET_WARNINGS},
    [ACTION_PANEL] = {toggle_panel, NEEDS_NOTHING},
    [ACTION_NEXT_TAB] = {panel_next_tab, NEEDS_PANEL},
    [ACTION_ROW_DOWN] = {panel_step, NEEDS_PANEL, .direction = 1},
    [ACTION_ROW_UP] = {panel_step, NEEDS_PANEL, .direction = -1},
    [ACTION_OPEN_ROW] = {panel_open_row, NEEDS_PANEL, .effect = CHOOSES},
    [ACTION_HIDE_ROW] = {panel_hide_row, NEEDS_PANEL},
    [ACTION_UNHIDE] = {panel_unhide, NEEDS_PANEL},
    [ACTION_NEXT_ORDER] = {panel_next_order, NEEDS_PANEL},
    [ACTION_LONGEST] = {panel_next_longest, NEEDS_PANEL, .effect = CHOOSES},
    [ACTION_PANE] = {pane_toggle, NEEDS_TRACE},
    [ACTION_NEXT_PANE_TAB] = {pane_next_tab, NEEDS_TRACE},
    [ACTION_PANE_DOWN] = {pane_step, NEEDS_TRACE, .direction = 1, .effect = CHOOSES},
    [ACTION_PANE_UP] = {pane_step, NEEDS_TRACE, .direction = -1, .effect = CHOOSES},
    [ACTION_OPEN_PANE_ROW] = {pane_open_row, NEEDS_TRACE, .effect = CHOOSES},
    [ACTION_NEXT_PANE_ORDER] = {pane_next_order, NEEDS_TRACE},
    [ACTION_TALLER_PANE] = {pane_resize, NEEDS_TRACE, .direction = 1},
    [ACTION_LOWER_PANE] = {pane_resize, NEEDS_TRACE, .direction = -1},
    [ACTION_CLICK_PANE_TAB] = {pane_click_tab, NEEDS_TRACE},
    [ACTION_CLICK_PANE_ROW] = {pane_click_row, NEEDS_TRACE, .effect = CHOOSES},
    [ACTION_CLICK_PANE_HEADING] = {pane_click_heading, NEEDS_TRACE},
    [ACTION_NOTE] = {typing_start_note, NEEDS_TRACE},
    [ACTION_SHOW_FIX] = {simulate_fix, NEEDS_TRACE},
    [ACTION_SPEED_UP] = {simulate_speed_up, NEEDS_TRACE},
    [ACTION_MORE_CORES] = {simulate_cores, NEEDS_TRACE, .direction = 1},
    [ACTION_FEWER_CORES] = {simulate_cores, NEEDS_TRACE, .direction = -1},
    [ACTION_END_SIMULATION] = {simulate_nothing, NEEDS_TRACE},
    [ACTION_TAB] = {panel_click_tab, NEEDS_PANEL},
    [ACTION_ORDER] = {panel_click_heading, NEEDS_PANEL},
    [ACTION_CLICK_ROW] = {panel_click_row, NEEDS_PANEL, .effect = CHOOSES},
    [ACTION_CLICK_SWATCH] = {panel_click_swatch, NEEDS_PANEL},
    [ACTION_CLICK_LONGEST] = {panel_click_longest, NEEDS_PANEL, .effect = CHOOSES},
    [ACTION_CLICK_GROUP] = {lanes_click_group, NEEDS_TRACE},
    [ACTION_CLICK_LANE] = {lanes_click_lane, NEEDS_TRACE},
    [ACTION_CLICK_ASIDE] = {lanes_click_aside, NEEDS_TRACE},
    [ACTION_CLICK_PIN] = {lanes_click_pin, NEEDS_TRACE},
    [ACTION_PIN] = {lanes_pin, NEEDS_TRACE},
    [ACTION_FOLD_ALL] = {lanes_fold_all, NEEDS_TRACE},
    [ACTION_COLLAPSE_ALL] = {lanes_collapse_all, NEEDS_TRACE},
    [ACTION_RANGE_TOOL] = {use_range_tool, NEEDS_TRACE},
    [ACTION_COLOURING] = {next_colouring, NEEDS_TRACE},
    [ACTION_TIMELINE] = {choose_view, NEEDS_TRACE},
    [ACTION_TREE] = {choose_view, NEEDS_TRACE, .direction = 1},
    [ACTION_INVERTED_TREE] = {choose_view, NEEDS_TRACE, .direction = -1},
};

enum action controls_perform(struct controls *controls, enum action action, uint32_t target) {
    const struct handler *handler = &HANDLERS[action];
    struct request request = {handler->direction, target, action == controls->last_action};
    if (action != ACTION_NONE) controls->last_action = action;
    if (handler->effect != KEEPS_CHOICE) controls->chosen_by_key = handler->effect == CHOOSES;
    if (controls->calls->open && tree_perform(controls, action, request)) return ACTION_NONE;
    if (!handler->perform || (handler->applies && !handler->applies(controls))) return action;
    if (handler->needs != NEEDS_NOTHING && !controls->document->shown) return ACTION_NONE;
    if (handler->needs == NEEDS_PANEL) {
        controls->panel->hidden = false;
        panel_list(controls->panel);
    }
    handler->perform(controls, request);
    return ACTION_NONE;
}

void controls_resume(struct controls *controls) {
    if (controls->awaits_steps) steps_go(controls, (struct request){controls->awaits_steps});
    if (controls->awaits_links && document_diagnosis(controls->document))
        follow(controls, (struct request){.repeated = true});
    if (controls->awaits_hits) go_to_hit(controls, (struct request){.direction = controls->awaits_hits});
}
