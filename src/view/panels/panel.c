#include "view/panels/panel.h"

#include "base/text.h"

enum { ROW_PX = 27, PARAGRAPH_PX = 136, MEASURED_ROWS = 4096 };

void panel_init(struct panel *panel, const struct document *document) {
    *panel = (struct panel){.document = document, .tab = TAB_KINDS, .cursor = -1};
    for (size_t tab = 0; tab < TAB_COUNT; tab++)
        panel->order[tab] = TABS[tab].first_order;
}

void panel_free(struct panel *panel) {
    vec_free(&panel->ids);
    vec_free(&panel->layout.rows);
}

void panel_reset(struct panel *panel) {
    panel->ids.count = 0;
    panel->cursor = -1;
}

void panel_choose_tab(struct panel *panel, enum tab_id tab) {
    panel->tab = tab;
    panel->cursor = -1;
    panel->first = 0;
    panel->listed = false;
}

void panel_set_order(struct panel *panel, enum tab_id tab, enum panel_column order) {
    panel->order[tab] = order;
    panel->listed = false;
}

void panel_move_cursor(struct panel *panel, int by) {
    int visible = max_int((int)panel->layout.rows.count, 1);
    panel->cursor = min_int(max_int(panel->cursor + by, 0), (int)panel->ids.count - 1);
    panel->first = clamp_int(panel->first, panel->cursor - visible + 1, panel->cursor);
}

uint32_t panel_chosen(const struct panel *panel) {
    return panel->cursor >= 0 && (size_t)panel->cursor < panel->ids.count ? panel->ids.at[panel->cursor]
                                                                          : NO_ID;
}

static struct panel_row describe(const struct panel *panel, uint32_t id) {
    return TABS[panel->tab].describe(panel->document, panel_answer(panel), id);
}

static int compare_rows(const void *a, const void *b, void *context) {
    const struct panel *panel = context;
    struct panel_row first = describe(panel, *(const uint32_t *)a),
                     second = describe(panel, *(const uint32_t *)b);
    enum panel_column column = panel->order[panel->tab];
    int order = first.hidden != second.hidden ? first.hidden - second.hidden : first.summary - second.summary;
    if (!order && TABS[panel->tab].needs_messages) order = second.critical - first.critical;
    if (!order && column != BY_NAME_COLUMN)
        order = compare64(second.values[column - BY_FIRST_VALUE], first.values[column - BY_FIRST_VALUE]);
    return order ? order : text_compare_natural(panel_row_name(&first), panel_row_name(&second));
}

void panel_list(struct panel *panel) {
    const struct document *document = panel->document;
    const struct tab *tab = &TABS[panel->tab];
    if (panel->listed && panel->revision == document_questions(document, tab->topic)->revision) return;
    const struct answer *answer = document->shown ? panel_answer(panel) : NULL;
    uint32_t chosen = panel_chosen(panel);
    panel->listed = true;
    panel->revision = document_questions(document, tab->topic)->revision;
    panel_reset(panel);
    if (!answer || !tab->list(document, answer, &panel->ids) || !panel->ids.count) return;
    enum panel_column order = panel->order[panel->tab];
    if (order != UNSORTED && !tab->comes_sorted && !(order == BY_FIRST_VALUE && tab->comes_ranked))
        vec_sort_with(&panel->ids, compare_rows, panel);
    for (size_t i = 0; i < panel->ids.count; i++)
        if (panel->ids.at[i] == chosen) panel->cursor = (int)i;
}

static void measure_values(struct panel *panel) {
    struct panel_layout *layout = &panel->layout;
    layout->largest = 1;
    layout->nests = false;
    for (size_t i = 0; i < min_size(panel->ids.count, MEASURED_ROWS); i++) {
        struct panel_row row = describe(panel, panel->ids.at[i]);
        if (row.summary || row.hidden) continue;
        layout->largest = max64(layout->largest, llabs(row.values[0]));
        layout->nests |= row.values[0] != row.values[1];
    }
}

static void place_rows(struct panel *panel, const struct draw_list *list, int row_px) {
    struct panel_layout *layout = &panel->layout;
    struct box area = layout->table;
    int count = (int)panel->ids.count,
        last_page = TABS[panel->tab].has_paragraphs ? 1 : area.height / row_px - 1;
    panel->first = clamp_int(panel->first, 0, max_int(count - last_page, 0));
    measure_values(panel);
    layout->rows.count = 0;
    for (int index = panel->first; index < count; index++) {
        struct placed_row placed = {
            .row = describe(panel, panel->ids.at[index]),
            .paragraph = {area.x + PX(18), area.y + row_px + PX(3), area.width - PX(18), PX(PARAGRAPH_PX)}};
        int height = row_px + (*placed.row.subtitle ? PX(SUBTITLE_PX + 6) : 0);
        placed.subtitle = placed.paragraph;
        placed.subtitle.height = PX(SUBTITLE_PX);
        placed.paragraph.y += PX(SUBTITLE_PX + 2);
        if (panel->brief || index != max_int(panel->cursor, 0)) placed.row.paragraph = NULL;
        if (placed.row.paragraph)
            height += draw_paragraph_height(list, placed.paragraph, FONT_SMALL, placed.row.paragraph) + PX(6);
        if (height + (index + 1 < count ? PX(18) : 0) > area.height) break;
        struct box box = box_cut_top(&area, height);
        placed.whole = box_inset(box, -PX(8), 0);
        placed.line = box_cut_top(&box, row_px);
        if (!vec_push(&layout->rows, placed)) break;
    }
    layout->more = box_cut_top(&area, PX(20));
}

static void place_summary(struct panel *panel, const struct draw_list *list, struct box *area) {
    struct panel_layout *layout = &panel->layout;
    const struct answer *answer = panel_answer(panel);
    snprintf(layout->summary_text, sizeof layout->summary_text, "%s", answer ? "" : "Working it out…");
    if (TABS[panel->tab].summarise)
        TABS[panel->tab].summarise(panel->document, answer, layout->summary_text, sizeof layout->summary_text);
    if (*layout->summary_text) box_cut_top(area, PX(8));
    layout->summary = *area;
    box_cut_top(area, draw_paragraph_height(list, *area, FONT_SMALL, layout->summary_text));
}

void panel_lay_out(struct panel *panel, struct box area, const struct draw_list *list) {
    struct panel_layout *layout = &panel->layout;
    layout->area = area;
    if (!area.width) return;
    area = box_inset(area, PX(14), PX(4));
    layout->tabs = box_cut_top(&area, PX(34));
    panel_list(panel);
    if (!panel->document->shown) return;
    place_summary(panel, list, &area);
    if (!panel_answer(panel)) return;
    layout->headings = box_cut_top(&area, panel->ids.count ? PX(30) : 0);
    layout->histogram =
        box_cut_bottom(&area, panel_has_histogram(panel) ? min_int(PX(276), area.height * 3 / 5) : 0);
    layout->table = area;
    place_rows(panel, list, PX(ROW_PX));
}
