/* row_checks.c - what is asked of a mapped row's parts before they are used: their checksums, and that nothing
 * in them could lead a reader astray. */
#include "base/bounds.h"
#include "store/row.h"

static bool in_order(int64_t after_ns, int64_t start_ns, int64_t length_ns) {
    return start_ns >= after_ns && start_ns >= -MAX_TIME_NS && start_ns <= 3 * MAX_TIME_NS && length_ns >= 0 &&
           length_ns <= 3 * MAX_TIME_NS - start_ns;
}

static bool node_is_sound(const struct node *node, int64_t after_ns, const struct row_file *file) {
    return node->span.end_ns >= node->span.start_ns && in_order(after_ns, node->span.start_ns, 0) &&
           node->span.end_ns <= 3 * MAX_TIME_NS && node->lead_ns >= 0 && node->lead_ns <= node->busy_ns &&
           node->busy_ns <= span_ns(node->span) && node->kind < file->limits[FIELD_KIND] && node->count;
}

/* Each node must lie in its parent, so that the root holds for the whole row. */
bool row_level_is_sound(const struct row *row, size_t level) {
    const struct node *nodes = row->levels[level].nodes,
                      *parents = level + 1 < row->level_count ? row->levels[level + 1].nodes : NULL;
    struct mapped_part *part = &row->file->levels[level];
    bool sound = checksums_agree(part->checksum, part_checksum(nodes, part->size));
    for (size_t i = 0; sound && i < row->levels[level].count; i++)
        sound = node_is_sound(&nodes[i], i ? nodes[i - 1].span.end_ns : INT64_MIN, row->file) &&
                (!parents || span_equal(span_clip(nodes[i].span, parents[i / FANOUT].span), nodes[i].span));
    part->sound = sound;
    return sound;
}

void row_check_level(const struct row *row, size_t level) {
    if (level + 1 < row->level_count) row_level(row, level + 1);
    if (!row_level_is_sound(row, level)) mapping_damaged(row->file->mapping, row->levels[level].nodes);
}

static bool shape_is_sound(const struct block *block, const struct row_file *file) {
    size_t columns = file->fields + NODE_FIELDS, nodes = block->leaf_count + parents_of(block->leaf_count);
    if (block->references || block->fields != file->fields || !block->count || block->count > BLOCK_INTERVALS ||
        block->leaf_count != (block->count + LEAF_INTERVALS - 1) / LEAF_INTERVALS ||
        block->size < sizeof *block + columns * sizeof(struct packed) ||
        !checksums_agree(block->checksum, block_checksum(block)))
        return false;
    for (size_t i = 0; i < columns; i++) {
        struct packed column = block->columns[i];
        if ((column.bits > WIDEST_BITS && column.bits != 64) ||
            column.offset + ((i < file->fields ? block->count : nodes) * column.bits + 7) / 8 + PACKED_SLACK >
                block->size)
            return false;
    }
    return true;
}

static bool column_is_below(const struct block *block, size_t field, size_t count, int64_t limit) {
    struct packed column = block->columns[field];
    if (column.base >= 0 && column.bits < 62 && column.base <= limit - (INT64_C(1) << column.bits)) return true;
    for (size_t i = 0; i < count; i++)
        if ((uint64_t)block_field(block, field, i) >= (uint64_t)limit) return false;
    return true;
}

static bool contents_are_sound(const struct block *block, const struct node *root,
                               const struct row_file *file) {
    int64_t starts[BLOCK_INTERVALS], durations[BLOCK_INTERVALS], end_ns = root->span.start_ns;
    size_t nodes = block->leaf_count + parents_of(block->leaf_count);
    block_column(block, FIELD_START, starts, 1);
    block_column(block, FIELD_DURATION, durations, 1);
    for (size_t i = 0; i < block->count; i++) {
        if (!in_order(end_ns, starts[i], durations[i])) return false;
        end_ns = starts[i] + durations[i];
    }
    for (size_t field = FIELD_KIND; field < file->fields; field++)
        if (file->limits[field] && !column_is_below(block, field, block->count, file->limits[field]))
            return false;
    for (size_t i = 0; i < nodes; i++)
        if (!in_order(INT64_MIN, block_field(block, file->fields + NODE_START, i),
                      block_field(block, file->fields + NODE_LENGTH, i)))
            return false;
    return end_ns == root->span.end_ns && block->count == root->count &&
           column_is_below(block, file->fields + NODE_KIND, nodes, file->limits[FIELD_KIND]) &&
           column_is_below(block, file->fields + NODE_BUSY, nodes, root->busy_ns + 1) &&
           column_is_below(block, file->fields + NODE_LEAD, nodes, root->busy_ns + 1);
}

const struct block *row_check_block(const struct row *row, size_t index) {
    struct row_file *file = row->file;
    const struct mapping *mapping = file->mapping;
    const uint8_t *offsets = mapping->base + file->offsets.offset;
    if (atomic_load_explicit(&file->sound[index], memory_order_relaxed))
        return (const struct block *)(mapping->base + load_le64(offsets + 8 * index));
    if (!part_known_sound(&file->offsets)) part_verify(mapping, &file->offsets);
    file->offsets.sound = true;
    uint64_t offset = load_le64(offsets + 8 * index);
    if (offset % 4 || offset > mapping->size - sizeof(struct block)) mapping_damaged(mapping, offsets);
    const struct block *block = (const struct block *)(mapping->base + offset);
    if (block->size > mapping->size - offset || !shape_is_sound(block, file) ||
        !contents_are_sound(block, &row_level(row, 0)[index], file))
        mapping_damaged(mapping, block);
    atomic_store_explicit(&file->sound[index], true, memory_order_relaxed);
    return block;
}
