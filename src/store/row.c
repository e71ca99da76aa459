#include "store/row.h"

#include "base/sort.h"

struct row *row_retain(struct row *row) {
    atomic_fetch_add_explicit(&row->references, 1, memory_order_relaxed);
    return row;
}

void row_release(struct row *row) {
    if (!row || atomic_fetch_sub(&row->references, 1) != 1) return;
    for (size_t i = row->spilled_count; row->blocks && i < row->block_count; i++)
        block_release(row->blocks[i]);
    for (size_t i = 0; i < row->block_count / STRETCH_BLOCKS; i++)
        free(row->memos[i]);
    for (size_t i = 0; row->file && i < row->level_count; i++)
        free((void *)row->file->rebuilt[i]);
    if (row->file) free((void *)row->file->states);
    free(row->file);
    free(row->masks);
    free(row);
}

const void *row_keep_memo(const struct row *row, size_t stretch, void *memo) {
    void *first = NULL;
    if (atomic_compare_exchange_strong(&row->memos[stretch], &first, memo)) return memo;
    free(memo);
    return first;
}

/* One allocation holds the row, its levels and its memos; and unless it is mapped, their nodes and the list of
 * blocks. */
static struct row *allocate_row(size_t block_count, bool mapped) {
    size_t level_count = 1, node_count = block_count, stretches = block_count / STRETCH_BLOCKS;
    for (size_t count = block_count; count > 1; level_count++)
        node_count += count = parents_of(count);
    struct row *row =
        malloc(sizeof *row + level_count * sizeof(struct level) + stretches * sizeof *row->memos +
               (mapped ? 0 : node_count * sizeof(struct node) + block_count * sizeof(struct block *)));
    if (!row) return NULL;
    *row = (struct row){.references = 1, .block_count = block_count, .level_count = level_count};
    row->memos = (void *)(row->levels + level_count);
    for (size_t i = 0; i < stretches; i++)
        atomic_init(&row->memos[i], NULL);
    struct node *nodes = (struct node *)(row->memos + stretches);
    for (size_t level = 0, count = block_count; level < level_count;
         level++, nodes += mapped ? 0 : count, count = parents_of(count))
        row->levels[level] = (struct level){nodes, count};
    if (!mapped) row->blocks = (struct block **)nodes;
    return row;
}

struct row *row_allocate_mapped(size_t block_count) {
    struct row *row = allocate_row(block_count, true);
    if (row && (row->file = allocate(
                    1, sizeof *row->file + row->level_count * (sizeof(struct mapped_part) + sizeof(void *))))) {
        row->file->rebuilt = (void *)(row->file->levels + row->level_count);
        if ((row->file->states = allocate(block_count, sizeof *row->file->states))) return row;
    }
    row_release(row);
    return NULL;
}

struct row *row_create(const struct record_list *list) {
    struct block *tail = NULL;
    struct node tail_root;
    if (!record_list_pack(list, list->tail.at, list->tail.count / list->fields, &tail, &tail_root)) return NULL;
    struct row *row = allocate_row(list->blocks.count + (tail != NULL), false);
    if (!row) {
        block_release(tail);
        return NULL;
    }
    row->spilled_count = list->spill ? list->blocks.count : 0;
    for (size_t i = 0; i < row->block_count; i++) {
        bool whole = i < list->blocks.count;
        row->blocks[i] = !whole ? tail : list->spill ? list->blocks.at[i] : block_retain(list->blocks.at[i]);
        row->count += (((struct node *)row->levels[0].nodes)[i] = whole ? list->roots.at[i] : tail_root).count;
    }
    for (size_t level = 1; level < row->level_count; level++)
        nodes_summarise(row->levels[level - 1].nodes, row->levels[level - 1].count,
                        (struct node *)row->levels[level].nodes);
    return row;
}

struct place row_place_from(const struct row *row, size_t block, size_t index) {
    for (; block < row->block_count; block++, index = 0) {
        const struct block *at = row_block(row, block);
        while (row->masks && index < at->count && !mask_has(&row->masks[block], index))
            index++;
        if (index < at->count) return (struct place){row, block, index, at};
    }
    return (struct place){row, row->block_count, 0, NULL};
}

static size_t block_reaching(const struct row *row, int64_t time_ns) {
    if (row_root(row).span.end_ns < time_ns) return row->block_count;
    if (row_root(row).span.start_ns >= time_ns) return 0;
    const struct node *roots = row_level(row, 0);
    return FIRST_WHERE(i, 0, row->block_count, roots[i].span.end_ns >= time_ns);
}

struct place row_seek(const struct row *row, int64_t time_ns) {
    struct place place = row_place(row, row->count ? block_reaching(row, time_ns) : 0, 0);
    if (!place_valid(&place)) return place;
    place =
        row_place_from(row, place.block,
                       FIRST_WHERE(i, 0, place.at->count, block_interval(place.at, i).span.end_ns >= time_ns));
    struct span span = place_valid(&place) ? place_interval(&place).span : NO_TIME;
    if (span.end_ns == time_ns && span.start_ns < time_ns) place_next(&place);
    return place;
}

bool place_previous(struct place *place) {
    const struct row *row = place->row;
    size_t block = place->block, index = place->index;
    do {
        while (!index && block)
            index = row_block(row, --block)->count;
        if (!index--) return false;
    } while (row->masks && !mask_has(&row->masks[block], index));
    *place = row_place(row, block, index);
    return place_valid(place);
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
    if (time_ns <= row_root(row).span.start_ns) return 0;
    if (time_ns >= row_root(row).span.end_ns) return row_root(row).busy_ns;
    struct place place = row_seek(row, time_ns);
    int64_t busy_ns = 0;
    for (size_t level = 0, whole = place.block; whole; level++, whole /= FANOUT)
        for (size_t i = whole - whole % FANOUT; i < whole; i++)
            busy_ns = sum64(busy_ns, row_level(row, level)[i].busy_ns);
    if (!place_valid(&place)) return busy_ns;
    const struct mask *mask = row_mask(row, place.block);
    size_t leaves = mask ? 0 : place.index / LEAF_INTERVALS;
    for (size_t i = 0; i < leaves; i++)
        busy_ns = sum64(busy_ns, block_leaf(place.at, i).busy_ns);
    for (size_t i = leaves * LEAF_INTERVALS; i < place.index; i++)
        if (!mask || mask_has(mask, i)) busy_ns = sum64(busy_ns, block_field(place.at, FIELD_DURATION, i));
    return sum64(busy_ns, max64(time_ns - block_field(place.at, FIELD_START, place.index), 0));
}

int64_t row_busy_ns(const struct row *row, struct span window) {
    return busy_before(row, window.end_ns) - busy_before(row, window.start_ns);
}
