/* tabulation.h - a report's paragraphs and one of its tables, kept in memory for the window to show, sort and
 * copy. */
#ifndef LANEVIEW_REPORT_TABULATION_H
#define LANEVIEW_REPORT_TABULATION_H

#include "base/dict.h"
#include "base/threads.h"
#include "model/trace.h"
#include "report/report.h"

enum { MOST_TABLE_BYTES = 400000000 };

/* A value in half the room. */
struct tabulation_cell {
    union {
        int64_t integer;
        double real;
        const char *text;
    };
    uint8_t type;
    int8_t decimals;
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
    bool full;    /* rows were left out */
    bool borrows; /* all but its order */

    /* Where a row's target says all, this gives its values, and no cells are kept. */
    struct value (*value_of)(const struct trace *trace, struct row_target target, size_t field);
    const struct trace *trace;

    atomic_size_t progress; /* its rows so far, for other threads to read; it stays last */
};

/* Those that give a bool are false when out of memory. Texts are copied. */
bool tabulation_add_paragraph(struct tabulation *table, const char *text);
bool tabulation_add_column(struct tabulation *table, const char *title, size_t field);
bool tabulation_add_row(struct tabulation *table, const struct value *values, struct row_target place);
/* Once only. Texts go up and numbers down, unless that is reversed. Equal rows keep their order. */
bool tabulation_sort(struct tabulation *table, size_t column, bool reversed, const atomic_bool *cancel);
/* Into an empty one. The first leaves `from` empty; the second needs it to outlive `to`, which can be sorted on
 * its own. */
void tabulation_move(struct tabulation *to, struct tabulation *from);
bool tabulation_borrow(struct tabulation *to, const struct tabulation *from);
void tabulation_free(struct tabulation *table);

/* Rows count in the sorted order. */
struct value tabulation_value(const struct tabulation *table, size_t row, size_t column);

static inline struct row_target tabulation_target(const struct tabulation *table, size_t row) {
    return table->places.at[table->order.at[row]];
}

#endif
