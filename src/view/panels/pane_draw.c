#include "view/panels/pane_draw.h"

#include "base/text.h"
#include "view/panels/frame.h"
#include "view/panels/histogram.h"

enum { GAP_PX = 18, LEAST_TEXT_PX = 90 };

static void draw_bar(const struct pane *pane, const struct canvas *canvas, const struct tabulation *table) {
    struct draw_list *list = canvas->list;
    const struct document *document = pane->document;
    const struct cause *cause = pane->subject.tab == PANE_CAUSE ? document_cause(document) : NULL;
    struct box bar = pane->tabs;
    draw_rect(list, (struct box){bar.x, box_bottom(bar) - 1, bar.width, 1}, canvas->theme->rule);
    for (enum pane_tab tab = 0; tab < PANE_TABS; tab++) {
        if (!pane_tab_applies(tab, document)) continue;
        struct box box = box_cut_left(&bar, draw_measure(list, FONT_BODY, PANE_TAB_NAMES[tab]) + PX(24));
        bool chosen = tab == pane->subject.tab,
             hovered = canvas_hotspot(canvas, box, ACTION_CLICK_PANE_TAB, tab);
        draw_text(list, box, FONT_BODY, ALIGN_CENTRE,
                  chosen || hovered ? canvas->theme->text : canvas->theme->dim, PANE_TAB_NAMES[tab]);
        if (chosen) draw_rect(list, box_cut_bottom(&box, PX(2)), canvas->theme->accent);
    }
    button_draw(canvas, &bar, ALIGN_RIGHT, "Close", ACTION_PANE, false);
    button_draw(canvas, &bar, ALIGN_RIGHT, "Copy", ACTION_COPY_PANE, false);
    box_cut_left(&bar, PX(20));
    if (cause && cause->type != CAUSE_START_UP && !document->is_simulated)
        button_draw(canvas, &bar, ALIGN_LEFT, "Show the run after this fix", ACTION_SHOW_FIX, true);
    else if (!document->is_simulated &&
             (pane->subject.tab == PANE_HITS
                  ? document->highlight.search.kind != NO_ID
                  : pane->subject.tab == PANE_SELECTION && document->selection.type == SELECTED_ITEM))
        button_draw(canvas, &bar, ALIGN_LEFT, "Show the run with this kind twice as fast", ACTION_SPEED_UP,
                    true);
    int64_t rows = table ? (int64_t)table->order.count : 0;
    if (rows && pane->subject.tab != PANE_CAUSE)
        draw_text(list, box_inset(bar, PX(12), 0), FONT_SMALL, ALIGN_RIGHT, canvas->theme->dim,
                  label_printf("%s%s row%s", table->full ? "only the first " : "", format_count(rows).text,
                               plural(rows))
                      .text);
}

static void draw_prose(const struct pane *pane, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    struct box box = pane->prose, more = box_cut_bottom(&box, PX(16));
    for (size_t i = (size_t)pane->first_paragraph; i < pane->paragraphs.count; i++) {
        bool remark = (pane->subject.tab == PANE_CAUSE || pane->subject.tab == PANE_QUERY) && i > 1;
        enum font font = !i && pane->subject.tab != PANE_QUERY ? FONT_BOLD : remark ? FONT_SMALL : FONT_BODY;
        struct box endless = {box.x, box.y, box.width, list->height};
        if (i > (size_t)pane->first_paragraph &&
            draw_paragraph_height(list, endless, font, pane->paragraphs.at[i]) > box.height) {
            draw_text(list, more, FONT_SMALL, ALIGN_LEFT, canvas->theme->dim,
                      label_printf("and %zu more; scroll to read on", pane->paragraphs.count - i).text);
            return;
        }
        box_cut_top(&box, draw_paragraph(list, box, font, remark ? canvas->theme->dim : canvas->theme->text,
                                         pane->paragraphs.at[i]) +
                              PX(5));
    }
}

/* A moment has as many digits as the view tells apart; a copy has them all. */
static const char *cell_text(const struct pane *pane, struct value value, struct label *label) {
    int decimals = 6;
    for (int64_t step_ns = 10; decimals > 1 && step_ns <= pane->resolution_ns; step_ns *= 10)
        decimals--;
    return value.type == VALUE_MOMENT ? (*label = format_ms(value.integer, decimals), label->text)
                                      : value_text(value, label);
}

/* Numbers get what those in view need. Texts share the rest by their longest, and columns that find no room are
 * left out. */
static void measure_columns(const struct pane *pane, const struct tabulation *table,
                            const struct draw_list *list, size_t end, int widths[MAX_REPORT_FIELDS]) {
    int64_t spare = pane->rows.width, wished = 0, wishes[MAX_REPORT_FIELDS] = {0};
    for (size_t i = 0; i < table->column_count; i++) {
        const struct tabulation_column *column = &table->columns[i];
        int width = draw_measure(list, FONT_SMALL, column->title) + PX(10);
        for (size_t row = (size_t)pane->first; !column->longest && row < end; row++)
            width = max_int(
                width, draw_measure(list, FONT_SMALL,
                                    cell_text(pane, tabulation_value(table, row, i), &(struct label){""})));
        int whole = column->longest ? max_int(width, draw_measure(list, FONT_SMALL, column->longest)) : width;
        if (column->longest)
            width = min_int(whole, PX(i || pane->histogram.width ? LEAST_TEXT_PX : 3 * LEAST_TEXT_PX));
        widths[i] = width + PX(GAP_PX) <= spare ? width + PX(GAP_PX) : 0;
        spare = widths[i] ? spare - widths[i] : 0;
        wished += wishes[i] = widths[i] ? whole - width : 0;
    }
    for (size_t i = 0; i < table->column_count; i++)
        widths[i] += (int)(wishes[i] * min64(spare, wished) / max64(wished, 1));
}

static void draw_cell(const struct pane *pane, const struct canvas *canvas, struct box box,
                      struct value value) {
    struct draw_list *list = canvas->list;
    struct label label;
    box.width -= PX(GAP_PX);
    if (value.type == VALUE_TEXT && pane->subject.tab != PANE_CAUSE)
        draw_name(list, box, FONT_SMALL, canvas->theme->text, value.text);
    else
        draw_text(list, box, FONT_SMALL, value.type == VALUE_TEXT ? ALIGN_LEFT : ALIGN_RIGHT,
                  value.type == VALUE_NUMBER && pane->subject.tab == PANE_CAUSE ? canvas->theme->dim
                                                                                : canvas->theme->text,
                  cell_text(pane, value, &label));
    if (value.type == VALUE_PERCENT && pane->subject.tab == PANE_CAUSE)
        draw_rect(list,
                  (struct box){box.x, box_middle(box) - PX(3),
                               max_int((int)(value.real * (box.width - PX(54))), 1), PX(6)},
                  canvas->theme->accent);
}

static void draw_table(const struct pane *pane, const struct canvas *canvas, const struct tabulation *table) {
    struct draw_list *list = canvas->list;
    size_t visible = (size_t)(pane->rows.height / PX(PANE_ROW_PX)),
           end = min_size(table->order.count, (size_t)pane->first + visible);
    int widths[MAX_REPORT_FIELDS];
    measure_columns(pane, table, list, end, widths);
    struct box headings = pane->headings, rows = pane->rows;
    for (size_t i = 0; i < table->column_count && widths[i]; i++) {
        struct box box = box_cut_left(&headings, widths[i]);
        bool lit = canvas_hotspot(canvas, box, ACTION_CLICK_PANE_HEADING, (uint32_t)i) ||
                   pane->subject.sorted_by == i + 1;
        box.width -= PX(GAP_PX);
        draw_text(list, box, FONT_SMALL, table->columns[i].longest ? ALIGN_LEFT : ALIGN_RIGHT,
                  lit ? canvas->theme->text : canvas->theme->dim, table->columns[i].title);
    }
    for (size_t row = (size_t)pane->first; row < end; row++) {
        struct box line = box_cut_top(&rows, PX(PANE_ROW_PX)), whole = box_inset(line, -PX(6), 0);
        if (canvas_hotspot(canvas, whole, ACTION_CLICK_PANE_ROW, (uint32_t)row) || (int)row == pane->cursor)
            draw_rect(list, whole, canvas->theme->raised);
        for (size_t i = 0; i < table->column_count && widths[i]; i++)
            draw_cell(pane, canvas, box_cut_left(&line, widths[i]), tabulation_value(table, row, i));
    }
    if (table->order.count <= visible) return;
    int thumb = max_int((int)((size_t)pane->rows.height * visible / table->order.count), PX(14));
    draw_rect(list,
              (struct box){box_right(pane->rows) + PX(7),
                           pane->rows.y + (int)((int64_t)(pane->rows.height - thumb) * pane->first /
                                                (int64_t)(table->order.count - visible)),
                           PX(4), thumb},
              canvas->theme->faint);
}

static void draw_durations(const struct pane *pane, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    const struct answer *answer = document_current_answer(pane->document, TOPIC_OWN_HISTOGRAM);
    const struct item *item = &pane->document->selection.item;
    struct box box = pane->histogram;
    int64_t count = answer ? totals_of_kind(&answer->totals, item->kind).count : 0;
    bool sampled = kind_is_sampled(&pane->document->shown->kinds.at[item->kind]);
    draw_text(list, box_cut_top(&box, PX(PANE_ROW_PX)), FONT_SMALL, ALIGN_LEFT, canvas->theme->dim,
              answer ? label_printf("lengths of its %s %s%s", format_count(count).text,
                                    sampled ? "sampled bar" : "interval", plural(count))
                           .text
                     : "counting its durations…");
    if (answer)
        histogram_draw_bins(pane->document, canvas, box_cut_top(&box, PX(140)), answer, span_ns(item->span));
}

static void draw_query_box(const struct pane *pane, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    struct box box = pane->query_box;
    box.height -= PX(6);
    button_draw(canvas, &box, ALIGN_RIGHT, "Earlier", ACTION_RECALL_QUERY, false);
    button_draw(canvas, &box, ALIGN_RIGHT, "Run", ACTION_RUN_QUERY, true);
    box.width -= PX(8);
    canvas_hotspot(canvas, box, ACTION_QUERY, 0);
    text_box_draw(&pane->query, canvas, text_box_draw_frame(canvas, box, pane->types_query), pane->types_query,
                  "SELECT …");
}

void pane_draw(const struct pane *pane, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    const struct tabulation *table = pane_table(pane);
    struct box area = pane->area;
    if (!area.height) return;
    draw_rect(list, area, canvas->theme->panel);
    draw_rect(list, (struct box){area.x, area.y, area.width, 1}, canvas->theme->rule);
    draw_rect(list, (struct box){area.width / 2 - PX(20), area.y, PX(40), PX(3)}, canvas->theme->faint);
    draw_bar(pane, canvas, table);
    if (pane->query_box.height) draw_query_box(pane, canvas);
    draw_prose(pane, canvas);
    if (pane->histogram.width) draw_durations(pane, canvas);
    if (table && table->order.count) draw_table(pane, canvas, table);
}
