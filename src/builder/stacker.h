/* stacker.h - puts one lane's intervals, which may come in any order, onto rows.
 *
 * Taken by start, longest first, an interval goes on the first free row below the deepest one that holds
 * it. That gives a flame chart where intervals nest, and as few rows as possible where they only overlap.
 * Intervals that arrive in that order are placed at once; the others wait until the lane is rebuilt. */
#ifndef LANEVIEW_BUILDER_STACKER_H
#define LANEVIEW_BUILDER_STACKER_H

#include "store/record_list.h"
#include <stdatomic.h>

struct stacker_row {
    struct record_list list;
    int64_t end_ns;
    bool changed; /* since its owner last cleared this */
};

/* Zero it and call stacker_init. */
struct stacker {
    VEC(struct stacker_row) rows;
    size_t depth; /* rows from here on are free */
    int64_t last_start_ns, last_rank;
    struct record_list late;
    int64_t late_from_ns; /* the earliest start among those */
    int64_t placed;
    int64_t lost;     /* when memory ran out in a rebuild */
    int64_t too_deep; /* intervals left out because they needed more than MAX_ROWS rows */
    bool crossed;

    /* For batch.h: */
    atomic_uint served; /* the sequence number that is due, */
    unsigned enqueued;  /* and the next to be given out */

    size_t promised;         /* records in all its runs so far, */
    atomic_size_t displaced; /* and about how many of those did not go on the first row */
};

void stacker_init(struct stacker *stacker, size_t fields, struct spill *spill);
void stacker_free(struct stacker *stacker);
/* Fills `copy`, which shares the blocks. Free it whether this succeeds or not. */
bool stacker_copy(struct stacker *copy, const struct stacker *stacker);

/* Among intervals with one start, those of no length come first, so that they take no row of their own. */
static inline int64_t stacker_rank(const int64_t *record) {
    return record[FIELD_DURATION] ? -record[FIELD_DURATION] : INT64_MIN;
}

bool stacker_add_slowly(struct stacker *stacker, const int64_t *record);

/* False when out of memory. */
static inline bool stacker_add(struct stacker *stacker, const int64_t *record) {
    struct stacker_row *top = stacker->rows.at;
    if (stacker->depth != 1 || record[FIELD_START] < top->end_ns) return stacker_add_slowly(stacker, record);
    if (!record_list_add(&top->list, record)) return false;
    top->end_ns = record[FIELD_START] + record[FIELD_DURATION];
    top->changed = true;
    stacker->last_start_ns = record[FIELD_START];
    stacker->last_rank = stacker_rank(record);
    stacker->placed++;
    return true;
}

/* The placed interval that starts last. False if there is none. */
bool stacker_last(const struct stacker *stacker, struct interval *last);

/* Merges the waiting intervals in, and leaves out those that the filter rejects. Without a filter, what starts
 * before them stays as it is. Blocks are let go as they are read, so this takes little memory. False
 * when that runs out all the same; what is left is then lost.
 */
bool stacker_rebuild(struct stacker *stacker, struct record_filter filter);

#endif
