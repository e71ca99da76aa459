/* block.h - up to 256 records, packed. A block of a row also has the lowest two levels of the row's index. A
 * block holds no pointer and never changes, so it lies on the heap or in a mapped file alike, and is shared by
 * every row and snapshot that has it. */
#ifndef LANEVIEW_STORE_BLOCK_H
#define LANEVIEW_STORE_BLOCK_H

#include "store/packed.h"
#include "store/record.h"
#include <stdatomic.h>

enum { LEAF_INTERVALS = 16, FANOUT = 4, BLOCK_INTERVALS = LEAF_INTERVALS * FANOUT * FANOUT };

/* A summary of neighbouring intervals. `kind` and `lead_ns` are a Boyer-Moore vote weighted by time: if one
 * kind has more than half of busy_ns, it is this one, however the summaries were merged. */
struct node {
    struct span span;
    int64_t busy_ns, lead_ns;
    uint32_t kind;
    uint32_t count; /* at most UINT32_MAX */
};

enum { NODE_START, NODE_LENGTH, NODE_BUSY, NODE_LEAD, NODE_KIND, NODE_FIELDS };

struct mapping;

struct block {
    atomic_uint references; /* 0 in a file, where it needs none; see blocks_copy */
    union {
        uint32_t checksum; /* in a file: of all that follows it */
        uint32_t behind;   /* on the heap: how far into its allocation it lies */
    };
    uint16_t size, count;
    uint16_t fields, leaf_count;
    /* One for each field; then, if it has leaves, those of its nodes: a branch for every FANOUT leaves, and
     * then a leaf for every LEAF_INTERVALS intervals. Offsets count from the block's start. */
    struct packed columns[];
};

enum {
    MOST_BLOCK_BYTES = 16 + (MAX_FIELDS + NODE_FIELDS) * 12 +
                       (BLOCK_INTERVALS * MAX_FIELDS + 20 * NODE_FIELDS) * 8 + PACKED_SLACK + 4
};

/* Writes a block, whose size is a multiple of 4, into room for MOST_BLOCK_BYTES. With a `root`, which is set,
 * the records must be intervals in time order that do not overlap; without, the block has no nodes. */
void block_write(struct block *block, const int64_t *records, size_t count, size_t fields, struct node *root);
uint32_t block_checksum(const struct block *block);
/* Whether a block that begins in the mapping has its checksum and that shape, and can be read safely. */
bool block_is_intact(const struct mapping *mapping, const struct block *block, size_t fields, bool has_nodes);

/* What becomes of the values in some of a block's columns, which are numbered as in `columns`. */
struct translation {
    uint32_t columns; /* a bit for each */
    void (*translate)(const void *context, size_t column, int64_t *values, size_t count);
    const void *context;
};

/* Writes a copy with those values changed, as block_write would. The rest is not unpacked. */
void block_translate(const struct block *block, struct translation translation, struct block *copy);

/* Copies blocks that lie one after another to the heap, with a reference to each; NULL when out of memory. They
 * share an allocation, which spares many cores the allocator's lock, and the first counts the references to
 * all. */
const char *blocks_copy(const char *blocks, size_t size);
struct block *block_retain(struct block *block);
void block_release(struct block *block);

static inline size_t parents_of(size_t count) {
    return (count + FANOUT - 1) / FANOUT;
}

/* Adds what comes after all that the node has; a zeroed one has nothing. */
void node_merge(struct node *node, const struct node *next);
/* Writes parents_of(count) nodes. */
void nodes_summarise(const struct node *children, size_t count, struct node *parents);

static inline int64_t block_field(const struct block *block, size_t field, size_t index) {
    return packed_get(&block->columns[field], (const uint8_t *)block, index);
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

/* One field of all its records. */
static inline void block_column(const struct block *block, size_t field, int64_t values[BLOCK_INTERVALS]) {
    packed_read(block->columns[field], (const uint8_t *)block, block->count, values);
}

/* The node at that index, which stands for up to `size` intervals from `first` on. */
static inline struct node block_node(const struct block *block, size_t index, size_t first, size_t size) {
    size_t column = block->fields;
    int64_t start_ns = block_field(block, column + NODE_START, index);
    return (struct node){{start_ns, start_ns + block_field(block, column + NODE_LENGTH, index)},
                         block_field(block, column + NODE_BUSY, index),
                         block_field(block, column + NODE_LEAD, index),
                         (uint32_t)block_field(block, column + NODE_KIND, index),
                         (uint32_t)min_size(size, block->count - first)};
}

static inline struct node block_branch(const struct block *block, size_t branch) {
    return block_node(block, branch, branch * FANOUT * LEAF_INTERVALS, (size_t)FANOUT * LEAF_INTERVALS);
}

static inline struct node block_leaf(const struct block *block, size_t leaf) {
    return block_node(block, parents_of(block->leaf_count) + leaf, leaf * LEAF_INTERVALS, LEAF_INTERVALS);
}

#endif
