/* row.h - one row of a lane: intervals in time order that never overlap, and the index over them.
 * A row never changes, so any thread may read it. Times here are as stored: see lane.shift_ns. */
#ifndef LANEVIEW_MODEL_ROW_H
#define LANEVIEW_MODEL_ROW_H

#include "base/vec.h"
#include "model/block.h"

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

struct row *row_retain(struct row *row);
void row_release(struct row *row);

/* NO_TIME if it is empty. */
static inline struct span row_span(const struct row *row) {
    return row->count ? row->levels[row->level_count - 1].nodes[0].span : NO_TIME;
}

/* Collects the intervals of a row. Zero it and set `fields`. */
struct row_writer {
    size_t fields;
    VEC(struct block *) blocks;
    int64_vec tail; /* records that do not fill a block yet */
};

bool row_writer_make_room(struct row_writer *writer);

/* The record must start no earlier than the last one ended. False when out of memory. */
static inline bool row_write(struct row_writer *writer, const int64_t *record) {
    size_t fields = writer->fields;
    if (writer->tail.count == writer->tail.capacity && !row_writer_make_room(writer)) return false;
    int64_t *to = writer->tail.at + writer->tail.count;
    writer->tail.count += fields;
    for (size_t i = 0; i < fields; i++)
        to[i] = record[i];
    return true;
}

/* Turns the tail into a block, however short. */
bool row_writer_flush(struct row_writer *writer);
/* A row of all that has been written, sharing the writer's blocks; O(blocks). NULL when out of memory. */
struct row *row_writer_snapshot(const struct row_writer *writer);
void row_writer_free(struct row_writer *writer);

/* A place in a row: at an interval, or past the last one. */
struct cursor {
    const struct row *row;
    size_t block, index;
};

/* The first interval that is not over by time_ns; one of no length at time_ns counts. O(log n). */
struct cursor row_seek(const struct row *row, int64_t time_ns);

/* The interval that holds time_ns, or else the nearest within reach_ns. O(log n). */
bool row_pick(const struct row *row, int64_t time_ns, int64_t reach_ns, struct cursor *found);

/* The exact time that intervals cover inside the window. O(log n). */
int64_t row_busy_ns(const struct row *row, struct span window);

static inline bool cursor_valid(const struct cursor *cursor) {
    return cursor->block < cursor->row->block_count;
}

static inline struct interval cursor_interval(const struct cursor *cursor) {
    return block_interval(cursor->row->blocks[cursor->block], cursor->index);
}

static inline void cursor_record(const struct cursor *cursor, int64_t *record) {
    block_record(cursor->row->blocks[cursor->block], cursor->index, record);
}

static inline void cursor_next(struct cursor *cursor) {
    if (++cursor->index < cursor->row->blocks[cursor->block]->count) return;
    cursor->block++;
    cursor->index = 0;
}

/* False, and no move, at the first interval. */
bool cursor_previous(struct cursor *cursor);

/* Reads the interval at the cursor if it belongs to a window that ends at end_ns, as one of no length
 * right at the end does. After row_seek, this and cursor_next visit all that overlap a window. */
static inline bool cursor_before(const struct cursor *cursor, int64_t end_ns, struct interval *interval) {
    if (!cursor_valid(cursor)) return false;
    *interval = cursor_interval(cursor);
    return interval->span.start_ns < end_ns || interval->span.end_ns == end_ns;
}

#endif
