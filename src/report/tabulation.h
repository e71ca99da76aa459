/* tabulation.h - a report's paragraphs and one of its tables, kept in memory for the window to show, sort and
 * copy.
 */
#ifndef LANEVIEW_REPORT_TABULATION_H
#define LANEVIEW_REPORT_TABULATION_H

#include "base/dict.h"
#include "report/report.h"

enum { MOST_TABLE_ROWS = 1000000 };

/* A value in half the room. */
struct tabulation_cell {
    union {
        int64_t integer;
        double real;
        const char *text;
    };
    uint8_t type, decimals;
};

struct tabulation_column {
    const char *title;
    size_t field;
    const char *longest; /* of its texts; NULL if it has numbers */
};

/* A zeroed one is empty. */
struct tabulation {
    text_vec paragraphs;
    struct tabulation_column columns[MAX_REPORT_FIELDS];
    size_t column_count;
    VEC(struct tabulation_cell) cells;
    VEC(struct row_target) places;
    id_vec order; /* of the rows */
    struct dict texts;
};

/* Those that give a bool are false when out of memory. Texts are copied, but for titles. */
bool tabulation_add_paragraph(struct tabulation *table, const char *text);
void tabulation_add_column(struct tabulation *table, const char *title, size_t field);
/* Rows past the limit are left out. */
bool tabulation_add_row(struct tabulation *table, const struct value *values, struct row_target place);
/* Texts go up and numbers down, unless that is reversed. Equal rows keep their order. */
void tabulation_sort(struct tabulation *table, size_t column, bool reversed);
void tabulation_free(struct tabulation *table);

/* Rows count in the sorted order. */
struct value tabulation_value(const struct tabulation *table, size_t row, size_t column);

static inline struct row_target tabulation_target(const struct tabulation *table, size_t row) {
    return table->places.at[table->order.at[row]];
}

#endif
