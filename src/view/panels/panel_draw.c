#include "view/panels/panel_draw.h"

#include "view/panels/histogram.h"

enum { COLUMN_PX = 66, SIGN_PX = 12, LEAST_NAME_PX = 140 };

static void draw_tabs(const struct panel *panel, const struct canvas *canvas, struct box bar) {
    struct draw_list *list = canvas->list;
    int spare = bar.width, count = 0;
    enum font font = tab_applies(TAB_DIFFERENCES, panel->document) +
                                 tab_applies(TAB_MESSAGES, panel->document) +
                                 tab_applies(TAB_NOTES, panel->document) >
                             1
                         ? FONT_SMALL
                         : FONT_BODY;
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

/* As many columns as leave room for the name. A total is left out where nothing nests, since it is the self
 * time. */
static void place_columns(const struct panel *panel, const struct draw_list *list, struct box *row,
                          struct box columns[PANEL_COLUMNS]) {
    bool shown[PANEL_COLUMNS] = {false};
    int room = row->width;
    for (enum panel_column column = BY_FIRST_VALUE; column < PANEL_COLUMNS; column++) {
        bool repeats = panel->tab == TAB_KINDS && column == BY_SECOND_VALUE && !panel->layout.nests;
        shown[column] = panel_heading(panel, column) && !repeats &&
                        (column == BY_FIRST_VALUE || room - PX(COLUMN_PX) >= PX(LEAST_NAME_PX));
        room -= shown[column] ? PX(COLUMN_PX) : 0;
    }
    for (enum panel_column column = BY_THIRD_VALUE; column > BY_NAME_COLUMN; column--)
        columns[column] = box_cut_right(
            row, shown[column] ? PX(COLUMN_PX + (panel->tab == TAB_DIFFERENCES ? SIGN_PX : 0)) : 0);
    columns[BY_NAME_COLUMN] = *row;
}

static void draw_headings(const struct panel *panel, const struct canvas *canvas, struct box row) {
    struct draw_list *list = canvas->list;
    struct box columns[PANEL_COLUMNS];
    place_columns(panel, list, &row, columns);
    for (enum panel_column column = BY_NAME_COLUMN; column < PANEL_COLUMNS; column++) {
        if (!columns[column].width) continue;
        bool lit = canvas_hotspot(canvas, columns[column], ACTION_ORDER, (uint32_t)column) ||
                   column == panel->order[panel->tab],
             ranged = column == BY_NAME_COLUMN && span_exists(panel->document->range);
        draw_text(list, columns[column], FONT_SMALL, column == BY_NAME_COLUMN ? ALIGN_LEFT : ALIGN_RIGHT,
                  lit ? canvas->theme->text : canvas->theme->dim,
                  ranged ? "in the range" : panel_heading(panel, column));
    }
}

static struct label figure_of(const struct panel *panel, const struct panel_row *row, int index) {
    int64_t value = row->values[index];
    if (row->is_change) return format_change(value);
    if (!index && row->summary && value < 0) value = row->values[1];
    if (index < TABS[panel->tab].durations) return document_amount(panel->document, value);
    return value < 1000000 ? format_count(value) : format_amount((double)value);
}

static void draw_row(const struct panel *panel, const struct canvas *canvas, struct box box,
                     const struct panel_row *row, uint32_t index, double share, bool stale) {
    struct draw_list *list = canvas->list;
    const struct theme *theme = canvas->theme;
    struct box columns[PANEL_COLUMNS], line = box;
    place_columns(panel, list, &box, columns);
    struct box swatch_area = box_cut_left(&box, PX(18)),
               swatch = {swatch_area.x, box_middle(box) - PX(5), PX(10), PX(10)};
    if (TABS[panel->tab].hidden_flags) canvas_hotspot(canvas, swatch_area, ACTION_CLICK_SWATCH, index);
    uint32_t colour = row->critical ? theme->critical : theme->neutral;
    if (row->kind)
        colour = document_tint(row->of_other ? panel->document->other : panel->document, theme, row->kind - 1);
    if (row->hidden || row->summary)
        draw_frame(list, swatch, row->hidden ? 1 : PX(2), row->hidden ? theme->faint : colour);
    else
        draw_rect(list, swatch, colour);
    if (!row->summary && !row->hidden)
        draw_rect(list,
                  (struct box){box.x, box_bottom(box) - PX(3), (int)(share * (line.width - swatch_area.width)),
                               PX(2)},
                  colour);
    for (int i = 0; i < PANEL_COLUMNS - BY_FIRST_VALUE && !row->hidden; i++)
        if (columns[BY_FIRST_VALUE + i].width)
            draw_text(list, columns[BY_FIRST_VALUE + i], FONT_SMALL, ALIGN_RIGHT,
                      stale ? theme->faint
                      : i   ? theme->dim
                            : theme->text,
                      figure_of(panel, row, i).text);
    draw_name(list, box, FONT_SMALL, row->hidden ? theme->faint : theme->text, panel_row_name(row));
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
        if (*row->subtitle)
            draw_text(list, placed->subtitle, FONT_SMALL, ALIGN_LEFT, theme->dim, row->subtitle);
        if (!row->paragraph) continue;
        bool in_view = row->span.end_ns > seen.start_ns && row->span.start_ns < seen.end_ns;
        draw_paragraph(list, placed->paragraph, FONT_SMALL,
                       in_view ? colour_mix(theme->dim, theme->text, 0.5F) : theme->dim, row->paragraph);
    }
    if (index < (int)panel->ids.count)
        draw_text(list, layout->more, FONT_SMALL, ALIGN_LEFT, theme->faint,
                  label_printf("and %s more", format_count((int)panel->ids.count - index).text).text);
}

void panel_draw(const struct panel *panel, const struct canvas *canvas, struct span seen) {
    struct draw_list *list = canvas->list;
    const struct panel_layout *layout = &panel->layout;
    if (!layout->area.width) return;
    draw_rect(list, layout->area, canvas->theme->panel);
    draw_tabs(panel, canvas, layout->tabs);
    if (!panel->document->shown) return;
    draw_paragraph(list, layout->summary, FONT_SMALL, canvas->theme->text, layout->summary_text);
    if (!panel_answer(panel)) return;
    if (panel->ids.count) draw_headings(panel, canvas, layout->headings);
    if (panel_has_histogram(panel)) histogram_draw(panel->document, canvas, layout->histogram);
    draw_rows(panel, canvas, seen);
}
