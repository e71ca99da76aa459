/* table.h - records of a few integers each, as columns in blocks, on the heap or in a mapped file. It holds all
 * facts but intervals. A table never changes, so any thread may read it. A zeroed one is empty. */
#ifndef LANEVIEW_STORE_TABLE_H
#define LANEVIEW_STORE_TABLE_H

#include "store/block.h"
#include "store/mapping.h"
#include "store/record_list.h"

struct table_block {
    struct block *block;
    size_t first;      /* the index of its first record, */
    int64_t first_key; /* and that record's first field */
    _Atomic(enum part_state) state;
};

struct table {
    size_t fields, count;
    VEC(struct table_block) blocks;
    const struct mapping *mapping; /* that the blocks lie in, or NULL */
    bool has_short_blocks;         /* before the last, as where the shares of several processes meet */
};

typedef VEC(struct table) table_vec;

/* Makes a table of the list's records, in a stable order by those fields, and empties the list. False when out
 * of memory, as for the next two; the table is then empty. */
bool table_take(struct table *table, struct record_list *list, const size_t *keys, size_t key_count);
/* Of `count` records, which `fill` writes on any thread, a block's worth at a time. */
bool table_fill(struct table *table, size_t fields, size_t count, unsigned workers,
                void (*fill)(const void *context, size_t first, size_t count, int64_t *records),
                const void *context);
/* Adds a block of the table's mapping, which is checked when it is first read. */
bool table_add_mapped(struct table *table, const struct block *block, size_t count, int64_t first_key);
void table_free(struct table *table);
void tables_free(table_vec *tables);

/* Of the block with that number: its count of records; and the block, or NULL if it is damaged. */
size_t table_block_count(const struct table *table, size_t number);
const struct block *table_check_block(const struct table *table, size_t number);
size_t table_find_block(const struct table *table, size_t index);

/* The block that has the record, with its place there in `*index`; NULL if that block is damaged. */
static inline const struct block *table_locate(const struct table *table, size_t *index) {
    if (!table->blocks.at) return NULL;
    size_t number = table->has_short_blocks ? table_find_block(table, *index) : *index / BLOCK_INTERVALS;
    const struct table_block *entry = &table->blocks.at[number];
    *index -= entry->first;
    return atomic_load_explicit(&entry->state, memory_order_relaxed) == PART_SOUND
               ? entry->block
               : table_check_block(table, number);
}

/* False if the record is lost to damage. */
static inline bool table_get(const struct table *table, size_t index, int64_t *record) {
    const struct block *block = table_locate(table, &index);
    if (block) block_record(block, index, record);
    return block;
}

/* For a reader that has found nonsense in a record of a file: counts its block as damaged. Returns false. */
bool table_reject(const struct table *table, size_t index);

/* In a table that is in order of its first field: the index of the first record with at least that key. It
 * reads one block. */
size_t table_seek(const struct table *table, int64_t key);

/* That of a lane or counter; an empty one where the list has none. */
static inline const struct table *table_of(const table_vec *tables, size_t id) {
    static const struct table EMPTY = {0};
    return id < tables->count ? &tables->at[id] : &EMPTY;
}

#endif
