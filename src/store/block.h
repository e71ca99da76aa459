/* block.h - up to 256 records, packed. A block of a row also has the lowest two levels of the row's index.
 * A block never changes, and is shared by every row and snapshot that holds it. */
#ifndef LANEVIEW_STORE_BLOCK_H
#define LANEVIEW_STORE_BLOCK_H

#include <stdatomic.h>

#include "store/packed.h"
#include "store/record.h"

enum { LEAF_INTERVALS = 16, FANOUT = 4, BLOCK_INTERVALS = LEAF_INTERVALS * FANOUT * FANOUT };

/* A summary of neighbouring intervals. `kind` and `lead_ns` are a Boyer-Moore vote weighted by time:
 * if one kind has more than half of busy_ns, it is this one, however the summaries were merged. */
struct node {
    struct span span;
    int64_t busy_ns, lead_ns;
    uint32_t kind;
};

struct block {
    atomic_uint references;
    uint16_t count;
    uint8_t fields, leaf_count;
    struct node *leaves;   /* one for every LEAF_INTERVALS intervals, */
    struct node *branches; /* one for every FANOUT leaves, */
    struct node root;      /* and one for all */
    uint8_t *data;
    struct packed columns[];
};

/* With `indexed`, the records must be intervals in time order that do not overlap; without, the block has no
 * nodes. NULL when out of memory. */
struct block *block_create(const int64_t *records, size_t count, size_t fields, bool indexed);
struct block *block_retain(struct block *block);
void block_release(struct block *block);

static inline size_t parents_of(size_t count) {
    return (count + FANOUT - 1) / FANOUT;
}

/* Writes parents_of(count) nodes. */
void nodes_summarise(const struct node *children, size_t count, struct node *parents);

static inline int64_t block_field(const struct block *block, size_t field, size_t index) {
    return packed_get(&block->columns[field], block->data, index);
}

static inline struct interval block_interval(const struct block *block, size_t index) {
    int64_t start_ns = block_field(block, FIELD_START, index);
    return (struct interval){{start_ns, start_ns + block_field(block, FIELD_DURATION, index)},
                             (uint32_t)block_field(block, FIELD_KIND, index)};
}

static inline void block_record(const struct block *block, size_t index, int64_t *record) {
    for (size_t field = 0; field < block->fields; field++)
        record[field] = block_field(block, field, index);
}

#endif
