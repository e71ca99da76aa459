/* row.h - one row of a lane: intervals in time order that never overlap, and the index over them.
 * A row never changes, so any thread may read it. Times here are as the reader gave them. */
#ifndef LANEVIEW_STORE_ROW_H
#define LANEVIEW_STORE_ROW_H

#include "store/block.h"
#include "store/record_list.h"

struct row {
    atomic_uint references;
    int64_t count; /* of intervals */
    size_t block_count;
    struct block **blocks;
    /* levels[0] has each block's root; each further level summarises the one before; the last has one node. */
    size_t level_count;
    struct level {
        struct node *nodes;
        size_t count;
    } levels[];
};

/* A row of all that an indexed list holds, sharing its blocks; O(blocks). NULL when out of memory. */
struct row *row_create(const struct record_list *list);
struct row *row_retain(struct row *row);
void row_release(struct row *row);

/* The summary of all its intervals. Its span is NO_TIME if there are none. */
static inline struct node row_root(const struct row *row) {
    return row->count ? row->levels[row->level_count - 1].nodes[0] : (struct node){.span = NO_TIME};
}

/* A place in a row: at an interval, or past the last one. */
struct place {
    const struct row *row;
    size_t block, index;
};

/* The first interval that is not over by time_ns; one of no length at time_ns counts. O(log n). */
struct place row_seek(const struct row *row, int64_t time_ns);

/* The interval that holds time_ns, or else the nearest within reach_ns. O(log n). */
bool row_pick(const struct row *row, int64_t time_ns, int64_t reach_ns, struct place *found);

/* The exact time that intervals cover inside the window. O(log n). */
int64_t row_busy_ns(const struct row *row, struct span window);

static inline bool place_valid(const struct place *place) {
    return place->block < place->row->block_count;
}

static inline struct interval place_interval(const struct place *place) {
    return block_interval(place->row->blocks[place->block], place->index);
}

static inline void place_record(const struct place *place, int64_t *record) {
    block_record(place->row->blocks[place->block], place->index, record);
}

static inline void place_next(struct place *place) {
    if (++place->index < place->row->blocks[place->block]->count) return;
    place->block++;
    place->index = 0;
}

/* False, and no move, at the first interval. */
bool place_previous(struct place *place);

/* Reads the interval at the place if it belongs to a window that ends at end_ns, as one of no length
 * right at the end does. After row_seek, this and place_next visit all that overlap a window. */
static inline bool place_before(const struct place *place, int64_t end_ns, struct interval *interval) {
    if (!place_valid(place)) return false;
    *interval = place_interval(place);
    return interval->span.start_ns < end_ns || interval->span.end_ns == end_ns;
}

#endif
