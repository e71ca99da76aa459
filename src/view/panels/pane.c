#include "view/panels/pane.h"

#include "analysis/causes/assumptions.h"
#include "analysis/causes/wording.h"
#include "base/text.h"
#include "model/slots.h"
#include "query/query.h"
#include "report/reports.h"

const char *const PANE_TAB_NAMES[PANE_TABS] = {"Cause",   "Selection",        "Hits", "Path",
                                               "Devices", "Messages by rank", "Query"};

void pane_free(struct pane *pane) {
    vec_free(&pane->paragraphs);
    dict_free(&pane->texts);
    dict_free(&pane->query_texts);
    vec_free(&pane->queries);
}

bool pane_tab_applies(enum pane_tab tab, const struct document *document) {
    return tab == PANE_DEVICES ? trace_has_devices(document->shown)
                               : tab != PANE_PAIRS || message_count(document->shown);
}

void pane_choose_tab(struct pane *pane, enum pane_tab tab) {
    if (tab == pane->subject.tab) return;
    pane->subject = (struct pane_subject){tab};
    pane->first_paragraph = 0;
}

void pane_move_cursor(struct pane *pane, int by, float scale) {
    const struct tabulation *table = pane_table(pane);
    if (!table || !table->order.count) return;
    pane->cursor = clamp_int(pane->cursor + by, 0, (int)table->order.count - 1);
    int visible = max_int(pane->rows.height / (int)(PANE_ROW_PX * scale + 0.5F), 1);
    pane->first = clamp_int(pane->first, pane->cursor - visible + 1, pane->cursor);
}

static void add(struct pane *pane, const char *text) {
    if (*text && (text = dict_keep(&pane->texts, text))) (void)vec_push(&pane->paragraphs, text);
}

/* All that `explain` says of it. */
static void tell_cause(struct pane *pane, const struct tabulation *table) {
    const struct diagnosis *diagnosis = document_diagnosis(pane->document);
    const struct cause *cause = document_cause(pane->document);
    char text[CAUSE_TEXT_BYTES] = "";
    if (cause) cause_heading(cause, diagnosis, text, sizeof text);
    add(pane, cause ? text : diagnosis ? "No cause was found" : "Looking for causes…");
    if (!diagnosis) return;
    if (cause) add(pane, cause->text);
    if (table)
        vec_each (paragraph, &table->paragraphs)
            add(pane, *paragraph);
    graph_warning(diagnosis->trace, &diagnosis->census, text, sizeof text);
    add(pane, text);
    *text = '\0';
    diagnosis_tell_doubt(diagnosis, text, sizeof text);
    add(pane, text);
    const struct assumptions *assumptions = &document_explanation(pane->document)->assumptions;
    for (size_t i = 0; i < assumptions->count; i++)
        add(pane, assumptions->texts[i]);
}

static void tell_tables(struct pane *pane) {
    const struct sql_table *table;
    add(pane, "Ask in SQL, such as: SELECT * FROM intervals ORDER BY duration_ns DESC LIMIT 100");
    add(pane,
        "Rows with a lane and a time are marked on the timeline. Up recalls earlier queries, and Esc stops one.");
    for (size_t i = 0; (table = query_table(&(struct query_input){pane->document->shown}, i)); i++) {
        char text[400] = "";
        sql_table_tell(table, text, sizeof text);
        add(pane, text);
    }
}

static void tell_progress(struct pane *pane) {
    const struct questions *questions = &pane->document->questions;
    enum topic topic = pane_topic(pane);
    int64_t rows = (int64_t)questions_progress(questions, topic);
    if (questions_current(questions, topic) && questions->topics[topic].ready.question.trace)
        add(pane, "Memory ran out");
    else
        add(pane, rows ? label_printf("Working it out… %s rows so far", format_count(rows).text).text
                       : "Working it out…");
}

static void tell(struct pane *pane, const struct tabulation *table) {
    const struct document *document = pane->document;
    pane->paragraphs.count = 0;
    dict_free(&pane->texts);
    if (document->loading)
        add(pane, "Details follow when the load has ended");
    else if (pane->subject.tab == PANE_CAUSE)
        tell_cause(pane, table);
    else if (pane->subject.tab == PANE_HITS && !document_highlights(document))
        add(pane, "Press / to search, or click a kind in the side panel");
    else if (pane->subject.tab == PANE_QUERY && !document->query.sql.count)
        tell_tables(pane);
    else if (!table)
        tell_progress(pane);
    else if (!table->order.count && !table->paragraphs.count)
        add(pane, "There are no rows");
    else
        vec_each (paragraph, &table->paragraphs)
            add(pane, *paragraph);
}

/* Source lines open at the one with most samples. */
static int hottest_row(const struct tabulation *table) {
    size_t best = 0, last = table->column_count - 1;
    for (size_t row = 0; row < table->order.count; row++)
        if (tabulation_value(table, row, last).real > tabulation_value(table, best, last).real) best = row;
    return table->order.count && tabulation_value(table, best, last).real > 0 ? (int)best : -1;
}

void pane_lay_out(struct pane *pane, struct box area, const struct draw_list *list) {
    const struct tabulation *table = pane_table(pane);
    pane->area = area;
    if (!area.height) return;
    tell(pane, table);
    pane->first_paragraph = clamp_int(pane->first_paragraph, 0, (int)pane->paragraphs.count - 1);
    area = box_inset(area, PX(14), PX(4));
    pane->tabs = box_cut_top(&area, PX(28));
    box_cut_top(&area, PX(8));
    pane->query_box = box_cut_top(&area, pane->subject.tab == PANE_QUERY ? PX(32) : 0);
    bool has_rows = table && table->order.count,
         has_histogram = pane->subject.tab == PANE_SELECTION &&
                         pane->document->selection.type == SELECTED_ITEM && area.width >= PX(900);
    int width = area.width;
    pane->prose = box_cut_left(&area, !pane->paragraphs.count ? 0
                                      : has_histogram         ? width * 3 / 10
                                      : has_rows              ? width * 9 / 20
                                                              : min_int(width, PX(1000)));
    box_cut_left(&area, pane->paragraphs.count ? PX(24) : 0);
    pane->histogram = box_cut_left(&area, has_histogram ? width / 6 : 0);
    box_cut_left(&area, has_histogram ? PX(24) : 0);
    pane->headings = box_cut_top(&area, PX(PANE_ROW_PX));
    pane->rows = area;
    if (!table) return;
    int visible = area.height / PX(PANE_ROW_PX);
    uint32_t serial = document_answer(pane->document, pane_topic(pane))->serial;
    if (serial != pane->serial) {
        pane->cursor = pane->subject.tab == PANE_CAUSE ? hottest_row(table) : -1;
        pane->first = pane->cursor - visible / 2;
        pane->first_paragraph = 0;
    }
    pane->serial = serial;
    if (pane->wanted_row && pane->wanted_row <= table->order.count)
        pane->first = (pane->cursor = (int)pane->wanted_row - 1) - visible / 2;
    pane->wanted_row = 0;
    pane->first = clamp_int(pane->first, 0, max_int((int)table->order.count - visible, 0));
}

/* A name's own tabs and line ends must not become the table's. */
static bool append(char_vec *text, const char *more, char end) {
    size_t room = 4 * strlen(more) + 8;
    if (!vec_reserve(text, text->count + room)) return false;
    text->count = (size_t)(text_copy_visible(text->at + text->count, room, more) - text->at);
    return vec_push(text, end);
}

bool pane_write(const struct pane *pane, size_t most_rows, char_vec *text) {
    const struct tabulation *table = pane_table(pane);
    size_t columns = table && table->order.count ? table->column_count : 0;
    bool ok = true;
    vec_each (paragraph, &pane->paragraphs)
        ok = ok && append(text, *paragraph, '\n');
    for (size_t i = 0; i < columns; i++)
        ok = ok && append(text, table->columns[i].title, i + 1 < columns ? '\t' : '\n');
    size_t first = columns && table->order.count > most_rows ? (size_t)pane->first : 0;
    for (size_t row = first; columns && row < min_size(table->order.count, first + most_rows); row++)
        for (size_t i = 0; i < columns; i++)
            ok = ok && append(text, value_text(tabulation_value(table, row, i), &(struct label){""}),
                              i + 1 < columns ? '\t' : '\n');
    return ok && vec_push(text, '\0');
}
