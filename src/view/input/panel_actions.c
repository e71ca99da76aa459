#include "view/input/panel_actions.h"

#include "view/timeline/navigate.h"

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

void panel_sort_lanes(struct controls *controls, struct request request) {
    (void)request;
    order_lanes(controls, (controls->timeline->lane_order + 1) % LANE_ORDERS);
}

void panel_click_tab(struct controls *controls, struct request request) {
    panel_choose_tab(controls->panel, (enum tab_id)request.target);
}

void panel_next_tab(struct controls *controls, struct request request) {
    (void)request;
    enum tab_id tab = controls->panel->tab;
    do
        tab = (tab + 1) % TAB_COUNT;
    while (!tab_applies(tab, controls->document));
    panel_choose_tab(controls->panel, tab);
}

void panel_step(struct controls *controls, struct request request) {
    panel_move_cursor(controls->panel, request.direction);
}

void panel_open_row(struct controls *controls, struct request request) {
    (void)request;
    struct panel *panel = controls->panel;
    panel->cursor = max_int(panel->cursor, 0);
    if (panel_chosen(panel) == NO_ID) return;
    TABS[panel->tab].open(controls->document, controls->timeline, panel_chosen(panel));
    if (panel->tab == TAB_FINDINGS) controls->pane->open = true, pane_choose_tab(controls->pane, PANE_CAUSE);
    if (panel->tab == TAB_KINDS) pane_choose_tab(controls->pane, PANE_HITS);
}

void panel_hide_row(struct controls *controls, struct request request) {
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

void panel_click_row(struct controls *controls, struct request request) {
    controls->panel->cursor = (int)request.target;
    panel_open_row(controls, request);
}

void panel_click_swatch(struct controls *controls, struct request request) {
    controls->panel->cursor = (int)request.target;
    panel_hide_row(controls, request);
}

void panel_unhide(struct controls *controls, struct request request) {
    (void)request;
    struct hiding *hiding = &controls->document->hiding;
    hiding->kinds.count = hiding->lanes.count = 0;
    hiding->lane_pattern = hiding->kind_pattern = NULL;
    hiding->revision++;
}

void panel_click_heading(struct controls *controls, struct request request) {
    struct panel *panel = controls->panel;
    enum panel_column column = (enum panel_column)request.target;
    for (enum lane_order order = 0; TABS[panel->tab].orders_lanes && order < LANE_ORDERS; order++)
        if (ORDERS[order].column == column) order_lanes(controls, order);
    panel_set_order(panel, panel->tab, column);
}

void panel_next_order(struct controls *controls, struct request request) {
    request.target = (uint32_t)controls->panel->order[controls->panel->tab];
    do
        request.target = (request.target + 1) % PANEL_COLUMNS;
    while (!panel_heading(controls->panel, (enum panel_column)request.target));
    panel_click_heading(controls, request);
}

void panel_click_longest(struct controls *controls, struct request request) {
    struct document *document = controls->document;
    const struct answer *answer = document_answer(document, TOPIC_HISTOGRAM);
    if (!answer || !answer->histogram.longest_count) return;
    select_item(controls->timeline, &document->selection,
                answer->histogram.longest[request.target % answer->histogram.longest_count]);
    document->highlight.next_longest = request.target + 1;
}

void panel_next_longest(struct controls *controls, struct request request) {
    request.target = controls->document->highlight.next_longest;
    panel_click_longest(controls, request);
}

void panel_resize(struct controls *controls, struct request request) {
    int width = (int)((float)controls->panel->layout.area.width / controls->timeline->layout.scale);
    controls->panel->width = max_int(width + request.direction * 40, LEAST_PANEL_PX);
}
