/* intervals.h - single intervals of a trace: finding one, and stepping from it to its neighbours in a row.
 * Finding takes O(log n), and a step O(1). */
#ifndef LANEVIEW_MODEL_INTERVALS_INTERVALS_H
#define LANEVIEW_MODEL_INTERVALS_INTERVALS_H

#include "model/trace.h"
#include "store/zone.h"

/* One interval with all that is known of it; independent of any snapshot. */
struct item {
    uint32_t lane, row, kind;
    struct span span;
    int64_t values[MAX_COLUMNS]; /* by its lane's schema */
};

/* The row's interval that holds time_ns, or else the nearest within reach_ns. */
bool item_near(const struct trace *trace, uint32_t lane, uint32_t row, int64_t time_ns, int64_t reach_ns,
               struct item *item);
/* The innermost interval of the lane at time_ns, its end included. */
bool item_at(const struct trace *trace, uint32_t lane, int64_t time_ns, struct item *item);

/* The interval of the same kind on one of its group's summary lanes that a thread's is a part of, such as a
 * whole collection. */
bool item_whole(const struct trace *trace, const struct item *part, struct item *whole);

/* The item's value in the first column of that type; 0 if there is none. */
int64_t item_column(const struct trace *trace, const struct item *item, enum column_type type);

/* Moves an item of one snapshot to where it lies in a later one, whose time zero and clocks may differ. */
void item_carry_over(struct item *item, const struct trace *from, const struct trace *to);

/* The exact time that the row's intervals cover inside the window. */
int64_t row_covered_ns(const struct trace *trace, uint32_t lane, uint32_t row, struct span window);

/* The lane's longest interval of that kind among those that meet the window, whose number it adds to `count`;
 * of no length if there is none. Linear in the window's intervals. */
struct span longest_of_kind(const struct trace *trace, uint32_t lane, struct span window, uint32_t kind,
                            int64_t *count);

/* For how long the row's interval is its lane's innermost, as descent.h has it. O(log n) where intervals nest.
 */
int64_t interval_self_ns(const struct trace *trace, uint32_t lane, uint32_t row, struct span span);

/* A place in a row: at an interval, or past the last one. */
struct cursor {
    const struct trace *trace;
    uint32_t lane, row;
    uint64_t place; /* 0 is the first; any other has a meaning to the model alone */
};

/* At the first interval that is not over by time_ns; one of no length at time_ns counts. */
struct cursor cursor_seek(const struct trace *trace, uint32_t lane, uint32_t row, int64_t time_ns);

/* These three are false past the last interval. */
bool cursor_peek(const struct cursor *cursor, struct interval *interval);
bool cursor_item(const struct cursor *cursor, struct item *item);
/* Reads the interval and moves on, if it belongs to a window that ends at end_ns, as one of no length right at
 * the end does. After cursor_seek, this visits all that overlap a window. */
bool cursor_take(struct cursor *cursor, int64_t end_ns, struct interval *interval);

/* Moves on to the first interval that meets the criteria, which may be NULL, and reads it. False if it does not
 * belong to a window that ends at end_ns. */
bool cursor_find(struct cursor *cursor, const struct criteria *criteria, int64_t end_ns,
                 struct interval *interval);

void cursor_next(struct cursor *cursor);
/* False, and no move, at the first interval. */
bool cursor_previous(struct cursor *cursor);

#endif
