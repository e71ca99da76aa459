#include "model/row.h"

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

static struct block *pack_tail(const struct row_writer *writer) {
    return block_create(writer->tail.at, writer->tail.count / writer->fields, writer->fields);
}

bool row_writer_flush(struct row_writer *writer) {
    if (!writer->tail.count) return true;
    struct block *block = vec_reserve(&writer->blocks, writer->blocks.count + 1) ? pack_tail(writer) : NULL;
    if (!block) return false;
    writer->blocks.at[writer->blocks.count++] = block;
    writer->tail.count = 0;
    return true;
}

bool row_writer_make_room(struct row_writer *writer) {
    /* The tail doubles from one record, so it is full at exactly one block. */
    if (writer->tail.count == BLOCK_INTERVALS * writer->fields) return row_writer_flush(writer);
    return vec_reserve(&writer->tail, writer->tail.count + writer->fields);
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

struct row *row_writer_snapshot(const struct row_writer *writer) {
    struct block *tail = writer->tail.count ? pack_tail(writer) : NULL;
    if (writer->tail.count && !tail) return NULL;
    struct row *row = allocate_row(writer->blocks.count + (tail != NULL));
    if (!row) {
        block_release(tail);
        return NULL;
    }
    for (size_t i = 0; i < writer->blocks.count; i++)
        row->blocks[i] = block_retain(writer->blocks.at[i]);
    if (tail) row->blocks[writer->blocks.count] = tail;
    for (size_t i = 0; i < row->block_count; i++) {
        row->levels[0].nodes[i] = row->blocks[i]->root;
        row->count += row->blocks[i]->count;
    }
    for (size_t level = 1; level < row->level_count; level++)
        nodes_summarise(row->levels[level - 1].nodes, row->levels[level - 1].count, row->levels[level].nodes);
    return row;
}

void row_writer_free(struct row_writer *writer) {
    vec_each (block, &writer->blocks)
        block_release(*block);
    vec_free(&writer->blocks);
    vec_free(&writer->tail);
}

struct cursor row_seek(const struct row *row, int64_t time_ns) {
    struct cursor cursor = {row, 0, 0};
    for (size_t end = row->block_count; cursor.block < end;) {
        size_t middle = cursor.block + (end - cursor.block) / 2;
        if (row->levels[0].nodes[middle].span.end_ns < time_ns)
            cursor.block = middle + 1;
        else
            end = middle;
    }
    if (!cursor_valid(&cursor)) return cursor;
    const struct block *block = row->blocks[cursor.block];
    for (size_t end = block->count; cursor.index < end;) {
        size_t middle = cursor.index + (end - cursor.index) / 2;
        if (block_interval(block, middle).span.end_ns < time_ns)
            cursor.index = middle + 1;
        else
            end = middle;
    }
    struct span span = cursor_interval(&cursor).span;
    if (span.end_ns == time_ns && span.start_ns < time_ns) cursor_next(&cursor);
    return cursor;
}

bool cursor_previous(struct cursor *cursor) {
    if (!cursor->index && !cursor->block) return false;
    if (!cursor->index) cursor->index = cursor->row->blocks[--cursor->block]->count;
    cursor->index--;
    return true;
}

bool row_pick(const struct row *row, int64_t time_ns, int64_t reach_ns, struct cursor *found) {
    struct cursor after = row_seek(row, time_ns), before = after;
    int64_t to_after_ns =
        cursor_valid(&after) ? max64(cursor_interval(&after).span.start_ns - time_ns, 0) : INT64_MAX;
    int64_t to_before_ns =
        cursor_previous(&before) ? time_ns - cursor_interval(&before).span.end_ns : INT64_MAX;
    *found = to_after_ns <= to_before_ns ? after : before;
    return min64(to_after_ns, to_before_ns) <= reach_ns;
}

static int64_t busy_before(const struct row *row, int64_t time_ns) {
    struct cursor cursor = row_seek(row, time_ns);
    int64_t busy_ns = 0;
    size_t whole = cursor.block;
    for (size_t level = 0; whole; level++, whole /= FANOUT)
        for (size_t i = whole - whole % FANOUT; i < whole; i++)
            busy_ns += row->levels[level].nodes[i].busy_ns;
    if (!cursor_valid(&cursor)) return busy_ns;
    const struct block *block = row->blocks[cursor.block];
    size_t leaf = cursor.index / LEAF_INTERVALS;
    for (size_t i = 0; i < leaf; i++)
        busy_ns += block->leaves[i].busy_ns;
    for (size_t i = leaf * LEAF_INTERVALS; i < cursor.index; i++)
        busy_ns += block_field(block, FIELD_DURATION, i);
    return busy_ns + max64(time_ns - block_field(block, FIELD_START, cursor.index), 0);
}

int64_t row_busy_ns(const struct row *row, struct span window) {
    return busy_before(row, window.end_ns) - busy_before(row, window.start_ns);
}
