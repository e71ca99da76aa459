/* tabs.h - what each tab of the side panel lists, and what its rows do. A tab is one row of TABS. */
#ifndef LANEVIEW_VIEW_PANELS_TABS_H
#define LANEVIEW_VIEW_PANELS_TABS_H

#include "view/timeline/timeline.h"

enum tab_id { TAB_DIFFERENCES, TAB_KINDS, TAB_LANES, TAB_FINDINGS, TAB_MESSAGES, TAB_NOTES, TAB_COUNT };

enum panel_column {
    UNSORTED = -1,
    BY_NAME_COLUMN,
    BY_FIRST_VALUE,
    BY_SECOND_VALUE,
    BY_THIRD_VALUE,
    PANEL_COLUMNS
};

struct panel_row {
    const char *name; /* NULL if it is `own_name` */
    struct label own_name;
    int64_t values[3]; /* negative where there is none, unless it is a change */
    uint32_t kind;     /* 1 + the one whose colour it has; or 0 */
    bool of_other;     /* that kind is the other run's */
    bool critical, hidden, summary;
    bool is_change;        /* its first value has a sign */
    char subtitle[200];    /* a line under the row, */
    const char *paragraph; /* and more while it is chosen; or NULL */
    struct span span;      /* they are brighter while this is in view */
};

static inline const char *panel_row_name(const struct panel_row *row) {
    return row->name ? row->name : row->own_name.text;
}

struct tab {
    const char *name, *scope;
    const char *headings[3], *headings_of_profile[3];
    int durations; /* how many of the first values are times; the others are counts */
    enum topic topic;
    enum panel_column first_order;
    bool comes_ranked; /* `list` gives the rows by their first value */
    bool comes_sorted; /* or even in the panel's order, which the question says */
    bool needs_messages, has_paragraphs, has_histogram, orders_lanes;

    /* False when out of memory. */
    bool (*list)(const struct document *document, const struct answer *answer, id_vec *ids);
    struct panel_row (*describe)(const struct document *document, const struct answer *answer, uint32_t id);
    /* May replace the words above the table. The answer may be NULL, and so may this. */
    void (*summarise)(const struct document *document, const struct answer *answer, char *text, size_t size);
    void (*open)(struct document *document, struct timeline *timeline, uint32_t id);
    /* NULL if its rows cannot be hidden. */
    bool_vec *(*hidden_flags)(struct hiding *hiding);
};

extern const struct tab TABS[TAB_COUNT];

/* Whether the tab could have anything to say. */
bool tab_applies(enum tab_id tab, const struct document *document);

#endif
