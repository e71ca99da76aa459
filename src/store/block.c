#include "store/block.h"

static inline void vote(struct node *node, uint32_t kind, int64_t weight_ns) {
    node->lead_ns += kind == node->kind ? weight_ns : -weight_ns;
    if (node->lead_ns >= 0) return;
    node->lead_ns = -node->lead_ns;
    node->kind = kind;
}

static struct node summarise_leaf(const int64_t *records, size_t count, size_t fields) {
    const int64_t *last = records + (count - 1) * fields;
    struct node leaf = {.span = {records[FIELD_START], last[FIELD_START] + last[FIELD_DURATION]},
                        .kind = (uint32_t)records[FIELD_KIND]};
    for (const int64_t *record = records; record <= last; record += fields) {
        leaf.busy_ns += record[FIELD_DURATION];
        vote(&leaf, (uint32_t)record[FIELD_KIND], record[FIELD_DURATION]);
    }
    return leaf;
}

void nodes_summarise(const struct node *children, size_t count, struct node *parents) {
    for (size_t first = 0; first < count; first += FANOUT) {
        struct node parent = children[first];
        for (size_t i = first + 1; i < min_size(count, first + FANOUT); i++) {
            parent.span.end_ns = children[i].span.end_ns;
            parent.busy_ns += children[i].busy_ns;
            vote(&parent, children[i].kind, children[i].lead_ns);
        }
        *parents++ = parent;
    }
}

struct block *block_create(const int64_t *records, size_t count, size_t fields, bool indexed) {
    struct packed columns[MAX_FIELDS];
    size_t data_size = packed_plan(columns, fields, records, count);
    size_t leaves = indexed ? (count + LEAF_INTERVALS - 1) / LEAF_INTERVALS : 0, branches = parents_of(leaves);
    struct block *block = malloc(sizeof *block + fields * sizeof *columns +
                                 (leaves + branches) * sizeof(struct node) + data_size);
    if (!block) return NULL;

    atomic_init(&block->references, 1);
    block->count = (uint16_t)count;
    block->fields = (uint8_t)fields;
    block->leaf_count = (uint8_t)leaves;
    block->branches = (struct node *)(block->columns + fields);
    block->leaves = block->branches + branches;
    block->data = (uint8_t *)(block->leaves + leaves);
    memcpy(block->columns, columns, fields * sizeof *columns);
    packed_write(columns, fields, records, count, block->data);
    for (size_t first = 0; indexed && first < count; first += LEAF_INTERVALS)
        block->leaves[first / LEAF_INTERVALS] =
            summarise_leaf(records + first * fields, min_size(LEAF_INTERVALS, count - first), fields);
    nodes_summarise(block->leaves, leaves, block->branches);
    nodes_summarise(block->branches, branches, &block->root);
    return block;
}

struct block *block_retain(struct block *block) {
    atomic_fetch_add_explicit(&block->references, 1, memory_order_relaxed);
    return block;
}

void block_release(struct block *block) {
    if (block && atomic_fetch_sub(&block->references, 1) == 1) free(block);
}
