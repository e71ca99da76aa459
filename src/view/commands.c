/* commands.c - what each action does to the view. */
#include <math.h>

#include "view/parts.h"

#define PAN_SHARE 0.1
#define ZOOM_FACTOR 1.5

void view_scale_rows(struct view *view, double factor, int anchor_y) {
    const struct layout *layout = &view->layout;
    if (!(layout->row_px > 0)) return;
    double row_px = fmin(layout->row_px * factor, TALLEST_CELL_PX), anchor_px = anchor_y - layout->chart.y;
    view->scroll_px = (view->scroll_px + anchor_px) * row_px / layout->row_px - anchor_px;
    /* Lanes get no lower than it takes for all to fit, unless they already do. */
    view->row_px = factor < 1 && layout->content_px <= layout->chart.height
                       ? fmax(row_px, fmin(layout->row_px, 2))
                       : row_px;
}

static bool move(struct view *view, enum action action) {
    struct viewport *viewport = &view->viewport;
    struct box chart = view->layout.chart;
    bool new_step = action != view->last_action;
    bool pointed = view->pointer_x >= chart.x && view->pointer_x < box_right(chart);
    double anchor = pointed ? (view->pointer_x + 0.5 - chart.x) / chart.width : 0.5,
           line_px = fmax(view->layout.row_px, 24 * view->scale);
    struct span chosen = span_exists(view->range) ? view->range : selection_span(view);
    switch (action) {
    case ACTION_PAN_LEFT: viewport_pan(viewport, -PAN_SHARE, new_step); break;
    case ACTION_PAN_RIGHT: viewport_pan(viewport, PAN_SHARE, new_step); break;
    case ACTION_ZOOM_IN: viewport_zoom(viewport, 1 / ZOOM_FACTOR, anchor, new_step); break;
    case ACTION_ZOOM_OUT: viewport_zoom(viewport, ZOOM_FACTOR, anchor, new_step); break;
    case ACTION_FIT:
        viewport_fit(viewport);
        view->row_px = view->scroll_px = 0;
        break;
    case ACTION_FIT_SELECTION:
        if (span_exists(chosen)) viewport_frame(viewport, chosen, 0.1);
        break;
    case ACTION_BACK: viewport_travel(viewport, -1); break;
    case ACTION_FORWARD: viewport_travel(viewport, 1); break;
    case ACTION_SCROLL_UP: view->scroll_px -= line_px; break;
    case ACTION_SCROLL_DOWN: view->scroll_px += line_px; break;
    case ACTION_PAGE_UP: view->scroll_px -= chart.height * 0.9; break;
    case ACTION_PAGE_DOWN: view->scroll_px += chart.height * 0.9; break;
    case ACTION_TALLER: view_scale_rows(view, ZOOM_FACTOR, chart.y); break;
    case ACTION_FLATTER: view_scale_rows(view, 1 / ZOOM_FACTOR, chart.y); break;
    default: return false;
    }
    return true;
}

/* Esc takes back one thing at a time. */
static void clear(struct view *view) {
    if (view->selection.type != SELECTED_NOTHING || span_exists(view->finding_span) ||
        span_exists(view->range)) {
        view->selection.type = SELECTED_NOTHING;
        view->finding_span = view->range = NO_TIME;
        return;
    }
    *view->search = '\0';
    view->spotlight = NO_ID;
    view->panel.cursor = -1;
    view_rematch(view);
}

static bool choose(struct view *view, enum action action) {
    switch (action) {
    case ACTION_PREVIOUS: select_neighbour(view, -1); break;
    case ACTION_NEXT: select_neighbour(view, 1); break;
    case ACTION_ABOVE: select_row_beside(view, -1); break;
    case ACTION_BELOW: select_row_beside(view, 1); break;
    case ACTION_FOLLOW: select_other_end(view); break;
    case ACTION_NEXT_HIT: select_hit(view, 1); break;
    case ACTION_PREVIOUS_HIT: select_hit(view, -1); break;
    case ACTION_SELECT_RANGE: view->range = span_clip(view->viewport.span, trace_span(view->trace)); break;
    case ACTION_CLEAR: clear(view); break;
    default: return false;
    }
    return true;
}

/* For the selected lane's group, or else for all: collapses them unless all are collapsed. */
static void collapse(struct view *view) {
    const struct trace *trace = view->trace;
    bool any_open = false;
    if (trace->group_order.count < 2 || view->layout.titled) return;
    vec_each (id, &trace->group_order)
        any_open |= !view_collapsed(view, *id);
    if (view->selection.type == SELECTED_ITEM)
        flag_toggle(&view->flipped_groups, trace->lanes.at[view->selection.item.lane].group);
    else
        vec_each (id, &trace->group_order)
            if (view_collapsed(view, *id) != any_open) flag_toggle(&view->flipped_groups, *id);
}

static void fold(struct view *view) {
    bool any_folded = flag_any(&view->folded_lanes);
    if (view->selection.type == SELECTED_ITEM)
        flag_toggle(&view->folded_lanes, view->selection.item.lane);
    else if (vec_extend(&view->folded_lanes, view->trace->lanes.count))
        vec_each (folded, &view->folded_lanes)
            *folded = !any_folded;
}

static void sort_lanes(struct view *view, enum lane_order order) {
    static const char *const NAMES[LANE_ORDERS] = {"id", "name", "busy time"};
    view->lane_order = order;
    view->panel.column[TAB_LANES] = (int)order - 1;
    view->panel.revision = 0;
    error_set(&view->notice, "Lanes are sorted by %s", NAMES[order]);
}

static bool arrange(struct view *view, enum action action, uint32_t argument) {
    switch (action) {
    case ACTION_COLLAPSE: collapse(view); break;
    case ACTION_FOLD: fold(view); break;
    case ACTION_CLICK_GROUP: flag_toggle(&view->flipped_groups, argument); break;
    case ACTION_CLICK_LANE: flag_toggle(&view->folded_lanes, argument); break;
    case ACTION_SORT_LANES: sort_lanes(view, (view->lane_order + 1) % LANE_ORDERS); break;
    case ACTION_ARROWS: view->arrows_off = !view->arrows_off; break;
    case ACTION_HEAT:
        if (view->trace->annex->profile)
            error_set(&view->notice, "A profile has no timeline to divide into buckets");
        else
            view->heat = !view->heat;
        break;
    default: return false;
    }
    return true;
}

static void open_row(struct view *view, uint32_t id) {
    switch (view->panel.tab) {
    case TAB_KINDS:
        view->spotlight = view->spotlight == id ? NO_ID : id;
        view->panel.longest = 0;
        *view->search = '\0';
        view_rematch(view);
        break;
    case TAB_LANES: {
        struct item item;
        struct cursor cursor;
        const struct lane *lane = &view->trace->lanes.at[id];
        struct span seen = view->viewport.span;
        if (lane->hidden) break;
        reveal_lane(view, id);
        if (!lane->rows.count || !row_pick(lane->rows.at[0], seen.start_ns + span_ns(seen) / 2 - lane->shift_ns,
                                           span_ns(seen) / 2, &cursor))
            break;
        item = trace_item(view->trace, id, 0, &cursor);
        view->selection = (struct selection){SELECTED_ITEM, .item = item};
        break;
    }
    case TAB_FINDINGS:
        view_show_finding(view, &survey_answer(&view->survey, TOPIC_FINDINGS)->findings.list.at[id]);
        break;
    default: select_message(view, id);
    }
}

static void hide_row(struct view *view, uint32_t id) {
    if (view->panel.tab > TAB_LANES) return;
    flag_toggle(view->panel.tab == TAB_KINDS ? &view->hidden_kinds : &view->hidden_lanes, id);
    view->selection.type = SELECTED_NOTHING;
    view->hiding++;
    error_set(&view->notice, "Hidden rows are listed last; Shift+H shows all again");
}

static void go_to_longest(struct view *view, uint32_t index) {
    const struct answer *answer = survey_answer(&view->survey, TOPIC_HISTOGRAM);
    if (!answer || !answer->histogram.longest_count) return;
    select_item(view, answer->histogram.longest[index % answer->histogram.longest_count]);
    view->panel.longest = index + 1;
}

static void set_order(struct view *view, int column) {
    if (view->panel.tab == TAB_LANES && column < 2) sort_lanes(view, (enum lane_order)(column + 1));
    view->panel.column[view->panel.tab] = column;
    view->panel.revision = 0;
}

static void use_panel(struct view *view, enum action action, uint32_t argument) {
    struct panel *panel = &view->panel;
    panel->hidden = false;
    panel_refresh(view);
    int last = (int)panel->rows.count - 1;
    if (action == ACTION_CLICK_ROW || action == ACTION_CLICK_SWATCH) panel->cursor = (int)argument;
    if (action == ACTION_OPEN_ROW || action == ACTION_HIDE_ROW) panel->cursor = max_int(panel->cursor, 0);
    uint32_t id = panel->cursor >= 0 && panel->cursor <= last ? panel->rows.at[panel->cursor] : NO_ID;
    switch (action) {
    case ACTION_NEXT_TAB:
    case ACTION_TAB:
        panel->tab = action == ACTION_TAB ? (enum tab)argument : (panel->tab + 1) % TAB_COUNT;
        panel->cursor = -1;
        panel->first = 0;
        panel->revision = 0;
        break;
    case ACTION_ROW_DOWN:
    case ACTION_ROW_UP:
        panel->cursor = min_int(max_int(panel->cursor + (action == ACTION_ROW_DOWN ? 1 : -1), 0), last);
        panel->first = clamp_int(panel->first, panel->cursor - panel->visible + 1, panel->cursor);
        break;
    case ACTION_OPEN_ROW:
    case ACTION_CLICK_ROW:
        if (id != NO_ID) open_row(view, id);
        break;
    case ACTION_HIDE_ROW:
    case ACTION_CLICK_SWATCH:
        if (id != NO_ID) hide_row(view, id);
        break;
    case ACTION_UNHIDE:
        view->hidden_kinds.count = view->hidden_lanes.count = 0;
        view->hiding++;
        break;
    case ACTION_NEXT_ORDER: set_order(view, (panel->column[panel->tab] + 1) % PANEL_COLUMNS); break;
    case ACTION_ORDER: set_order(view, (int)argument); break;
    case ACTION_LONGEST: go_to_longest(view, panel->longest); break;
    case ACTION_CLICK_LONGEST: go_to_longest(view, argument); break;
    default: break;
    }
}

enum action view_perform(struct view *view, enum action action, uint32_t argument) {
    switch (action) {
    case ACTION_NONE: return action;
    case ACTION_THEME: view->theme = view->theme == &DARK_THEME ? &LIGHT_THEME : &DARK_THEME; break;
    case ACTION_PANEL: view->panel.hidden = !view->panel.hidden; break;
    case ACTION_SEARCH: view->typing = true; break;
    case ACTION_HELP:
    case ACTION_WARNINGS:
        view->sheet = action == ACTION_HELP ? SHEET_HELP : SHEET_WARNINGS;
        view->sheet_first = 0;
        break;
    case ACTION_MOTION:
        view->motion = !view->motion;
        error_set(&view->notice, "The readout follows %s", view->motion ? "the pointer" : "clicks");
        break;
    default:
        if (action < ACTION_PRINT_READOUT && view->trace && !move(view, action) && !choose(view, action) &&
            !arrange(view, action, argument))
            use_panel(view, action, argument);
    }
    view->last_action = action;
    return action >= ACTION_PRINT_READOUT ? action : ACTION_NONE;
}
