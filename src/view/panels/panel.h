/* panel.h - the side panel: tabs of short lists. */
#ifndef LANEVIEW_VIEW_PANELS_PANEL_H
#define LANEVIEW_VIEW_PANELS_PANEL_H

#include "view/panels/tabs.h"

enum { SUBTITLE_PX = 16, LEAST_PANEL_PX = 240 };

/* A row that is in view. */
struct placed_row {
    struct panel_row row;
    struct box whole, line, subtitle, paragraph;
};

/* Where things are, as of the last frame. Boxes of what is not shown are empty. */
struct panel_layout {
    struct box area, tabs, summary, headings, histogram, table;
    struct box more; /* says how many rows follow */
    char summary_text[700];
    VEC(struct placed_row) rows; /* from `first` on */
    bool nests;                  /* in some row the first two values differ */
    int64_t largest;             /* first value of any row */
};

struct panel {
    const struct document *document;
    bool hidden;
    int width;  /* in design pixels, once the user has chosen it; or 0 */
    bool brief; /* the details pane has the text of its rows */
    enum tab_id tab;
    enum panel_column order[TAB_COUNT];
    int cursor, first; /* the chosen row, -1 for none, and the first in view */
    id_vec ids;        /* of the rows */
    bool listed;       /* `ids` are those of this tab and order, */
    uint32_t revision; /* as of this revision of the document's answers */
    struct panel_layout layout;
};

void panel_init(struct panel *panel, const struct document *document);
void panel_free(struct panel *panel);
/* For when the document has been closed. */
void panel_reset(struct panel *panel);

void panel_choose_tab(struct panel *panel, enum tab_id tab);
void panel_set_order(struct panel *panel, enum tab_id tab, enum panel_column order);
void panel_move_cursor(struct panel *panel, int by);
/* The id of the row at the cursor, or NO_ID. */
uint32_t panel_chosen(const struct panel *panel);

/* Brings `ids` up to date. */
void panel_list(struct panel *panel);
/* The list is for measuring text. */
void panel_lay_out(struct panel *panel, struct box area, const struct draw_list *list);

static inline const struct answer *panel_answer(const struct panel *panel) {
    return document_answer(panel->document, TABS[panel->tab].topic);
}

/* The column's heading; NULL if it has none. */
static inline const char *panel_heading(const struct panel *panel, enum panel_column column) {
    const struct tab *tab = &TABS[panel->tab];
    if (column == BY_NAME_COLUMN) return tab->scope;
    return (panel->document->profile && tab->headings_of_profile[0] ? tab->headings_of_profile
                                                                    : tab->headings)[column - BY_FIRST_VALUE];
}

static inline bool panel_has_histogram(const struct panel *panel) {
    return TABS[panel->tab].has_histogram && panel->document->highlight.search.kind != NO_ID;
}

#endif
