#include "store/block.h"

#include "base/memory.h"
#include "store/mapping.h"

static inline void vote(struct node *node, uint32_t kind, int64_t weight_ns) {
    node->lead_ns += kind == node->kind ? weight_ns : -weight_ns;
    if (node->lead_ns >= 0) return;
    node->lead_ns = -node->lead_ns;
    node->kind = kind;
}

static struct node summarise_leaf(const int64_t *records, size_t count, size_t fields) {
    const int64_t *last = records + (count - 1) * fields;
    struct node leaf = {.span = {records[FIELD_START], last[FIELD_START] + last[FIELD_DURATION]},
                        .kind = (uint32_t)records[FIELD_KIND],
                        .count = (uint32_t)count};
    for (const int64_t *record = records; record <= last; record += fields) {
        leaf.busy_ns += record[FIELD_DURATION];
        vote(&leaf, (uint32_t)record[FIELD_KIND], record[FIELD_DURATION]);
    }
    return leaf;
}

void node_merge(struct node *node, const struct node *next) {
    if (!node->count) {
        *node = *next;
        return;
    }
    node->span.end_ns = next->span.end_ns;
    node->busy_ns += next->busy_ns;
    node->count = (uint32_t)min64((int64_t)node->count + next->count, UINT32_MAX);
    vote(node, next->kind, next->lead_ns);
}

void nodes_summarise(const struct node *children, size_t count, struct node *parents) {
    for (size_t first = 0; first < count; first += FANOUT) {
        struct node parent = children[first];
        for (size_t i = first + 1; i < min_size(count, first + FANOUT); i++)
            node_merge(&parent, &children[i]);
        *parents++ = parent;
    }
}

static size_t write_nodes(struct block *block, const int64_t *records, struct node *root, size_t offset) {
    size_t fields = block->fields, leaves = block->leaf_count, branches = parents_of(leaves);
    struct node nodes[FANOUT + FANOUT * FANOUT];
    int64_t values[COUNT_OF(nodes) * NODE_FIELDS];
    for (size_t first = 0; first < block->count; first += LEAF_INTERVALS)
        nodes[branches + first / LEAF_INTERVALS] =
            summarise_leaf(records + first * fields, min_size(LEAF_INTERVALS, block->count - first), fields);
    nodes_summarise(nodes + branches, leaves, nodes);
    nodes_summarise(nodes, branches, root);
    for (size_t i = 0; i < branches + leaves; i++)
        memcpy(values + i * NODE_FIELDS,
               (int64_t[]){nodes[i].span.start_ns, span_ns(nodes[i].span), nodes[i].busy_ns, nodes[i].lead_ns,
                           nodes[i].kind},
               NODE_FIELDS * sizeof *values);
    return packed_write(block->columns + fields, NODE_FIELDS, values, branches + leaves, (uint8_t *)block,
                        offset);
}

static void end_block(struct block *block, size_t size) {
    block->size = (uint16_t)((size + PACKED_SLACK + 3) / 4 * 4);
    memset((char *)block + size, 0, block->size - size);
}

void block_write(struct block *block, const int64_t *records, size_t count, size_t fields, struct node *root) {
    *block = (struct block){.count = (uint16_t)count,
                            .fields = (uint16_t)fields,
                            .leaf_count = (uint16_t)(root ? (count + LEAF_INTERVALS - 1) / LEAF_INTERVALS : 0)};
    size_t size = sizeof *block + (fields + (root ? NODE_FIELDS : 0)) * sizeof *block->columns;
    if (root) size = write_nodes(block, records, root, size);
    size = packed_write(block->columns, fields, records, count, (uint8_t *)block, size);
    end_block(block, size);
}

void block_translate(const struct block *block, struct translation translation, struct block *copy) {
    size_t columns = (size_t)block->fields + (block->leaf_count ? NODE_FIELDS : 0),
           size = sizeof *block + columns * sizeof *block->columns;
    *copy = (struct block){.count = block->count, .fields = block->fields, .leaf_count = block->leaf_count};
    for (size_t turn = 0; turn < columns; turn++) {
        size_t i = (turn + block->fields) % columns, /* the nodes lie first */
            count = i < block->fields ? block->count : block->leaf_count + parents_of(block->leaf_count);
        struct packed column = block->columns[i];
        if (translation.columns >> i & 1) {
            int64_t values[BLOCK_INTERVALS];
            for (size_t j = 0; j < count; j++)
                values[j] = packed_get(&column, (const uint8_t *)block, j);
            translation.translate(translation.context, i, values, count);
            size = packed_write(&copy->columns[i], 1, values, count, (uint8_t *)copy, size);
            continue;
        }
        copy->columns[i] = (struct packed){column.base, (uint16_t)size, column.bits};
        memcpy((char *)copy + size, (const char *)block + column.offset, (count * column.bits + 7) / 8);
        size += (count * column.bits + 7) / 8;
    }
    end_block(copy, size);
}

uint32_t block_checksum(const struct block *block) {
    size_t first = offsetof(struct block, size);
    return part_checksum((const uint8_t *)block + first, block->size - first);
}

bool block_is_intact(const struct mapping *mapping, const struct block *block, size_t fields, bool has_nodes) {
    size_t room = mapping->size - (size_t)((const uint8_t *)block - mapping->base),
           columns = fields + (has_nodes ? NODE_FIELDS : 0);
    if ((uintptr_t)block % 4 || room < sizeof *block || block->size > room || block->references ||
        block->fields != fields || !block->count || block->count > BLOCK_INTERVALS ||
        block->leaf_count != (has_nodes ? (block->count + LEAF_INTERVALS - 1) / LEAF_INTERVALS : 0) ||
        block->size < sizeof *block + columns * sizeof(struct packed) ||
        !checksums_agree(block->checksum, block_checksum(block)))
        return false;
    for (size_t i = 0; i < columns; i++) {
        struct packed column = block->columns[i];
        size_t values = i < fields ? block->count : block->leaf_count + parents_of(block->leaf_count);
        if ((column.bits > WIDEST_BITS && column.bits != 64) ||
            column.offset + (values * column.bits + 7) / 8 + PACKED_SLACK > block->size)
            return false;
    }
    return true;
}

const char *blocks_copy(const char *blocks, size_t size) {
    char *copy = malloc(size);
    if (!copy) return NULL;
    memory_note_allocation(copy, size);
    memcpy(copy, blocks, size);
    unsigned count = 0;
    for (size_t offset = 0; offset < size; count++) {
        struct block *block = (struct block *)(copy + offset);
        atomic_init(&block->references, 1);
        block->behind = (uint32_t)offset;
        offset += block->size;
    }
    atomic_init(&((struct block *)copy)->references, count);
    return copy;
}

/* NULL for a block in a file. */
static struct block *first_of(struct block *block) {
    return block && atomic_load_explicit(&block->references, memory_order_relaxed)
               ? (struct block *)((char *)block - block->behind)
               : NULL;
}

struct block *block_retain(struct block *block) {
    struct block *first = first_of(block);
    if (first) atomic_fetch_add_explicit(&first->references, 1, memory_order_relaxed);
    return block;
}

void block_release(struct block *block) {
    struct block *first = first_of(block);
    if (first && atomic_fetch_sub(&first->references, 1) == 1) free(first);
}
