#include "view/input/perform.h"

#include <math.h>

#include "base/sort.h"
#include "view/document/asking.h"
#include "view/input/folding.h"
#include "view/input/pane_actions.h"
#include "view/input/tree_actions.h"
#include "view/timeline/navigate.h"
#include "view/timeline/pair.h"

#define PAN_SHARE 0.1
#define ZOOM_FACTOR 1.5

static double zoom_factor(int direction) {
    return direction > 0 ? ZOOM_FACTOR : 1 / ZOOM_FACTOR;
}

static void pan(struct controls *controls, struct request request) {
    viewport_pan(&controls->timeline->viewport, request.direction * PAN_SHARE, !request.repeated);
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
    bool known = document_matches(controls->document);
    controls->awaits_hits = !known && document_highlights(controls->document);
    if (known) select_hit(controls->timeline, &controls->document->selection, request.direction);
}

/* From a step that is framed, to its neighbour; else to the first that begins in view, or the last before it.
 */
static void go_to_step(struct controls *controls, int direction) {
    struct viewport *viewport = &controls->timeline->viewport;
    const span_vec *steps = document_ask_steps(controls->document);
    controls->awaits_steps = steps ? 0 : direction;
    if (!steps) return;
    size_t next = FIRST_WHERE(i, 0, steps->count, steps->at[i].start_ns >= viewport->span.start_ns);
    if (direction < 0 || (next < steps->count && span_equal(steps->at[next], viewport->span)))
        next += (size_t)direction;
    if (next < steps->count)
        viewport_show(viewport, steps->at[next], true);
    else
        error_set(&controls->notice,
                  steps->count ? "There is no step in that direction"
                               : "No steps are marked; highlight a kind, and N goes through its intervals");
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
    controls->selecting = false;
}

/* The Lanes tab and the chart are sorted alike. */
static const struct {
    const char *name;
    enum panel_column column;
} ORDERS[LANE_ORDERS] = {[LANES_BY_ID] = {"id", UNSORTED},
                         [LANES_BY_NAME] = {"name", BY_NAME_COLUMN},
                         [LANES_BY_BUSY] = {"busy time", BY_FIRST_VALUE}};

static void order_lanes(struct controls *controls, enum lane_order order) {
    controls->timeline->lane_order = order;
    panel_set_order(controls->panel, TAB_LANES, ORDERS[order].column);
    error_set(&controls->notice, "Lanes are sorted by %s", ORDERS[order].name);
}

static void sort_lanes(struct controls *controls, struct request request) {
    (void)request;
    order_lanes(controls, (controls->timeline->lane_order + 1) % LANE_ORDERS);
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

static void start_search(struct controls *controls, struct request request) {
    (void)request;
    controls->typing = true;
}

/* On the selected range or interval, or else on what is in view. */
static void start_note(struct controls *controls, struct request request) {
    (void)request;
    const struct document *document = controls->document;
    struct span span =
        span_exists(document->range) ? document->range : selection_span(&document->selection, document->shown);
    if (document->is_old || document->loading || document->followed || document->profile) {
        error_set(&controls->notice,
                  "Notes are for the timeline that was opened, once it has ended and is loaded");
        return;
    }
    controls->note = (struct note){span_exists(span) && span_ns(span)
                                       ? span
                                       : document_focus(document, controls->timeline->viewport.span)};
    vec_each (note, &document->notes)
        if (span_equal(note->span, controls->note.span)) controls->note = *note;
    controls->noting = true;
}

static void open_help(struct controls *controls, struct request request) {
    (void)request;
    *controls->sheet = (struct sheet){.type = SHEET_HELP};
}

static void open_warnings(struct controls *controls, struct request request) {
    (void)request;
    *controls->sheet = (struct sheet){.type = SHEET_WARNINGS};
}

static void click_tab(struct controls *controls, struct request request) {
    panel_choose_tab(controls->panel, (enum tab_id)request.target);
}

static void next_tab(struct controls *controls, struct request request) {
    (void)request;
    enum tab_id tab = controls->panel->tab;
    do
        tab = (tab + 1) % TAB_COUNT;
    while (!tab_applies(tab, controls->document));
    panel_choose_tab(controls->panel, tab);
}

static void move_cursor(struct controls *controls, struct request request) {
    panel_move_cursor(controls->panel, request.direction);
}

static void open_row(struct controls *controls, struct request request) {
    (void)request;
    struct panel *panel = controls->panel;
    panel->cursor = max_int(panel->cursor, 0);
    if (panel_chosen(panel) == NO_ID) return;
    TABS[panel->tab].open(controls->document, controls->timeline, panel_chosen(panel));
    if (panel->tab == TAB_FINDINGS) controls->pane->open = true, pane_choose_tab(controls->pane, PANE_CAUSE);
    if (panel->tab == TAB_KINDS) pane_choose_tab(controls->pane, PANE_HITS);
}

static void hide_row(struct controls *controls, struct request request) {
    (void)request;
    struct panel *panel = controls->panel;
    struct document *document = controls->document;
    panel->cursor = max_int(panel->cursor, 0);
    if (panel_chosen(panel) == NO_ID || !TABS[panel->tab].hidden_flags) return;
    flag_toggle(TABS[panel->tab].hidden_flags(&document->hiding), panel_chosen(panel));
    document->selection.type = SELECTED_NOTHING;
    document->hiding.revision++;
    error_set(&controls->notice, "Hidden rows are listed last; Shift+H shows all again");
}

static void click_row(struct controls *controls, struct request request) {
    controls->panel->cursor = (int)request.target;
    open_row(controls, request);
}

static void click_swatch(struct controls *controls, struct request request) {
    controls->panel->cursor = (int)request.target;
    hide_row(controls, request);
}

static void unhide(struct controls *controls, struct request request) {
    (void)request;
    struct hiding *hiding = &controls->document->hiding;
    hiding->kinds.count = hiding->lanes.count = 0;
    hiding->lane_pattern = hiding->kind_pattern = NULL;
    hiding->revision++;
}

static void click_heading(struct controls *controls, struct request request) {
    struct panel *panel = controls->panel;
    enum panel_column column = (enum panel_column)request.target;
    for (enum lane_order order = 0; TABS[panel->tab].orders_lanes && order < LANE_ORDERS; order++)
        if (ORDERS[order].column == column) order_lanes(controls, order);
    panel_set_order(panel, panel->tab, column);
}

static void next_order(struct controls *controls, struct request request) {
    request.target = (uint32_t)controls->panel->order[controls->panel->tab];
    do
        request.target = (request.target + 1) % PANEL_COLUMNS;
    while (!panel_heading(controls->panel, (enum panel_column)request.target));
    click_heading(controls, request);
}

static void click_longest(struct controls *controls, struct request request) {
    struct document *document = controls->document;
    const struct answer *answer = document_answer(document, TOPIC_HISTOGRAM);
    if (!answer || !answer->histogram.longest_count) return;
    select_item(controls->timeline, &document->selection,
                answer->histogram.longest[request.target % answer->histogram.longest_count]);
    document->highlight.next_longest = request.target + 1;
}

static void next_longest(struct controls *controls, struct request request) {
    request.target = controls->document->highlight.next_longest;
    click_longest(controls, request);
}

/* An action without a row is the window's to do. */
static const struct handler {
    void (*perform)(struct controls *controls, struct request request);
    enum {
        NEEDS_NOTHING,
        NEEDS_TRACE,
        NEEDS_PANEL
    } needs; /* the panel needs a trace too, and is opened for it */
    int direction;
    bool scrolls_sheet;
    enum { KEEPS_CHOICE, CHOOSES, MOVES_PICTURE } effect; /* on a selection that follows the pointer */
} HANDLERS[ACTION_COUNT] = {
    [ACTION_PAN_LEFT] = {pan, NEEDS_TRACE, .direction = -1, .effect = MOVES_PICTURE},
    [ACTION_PAN_RIGHT] = {pan, NEEDS_TRACE, .direction = 1, .effect = MOVES_PICTURE},
    [ACTION_ZOOM_IN] = {zoom, NEEDS_TRACE, .direction = -1, .effect = MOVES_PICTURE},
    [ACTION_ZOOM_OUT] = {zoom, NEEDS_TRACE, .direction = 1, .effect = MOVES_PICTURE},
    [ACTION_FIT] = {fit, NEEDS_TRACE, .effect = MOVES_PICTURE},
    [ACTION_FIT_SELECTION] = {fit_selection, NEEDS_TRACE, .effect = CHOOSES},
    [ACTION_BACK] = {travel, NEEDS_TRACE, .direction = -1, .effect = MOVES_PICTURE},
    [ACTION_FORWARD] = {travel, NEEDS_TRACE, .direction = 1, .effect = MOVES_PICTURE},
    [ACTION_SCROLL_UP] = {scroll, NEEDS_TRACE, .direction = -1, .scrolls_sheet = true, .effect = MOVES_PICTURE},
    [ACTION_SCROLL_DOWN] = {scroll, NEEDS_TRACE, .direction = 1, .scrolls_sheet = true,
                            .effect = MOVES_PICTURE},
    [ACTION_PAGE_UP] = {page, NEEDS_TRACE, .direction = -1, .scrolls_sheet = true, .effect = MOVES_PICTURE},
    [ACTION_PAGE_DOWN] = {page, NEEDS_TRACE, .direction = 1, .scrolls_sheet = true, .effect = MOVES_PICTURE},
    [ACTION_TALLER] = {scale_rows, NEEDS_TRACE, .direction = 1, .effect = MOVES_PICTURE},
    [ACTION_FLATTER] = {scale_rows, NEEDS_TRACE, .direction = -1, .effect = MOVES_PICTURE},
    [ACTION_PREVIOUS] = {step_along, NEEDS_TRACE, .direction = -1, .effect = CHOOSES},
    [ACTION_NEXT] = {step_along, NEEDS_TRACE, .direction = 1, .effect = CHOOSES},
    [ACTION_ABOVE] = {step_across, NEEDS_TRACE, .direction = -1, .effect = CHOOSES},
    [ACTION_BELOW] = {step_across, NEEDS_TRACE, .direction = 1, .effect = CHOOSES},
    [ACTION_FOLLOW] = {follow, NEEDS_TRACE, .effect = CHOOSES},
    [ACTION_SELECT_RANGE] = {select_range, NEEDS_TRACE},
    [ACTION_MOTION] = {toggle_motion, NEEDS_NOTHING, .effect = MOVES_PICTURE},
    [ACTION_SEARCH] = {start_search, NEEDS_NOTHING},
    [ACTION_NEXT_HIT] = {go_to_hit, NEEDS_TRACE, .direction = 1, .effect = CHOOSES},
    [ACTION_PREVIOUS_HIT] = {go_to_hit, NEEDS_TRACE, .direction = -1, .effect = CHOOSES},
    [ACTION_CLEAR] = {clear, NEEDS_TRACE, .effect = CHOOSES},
    [ACTION_COLLAPSE] = {lanes_collapse, NEEDS_TRACE},
    [ACTION_FOLD] = {lanes_fold, NEEDS_TRACE},
    [ACTION_SORT_LANES] = {sort_lanes, NEEDS_TRACE},
    [ACTION_HEAT] = {toggle_heat, NEEDS_TRACE},
    [ACTION_ARROWS] = {toggle_arrows, NEEDS_TRACE},
    [ACTION_PATH] = {toggle_path, NEEDS_TRACE},
    [ACTION_OTHER_RUN] = {switch_run, NEEDS_TRACE, .effect = CHOOSES},
    [ACTION_LINE_UP] = {line_up, NEEDS_TRACE, .direction = 1, .effect = CHOOSES},
    [ACTION_UNLINE] = {line_up, NEEDS_TRACE, .direction = -1},
    [ACTION_THEME] = {toggle_theme, NEEDS_NOTHING},
    [ACTION_HELP] = {open_help, NEEDS_NOTHING},
    [ACTION_WARNINGS] = {open_warnings, NEEDS_NOTHING},
    [ACTION_PANEL] = {toggle_panel, NEEDS_NOTHING},
    [ACTION_NEXT_TAB] = {next_tab, NEEDS_PANEL},
    [ACTION_ROW_DOWN] = {move_cursor, NEEDS_PANEL, .direction = 1},
    [ACTION_ROW_UP] = {move_cursor, NEEDS_PANEL, .direction = -1},
    [ACTION_OPEN_ROW] = {open_row, NEEDS_PANEL, .effect = CHOOSES},
    [ACTION_HIDE_ROW] = {hide_row, NEEDS_PANEL},
    [ACTION_UNHIDE] = {unhide, NEEDS_PANEL},
    [ACTION_NEXT_ORDER] = {next_order, NEEDS_PANEL},
    [ACTION_LONGEST] = {next_longest, NEEDS_PANEL, .effect = CHOOSES},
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
    [ACTION_NOTE] = {start_note, NEEDS_TRACE},
    [ACTION_SHOW_FIX] = {simulate_fix, NEEDS_TRACE},
    [ACTION_SPEED_UP] = {simulate_speed_up, NEEDS_TRACE},
    [ACTION_MORE_CORES] = {simulate_cores, NEEDS_TRACE, .direction = 1},
    [ACTION_FEWER_CORES] = {simulate_cores, NEEDS_TRACE, .direction = -1},
    [ACTION_END_SIMULATION] = {simulate_nothing, NEEDS_TRACE},
    [ACTION_TAB] = {click_tab, NEEDS_PANEL},
    [ACTION_ORDER] = {click_heading, NEEDS_PANEL},
    [ACTION_CLICK_ROW] = {click_row, NEEDS_PANEL, .effect = CHOOSES},
    [ACTION_CLICK_SWATCH] = {click_swatch, NEEDS_PANEL},
    [ACTION_CLICK_LONGEST] = {click_longest, NEEDS_PANEL, .effect = CHOOSES},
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
    const struct trace *trace = controls->document->shown;
    if ((action == ACTION_PREVIOUS_STEP || action == ACTION_NEXT_STEP) && trace && !trace->steps.count) {
        go_to_step(controls, action == ACTION_NEXT_STEP ? 1 : -1);
        return ACTION_NONE;
    }
    if (!handler->perform) return action;
    if (handler->needs != NEEDS_NOTHING && !controls->document->shown) return ACTION_NONE;
    if (handler->needs == NEEDS_PANEL) {
        controls->panel->hidden = false;
        panel_list(controls->panel);
    }
    handler->perform(controls, request);
    return ACTION_NONE;
}

enum action controls_perform_on_sheet(struct controls *controls, enum action action) {
    if (HANDLERS[action].scrolls_sheet)
        controls->sheet->first += HANDLERS[action].direction;
    else
        controls->sheet->type = SHEET_NONE;
    return action == ACTION_QUIT ? action : ACTION_NONE;
}

void controls_resume(struct controls *controls) {
    if (controls->awaits_steps) go_to_step(controls, controls->awaits_steps);
    if (controls->awaits_links && document_diagnosis(controls->document))
        follow(controls, (struct request){.repeated = true});
    if (controls->awaits_hits && document_matches(controls->document))
        go_to_hit(controls, (struct request){.direction = 1});
}
