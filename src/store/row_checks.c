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
static bool nodes_are_sound(const struct row *row, size_t level, const struct node *nodes,
                            const struct node *parents) {
    const struct mapped_part *part = &row->file->levels[level];
    bool sound = checksums_agree(part->checksum, part_checksum(nodes, part->size));
    for (size_t i = 0; sound && i < row->levels[level].count; i++)
        sound = node_is_sound(&nodes[i], i ? nodes[i - 1].span.end_ns : INT64_MIN, row->file) &&
                (!parents || span_equal(span_clip(nodes[i].span, parents[i / FANOUT].span), nodes[i].span));
    return sound;
}

bool row_root_is_sound(const struct row *row) {
    size_t top = row->level_count - 1;
    if (!nodes_are_sound(row, top, row->levels[top].nodes, NULL)) return false;
    row->file->levels[top].state = PART_SOUND;
    return true;
}

/* NULL if the list of blocks is damaged there. */
static const struct block *stored_block(const struct row *row, size_t index) {
    const struct mapping *mapping = row->file->mapping;
    if (!part_is_sound(mapping, &row->file->offsets)) return NULL;
    uint64_t offset = load_le64(mapping->base + row->file->offsets.offset + 8 * index);
    return (const struct block *)(mapping->base + (offset < mapping->size ? offset : 0));
}

/* What they are made from is not checked yet, but the result must have the lost level's checksum. */
static bool rebuild_nodes(const struct row *row, size_t level, struct node *nodes) {
    if (level) {
        const struct node *children = row->levels[level - 1].nodes;
        for (size_t i = 0; i < row->levels[level - 1].count; i++)
            if (!node_is_sound(&children[i], i ? children[i - 1].span.end_ns : INT64_MIN, row->file))
                return false;
        nodes_summarise(children, row->levels[level - 1].count, nodes);
        return true;
    }
    for (size_t i = 0; i < row->block_count; i++) {
        const struct block *block = stored_block(row, i);
        if (!block || !block_is_intact(row->file->mapping, block, row->file->fields, true)) return false;
        struct node branches[FANOUT];
        for (size_t branch = 0; branch < parents_of(block->leaf_count); branch++) {
            if (!in_order(INT64_MIN, block_field(block, block->fields + NODE_START, branch),
                          block_field(block, block->fields + NODE_LENGTH, branch)))
                return false;
            branches[branch] = block_branch(block, branch);
            if (!node_is_sound(&branches[branch], branch ? branches[branch - 1].span.end_ns : INT64_MIN,
                               row->file))
                return false;
        }
        nodes_summarise(branches, parents_of(block->leaf_count), &nodes[i]);
    }
    return true;
}

const struct node *row_check_level(const struct row *row, size_t level) {
    struct row_file *file = row->file;
    const struct node *stored = row->levels[level].nodes, *first = file->rebuilt[level];
    if (first) return first;
    const struct node *parents = level + 1 < row->level_count ? row_level(row, level + 1) : NULL;
    if (part_settle(file->mapping, &file->levels[level].state, stored,
                    nodes_are_sound(row, level, stored, parents)))
        return stored;
    struct node *nodes = allocate(row->levels[level].count, sizeof *nodes);
    bool rebuilt = nodes && rebuild_nodes(row, level, nodes) && nodes_are_sound(row, level, nodes, parents);
    if (rebuilt && atomic_compare_exchange_strong(&file->rebuilt[level], &first, nodes)) return nodes;
    free(nodes);
    if (!rebuilt) mapping_give_up(file->mapping, stored);
    return first;
}

typedef uint64_t two_words __attribute__((vector_size(16), aligned(8), may_alias));

/* A value lies within the two if its distances from both are not negative, also where those wrap around. */
static bool all_within(const struct block *block, size_t field, size_t count, int64_t least, int64_t most) {
    struct packed column = block->columns[field];
    int64_t values[BLOCK_INTERVALS + 1];
    if (column.base < least || column.base > most) return false;
    if (column.bits < 62 && column.base <= most - ((INT64_C(1) << column.bits) - 1)) return true;
    packed_read(column, (const uint8_t *)block, count, values);
    values[count] = column.base;
    two_words signs = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i += 2) {
        two_words next = *(const two_words *)(values + i);
        signs |= (next - (uint64_t)least) | ((uint64_t)most - next);
    }
    return !((signs[0] | signs[1]) >> 63);
}

static bool column_is_below(const struct block *block, size_t field, size_t count, int64_t limit) {
    return all_within(block, field, count, 0, limit - 1);
}

/* Their bounds are known, so no sum can overflow. */
static bool follow_each_other(const int64_t *starts, const int64_t *durations, size_t count) {
    two_words gaps = {0};
    size_t i = 1;
#pragma GCC unroll 4
    for (; i + 2 <= count; i += 2)
        gaps |= *(const two_words *)(starts + i) - *(const two_words *)(starts + i - 1) -
                *(const two_words *)(durations + i - 1);
    if (i < count) gaps[0] |= (uint64_t)(starts[i] - starts[i - 1] - durations[i - 1]);
    return !((gaps[0] | gaps[1]) >> 63);
}

static bool contents_are_sound(const struct block *block, const struct node *root,
                               const struct row_file *file) {
    int64_t starts[BLOCK_INTERVALS], durations[BLOCK_INTERVALS];
    size_t count = block->count, nodes = block->leaf_count + parents_of(block->leaf_count);
    if (!all_within(block, FIELD_START, count, -MAX_TIME_NS, 3 * MAX_TIME_NS) ||
        !all_within(block, FIELD_DURATION, count, 0, 4 * MAX_TIME_NS))
        return false;
    block_column(block, FIELD_START, starts);
    block_column(block, FIELD_DURATION, durations);
    if (starts[0] < root->span.start_ns || !follow_each_other(starts, durations, count)) return false;
    for (size_t field = FIELD_KIND; field < file->fields; field++)
        if (file->limits[field] && !column_is_below(block, field, count, file->limits[field])) return false;
    return starts[count - 1] + durations[count - 1] == root->span.end_ns && count == root->count &&
           all_within(block, file->fields + NODE_START, nodes, root->span.start_ns, root->span.end_ns) &&
           all_within(block, file->fields + NODE_LENGTH, nodes, 0, span_ns(root->span)) &&
           column_is_below(block, file->fields + NODE_KIND, nodes, file->limits[FIELD_KIND]) &&
           column_is_below(block, file->fields + NODE_BUSY, nodes, root->busy_ns + 1) &&
           column_is_below(block, file->fields + NODE_LEAD, nodes, root->busy_ns + 1);
}

const struct block *row_check_block(const struct row *row, size_t index) {
    static const union {
        struct block block;
        char room[sizeof(struct block) + (MAX_FIELDS + NODE_FIELDS) * sizeof(struct packed) + PACKED_SLACK];
    } LOST = {.room = {0}};
    struct row_file *file = row->file;
    enum part_state state = atomic_load_explicit(&file->states[index], memory_order_relaxed);
    const struct block *block = state == PART_DAMAGED ? NULL : stored_block(row, index);
    bool sound = state == PART_SOUND ||
                 (block && part_settle(file->mapping, &file->states[index], block,
                                       block_is_intact(file->mapping, block, file->fields, true) &&
                                           contents_are_sound(block, &row_level(row, 0)[index], file)));
    return sound && block ? block : &LOST.block;
}
