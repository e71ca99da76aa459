/* pane.h - the details pane below the timeline: paragraphs on the left, and a table on the right. */
#ifndef LANEVIEW_VIEW_PANELS_PANE_H
#define LANEVIEW_VIEW_PANELS_PANE_H

#include "view/common/text_box.h"
#include "view/document/document.h"

enum { PANE_ROW_PX = 21, LEAST_PANE_PX = 90, DEFAULT_PANE_PX = 270 };

extern const char *const PANE_TAB_NAMES[PANE_TABS];

struct pane {
    const struct document *document;
    bool open;
    bool shows_path;             /* the path is drawn only because its tab was chosen */
    int height;                  /* in design pixels */
    struct pane_subject subject; /* its tab and order */
    int cursor, first;           /* the chosen row, -1 for none, and the first in view */
    int first_paragraph;
    uint32_t serial;     /* of the answer that these count in */
    text_vec paragraphs; /* as of the last frame, like the boxes */
    struct dict texts;
    struct box area, tabs, query_box, prose, histogram, headings, rows;
    int64_t resolution_ns; /* to which moments are shown */
    size_t wanted_row;     /* 1 + the one to choose once the table is known; or 0 */

    struct text_box query;
    bool types_query;
    struct dict query_texts;
    text_vec queries; /* those that have been run, the latest last */
    size_t recalled;  /* how far back in them the box is */
};

void pane_free(struct pane *pane);
bool pane_tab_applies(enum pane_tab tab, const struct document *document);
void pane_choose_tab(struct pane *pane, enum pane_tab tab);
void pane_move_cursor(struct pane *pane, int by, float scale);

static inline enum topic pane_topic(const struct pane *pane) {
    return pane->subject.tab == PANE_QUERY ? TOPIC_QUERY : TOPIC_PANE;
}

/* NULL until it is known. */
static inline const struct tabulation *pane_table(const struct pane *pane) {
    const struct answer *answer = document_current_answer(pane->document, pane_topic(pane));
    return answer ? &answer->table : NULL;
}

void pane_lay_out(struct pane *pane, struct box area, const struct draw_list *list);

/* Its paragraphs and at most so many rows from the first in view, with tabs between cells. False when out of
 * memory. */
bool pane_write(const struct pane *pane, size_t most_rows, char_vec *text);

#endif
