#include "store/row.h"

struct row *row_retain(struct row *row) {
    atomic_fetch_add_explicit(&row->references, 1, memory_order_relaxed);
    return row;
}

void row_release(struct row *row) {
    if (!row || atomic_fetch_sub(&row->references, 1) != 1) return;
    for (size_t i = 0; i < row->block_count; i++)
        block_release(row->blocks[i]);
    free(row);
}

/* One allocation holds the row, its levels, their nodes and the list of blocks. */
static struct row *allocate_row(size_t block_count) {
    size_t level_count = 1, node_count = block_count;
    for (size_t count = block_count; count > 1; level_count++)
        node_count += count = parents_of(count);
    struct row *row = malloc(sizeof *row + level_count * sizeof(struct level) +
                             node_count * sizeof(struct node) + block_count * sizeof(struct block *));
    if (!row) return NULL;
    atomic_init(&row->references, 1);
    row->count = 0;
    row->block_count = block_count;
    row->level_count = level_count;
    struct node *nodes = (struct node *)(row->levels + level_count);
    for (size_t level = 0, count = block_count; level < level_count;
         level++, nodes += count, count = parents_of(count))
        row->levels[level] = (struct level){nodes, count};
    row->blocks = (struct block **)nodes;
    return row;
}

struct row *row_create(const struct record_list *list) {
    struct block *tail = list->tail.count ? record_list_pack_tail(list) : NULL;
    if (list->tail.count && !tail) return NULL;
    struct row *row = allocate_row(list->blocks.count + (tail != NULL));
    if (!row) {
        block_release(tail);
        return NULL;
    }
    for (size_t i = 0; i < list->blocks.count; i++)
        row->blocks[i] = block_retain(list->blocks.at[i]);
    if (tail) row->blocks[list->blocks.count] = tail;
    for (size_t i = 0; i < row->block_count; i++) {
        row->levels[0].nodes[i] = row->blocks[i]->root;
        row->count += row->blocks[i]->count;
    }
    for (size_t level = 1; level < row->level_count; level++)
        nodes_summarise(row->levels[level - 1].nodes, row->levels[level - 1].count, row->levels[level].nodes);
    return row;
}

struct place row_seek(const struct row *row, int64_t time_ns) {
    struct place place = {row, 0, 0};
    for (size_t end = row->block_count; place.block < end;) {
        size_t middle = place.block + (end - place.block) / 2;
        if (row->levels[0].nodes[middle].span.end_ns < time_ns)
            place.block = middle + 1;
        else
            end = middle;
    }
    if (!place_valid(&place)) return place;
    const struct block *block = row->blocks[place.block];
    for (size_t end = block->count; place.index < end;) {
        size_t middle = place.index + (end - place.index) / 2;
        if (block_interval(block, middle).span.end_ns < time_ns)
            place.index = middle + 1;
        else
            end = middle;
    }
    struct span span = place_interval(&place).span;
    if (span.end_ns == time_ns && span.start_ns < time_ns) place_next(&place);
    return place;
}

bool place_previous(struct place *place) {
    if (!place->index && !place->block) return false;
    if (!place->index) place->index = place->row->blocks[--place->block]->count;
    place->index--;
    return true;
}

bool row_pick(const struct row *row, int64_t time_ns, int64_t reach_ns, struct place *found) {
    struct place after = row_seek(row, time_ns), before = after;
    int64_t to_after_ns =
        place_valid(&after) ? max64(place_interval(&after).span.start_ns - time_ns, 0) : INT64_MAX;
    int64_t to_before_ns = place_previous(&before) ? time_ns - place_interval(&before).span.end_ns : INT64_MAX;
    *found = to_after_ns <= to_before_ns ? after : before;
    return min64(to_after_ns, to_before_ns) <= reach_ns;
}

static int64_t busy_before(const struct row *row, int64_t time_ns) {
    struct place place = row_seek(row, time_ns);
    int64_t busy_ns = 0;
    size_t whole = place.block;
    for (size_t level = 0; whole; level++, whole /= FANOUT)
        for (size_t i = whole - whole % FANOUT; i < whole; i++)
            busy_ns += row->levels[level].nodes[i].busy_ns;
    if (!place_valid(&place)) return busy_ns;
    const struct block *block = row->blocks[place.block];
    size_t leaf = place.index / LEAF_INTERVALS;
    for (size_t i = 0; i < leaf; i++)
        busy_ns += block->leaves[i].busy_ns;
    for (size_t i = leaf * LEAF_INTERVALS; i < place.index; i++)
        busy_ns += block_field(block, FIELD_DURATION, i);
    return busy_ns + max64(time_ns - block_field(block, FIELD_START, place.index), 0);
}

int64_t row_busy_ns(const struct row *row, struct span window) {
    return busy_before(row, window.end_ns) - busy_before(row, window.start_ns);
}
