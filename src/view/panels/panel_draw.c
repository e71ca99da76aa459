#include "view/panels/panel_draw.h"

#include "view/panels/histogram.h"

enum { TOTAL_PX = 74, COUNT_PX = 70 };

static void draw_tabs(const struct panel *panel, const struct canvas *canvas, struct box bar) {
    struct draw_list *list = canvas->list;
    int spare = bar.width, count = 0;
    enum font font =
        panel->document->other && tab_applies(TAB_MESSAGES, panel->document) ? FONT_SMALL : FONT_BODY;
    for (enum tab_id tab = 0; tab < TAB_COUNT; tab++) {
        if (!tab_applies(tab, panel->document)) continue;
        spare -= draw_measure(list, font, TABS[tab].name);
        count++;
    }
    draw_rect(list, (struct box){bar.x, box_bottom(bar) - 1, bar.width, 1}, canvas->theme->rule);
    for (enum tab_id tab = 0; tab < TAB_COUNT; tab++) {
        if (!tab_applies(tab, panel->document)) continue;
        struct box box =
            box_cut_left(&bar, draw_measure(list, font, TABS[tab].name) + spare / max_int(count, 1));
        bool chosen = tab == panel->tab, hovered = canvas_hotspot(canvas, box, ACTION_TAB, tab);
        draw_text(list, box, font, ALIGN_CENTRE, chosen || hovered ? canvas->theme->text : canvas->theme->dim,
                  TABS[tab].name);
        if (chosen) draw_rect(list, box_cut_bottom(&box, PX(2)), canvas->theme->accent);
    }
}

static struct box cut_column(const struct draw_list *list, struct box *row, enum panel_column column) {
    if (column == BY_NAME_COLUMN) return *row;
    if (column == BY_FIRST_VALUE) return box_cut_right(row, PX(TOTAL_PX));
    return box_cut_right(row, row->width < PX(230) ? 0 : PX(COUNT_PX));
}

static void draw_headings(const struct panel *panel, const struct canvas *canvas, struct box row) {
    struct draw_list *list = canvas->list;
    const struct tab *tab = &TABS[panel->tab];
    bool interactive = canvas->purpose != FOR_FIGURE;
    const char *headings[PANEL_COLUMNS] = {span_exists(panel->document->range) && interactive ? "in the range"
                                                                                              : tab->scope,
                                           tab->headings[0], tab->headings[1]};
    if (panel->document->profile && tab->second_heading_of_profile)
        headings[BY_SECOND_VALUE] = tab->second_heading_of_profile;
    for (enum panel_column column = BY_SECOND_VALUE; column >= BY_NAME_COLUMN; column--) {
        if (!headings[column]) continue;
        struct box box = cut_column(list, &row, column);
        bool lit = canvas_hotspot(canvas, box, ACTION_ORDER, (uint32_t)column) ||
                   (interactive && column == panel->order[panel->tab]);
        draw_text(list, box, FONT_SMALL, column == BY_NAME_COLUMN ? ALIGN_LEFT : ALIGN_RIGHT,
                  lit ? canvas->theme->text : canvas->theme->dim, headings[column]);
    }
}

static void draw_row(const struct panel *panel, const struct canvas *canvas, struct box box,
                     const struct panel_row *row, uint32_t index, double share, bool stale) {
    struct draw_list *list = canvas->list;
    const struct theme *theme = canvas->theme;
    struct box swatch_area = box_cut_left(&box, PX(18)),
               swatch = {swatch_area.x, box_middle(box) - PX(5), PX(10), PX(10)};
    if (TABS[panel->tab].hidden_flags) canvas_hotspot(canvas, swatch_area, ACTION_CLICK_SWATCH, index);
    uint32_t colour = row->alerts ? theme->warning : theme->neutral;
    if (row->colour) colour = row->colour;
    if (row->kind) colour = document_tint(panel->document, theme, row->kind - 1);
    if (row->hidden || row->summary)
        draw_frame(list, swatch, row->hidden ? 1 : PX(2), row->hidden ? theme->faint : colour);
    else
        draw_rect(list, swatch, colour);
    if (!row->summary && !row->hidden)
        draw_rect(list, (struct box){box.x, box_bottom(box) - PX(3), (int)(share * box.width), PX(2)}, colour);
    struct label count =
        row->values[1] < 1000000 ? format_count(row->values[1]) : format_amount((double)row->values[1]);
    if (box.width < PX(212) || !TABS[panel->tab].headings[1]) count.text[0] = '\0';
    struct box second = box_cut_right(&box, *count.text ? PX(COUNT_PX) : 0),
               first = box_cut_right(&box, PX(TOTAL_PX));
    if (!row->hidden) {
        draw_text(list, second, FONT_SMALL, ALIGN_RIGHT, stale ? theme->faint : theme->dim, count.text);
        draw_text(
            list, first, FONT_SMALL, ALIGN_RIGHT, stale ? theme->faint : theme->text,
            (row->is_change ? format_change(row->values[0]) : document_amount(panel->document, row->values[0]))
                .text);
    }
    box.width += PX(8);
    draw_text(list, box, FONT_SMALL, ALIGN_LEFT, row->hidden ? theme->faint : theme->text, panel_row_name(row));
}

static void draw_rows(const struct panel *panel, const struct canvas *canvas, struct span seen) {
    struct draw_list *list = canvas->list;
    const struct panel_layout *layout = &panel->layout;
    const struct theme *theme = canvas->theme;
    bool stale = !document_current_answer(panel->document, TABS[panel->tab].topic) && !panel->document->loading;
    int index = panel->first;
    vec_each (placed, &layout->rows) {
        const struct panel_row *row = &placed->row;
        if (canvas_hotspot(canvas, placed->whole, ACTION_CLICK_ROW, (uint32_t)index) || index == panel->cursor)
            draw_rect(list, placed->whole, theme->raised);
        draw_row(panel, canvas, placed->line, row, (uint32_t)index++,
                 (double)clamp64(row->is_change ? llabs(row->values[0]) : row->values[0], 0, layout->largest) /
                     (double)layout->largest,
                 stale);
        if (*row->brief) draw_text(list, placed->brief, FONT_SMALL, ALIGN_LEFT, theme->dim, row->brief);
        if (!row->paragraph) continue;
        bool in_view = row->span.end_ns > seen.start_ns && row->span.start_ns < seen.end_ns;
        draw_paragraph(list, placed->paragraph, FONT_SMALL,
                       in_view ? colour_mix(theme->dim, theme->text, 0.5F) : theme->dim, row->paragraph);
    }
    if (index < (int)panel->ids.count)
        draw_text(list, layout->more, FONT_SMALL, ALIGN_LEFT, theme->faint,
                  label_printf("and %s more", format_count((int)panel->ids.count - index).text).text);
}

static void draw_class_legend(const struct panel *panel, const struct canvas *canvas, struct box area,
                              const struct answer *answer) {
    struct draw_list *list = canvas->list;
    for (enum class each = CLASS_WORK; each < CLASS_COUNT; each++) {
        struct panel_row row = {.name = CLASS_NAMES[each], .colour = colour_of_name(CLASS_NAMES[each])};
        for (uint32_t kind = 0; kind < answer->totals.kinds.count; kind++) {
            if (panel->document->shown->kinds.at[kind].meaning.class != each) continue;
            row.values[0] = sum64(row.values[0], answer->totals.kinds.at[kind].self_ns);
            row.values[1] += answer->totals.kinds.at[kind].by_role[ROLE_THREAD].count;
        }
        draw_row(panel, canvas, box_cut_top(&area, PX(PANEL_LEGEND_ROW_PX)), &row, 0, 0, false);
    }
}

void panel_draw(const struct panel *panel, const struct canvas *canvas, struct span seen) {
    struct draw_list *list = canvas->list;
    const struct panel_layout *layout = &panel->layout;
    if (!layout->area.width) return;
    draw_rect(list, layout->area, canvas->theme->panel);
    if (canvas->purpose != FOR_FIGURE) draw_tabs(panel, canvas, layout->tabs);
    if (!panel->document->shown) return;
    draw_paragraph(list, layout->summary, FONT_SMALL, canvas->theme->text, layout->summary_text);
    if (!panel_answer(panel)) return;
    if (panel->ids.count) draw_headings(panel, canvas, layout->headings);
    if (panel_has_histogram(panel)) histogram_draw(panel->document, canvas, layout->histogram);
    if (panel->by_class)
        draw_class_legend(panel, canvas, layout->table, panel_answer(panel));
    else
        draw_rows(panel, canvas, seen);
}
