#include "store/table.h"

#include "base/sort.h"

size_t table_block_count(const struct table *table, size_t number) {
    const struct table_block *entry = &table->blocks.at[number];
    return (number + 1 < table->blocks.count ? entry[1].first : table->count) - entry->first;
}

void table_free(struct table *table) {
    for (size_t i = 0; !table->mapping && i < table->blocks.count; i++)
        block_release(table->blocks.at[i].block);
    vec_free(&table->blocks);
    table->count = 0;
}

void tables_free(table_vec *tables) {
    vec_each (table, tables)
        table_free(table);
    vec_free(tables);
}

static bool allocate_blocks(struct table *table, size_t fields, size_t count) {
    size_t blocks = (count + BLOCK_INTERVALS - 1) / BLOCK_INTERVALS;
    *table = (struct table){.fields = fields};
    if (blocks && !(table->blocks.at = allocate(blocks, sizeof *table->blocks.at))) return false;
    table->blocks.count = table->blocks.capacity = blocks;
    table->count = count;
    return true;
}

static void set_block(struct table *table, size_t number, struct block *block) {
    table->blocks.at[number] =
        (struct table_block){block, number * BLOCK_INTERVALS, block_field(block, 0, 0), PART_SOUND};
}

struct filling {
    struct table *table;
    void (*fill)(const void *context, size_t first, size_t count, int64_t *records);
    const void *context;
    atomic_bool failed;
};

static void fill_block(void *context, size_t number, unsigned worker) {
    (void)worker;
    struct filling *filling = context;
    struct table *table = filling->table;
    size_t first = number * BLOCK_INTERVALS, count = min_size(BLOCK_INTERVALS, table->count - first);
    int64_t records[BLOCK_INTERVALS * MAX_FIELDS];
    struct block *block;
    filling->fill(filling->context, first, count, records);
    if (record_list_pack(&(struct record_list){.fields = table->fields}, records, count, &block, NULL))
        set_block(table, number, block);
    else
        filling->failed = true;
}

bool table_fill(struct table *table, size_t fields, size_t count, unsigned workers,
                void (*fill)(const void *, size_t, size_t, int64_t *), const void *context) {
    enum { BLOCKS_WORTH_A_THREAD = 64 };
    struct filling filling = {table, fill, context, !allocate_blocks(table, fields, count)};
    size_t blocks = table->blocks.count;
    if (blocks < BLOCKS_WORTH_A_THREAD)
        for (size_t number = 0; number < blocks; number++)
            fill_block(&filling, number, 0);
    else
        parallel_for(blocks, (unsigned)min_size(workers, blocks / BLOCKS_WORTH_A_THREAD + 1), fill_block,
                     &filling);
    if (filling.failed) table_free(table);
    return !filling.failed;
}

static int64_t field_of(const struct record_list *list, size_t index, size_t field) {
    size_t number = index / BLOCK_INTERVALS, place = index % BLOCK_INTERVALS;
    return number < list->blocks.count ? block_field(list->blocks.at[number], field, place)
                                       : list->tail.at[place * list->fields + field];
}

static bool is_in_order(const struct record_list *list, const size_t *keys, size_t key_count) {
    for (size_t i = 1; key_count && i < list->count; i++) {
        int order = 0;
        for (size_t key = 0; !order && key < key_count; key++)
            order = compare64(field_of(list, i - 1, keys[key]), field_of(list, i, keys[key]));
        if (order > 0) return false;
    }
    return true;
}

/* By the first key, and then each run of equals by the next. */
static bool sort_by(const struct record_list *list, struct record_key *order, size_t count, const size_t *keys,
                    size_t key_count) {
    if (count < 2 || !key_count) return true;
    for (size_t i = 0; i < count; i++)
        order[i].field = field_of(list, order[i].index, *keys);
    bool enough = sort_pairs(order, count);
    for (size_t first = 0, end; enough && key_count > 1 && first < count; first = end) {
        for (end = first + 1; end < count && order[end].field == order[first].field;)
            end++;
        enough = sort_by(list, order + first, end - first, keys + 1, key_count - 1);
    }
    return enough;
}

struct reordering {
    const struct record_list *list;
    const struct record_key *order;
};

static void fill_in_order(const void *context, size_t first, size_t count, int64_t *records) {
    const struct reordering *reordering = context;
    for (size_t i = 0; i < count; i++)
        record_list_get(reordering->list, reordering->order[first + i].index,
                        records + i * reordering->list->fields);
}

static bool take_sorted(struct table *table, const struct record_list *list, const size_t *keys,
                        size_t key_count) {
    struct record_key *order = malloc(list->count * sizeof *order);
    for (size_t i = 0; order && i < list->count; i++)
        order[i].index = i;
    bool taken = order && sort_by(list, order, list->count, keys, key_count) &&
                 table_fill(table, list->fields, list->count, core_count(), fill_in_order,
                            &(struct reordering){list, order});
    free(order);
    return taken;
}

static bool take_blocks(struct table *table, const struct record_list *list) {
    struct block *tail = NULL;
    if (list->tail.count &&
        !record_list_pack(list, list->tail.at, list->tail.count / list->fields, &tail, NULL))
        return false;
    if (!allocate_blocks(table, list->fields, list->count)) {
        block_release(tail);
        return false;
    }
    for (size_t i = 0; i < list->blocks.count; i++)
        set_block(table, i, block_retain(list->blocks.at[i]));
    if (tail) set_block(table, list->blocks.count, tail);
    return true;
}

bool table_take(struct table *table, struct record_list *list, const size_t *keys, size_t key_count) {
    *table = (struct table){.fields = list->fields};
    bool taken = is_in_order(list, keys, key_count) ? take_blocks(table, list)
                                                    : take_sorted(table, list, keys, key_count);
    record_list_free(list);
    return taken;
}

bool table_add_mapped(struct table *table, const struct block *block, size_t count, int64_t first_key) {
    table->has_short_blocks |= table->count % BLOCK_INTERVALS != 0;
    if (!vec_push(&table->blocks,
                  (struct table_block){(struct block *)block, table->count, first_key, PART_UNCHECKED}))
        return false;
    table->count += count;
    return true;
}

const struct block *table_check_block(const struct table *table, size_t number) {
    struct table_block *entry = &table->blocks.at[number];
    const struct block *block = entry->block;
    if (entry->state == PART_UNCHECKED)
        part_settle(table->mapping, &entry->state, block,
                    block_is_intact(table->mapping, block, table->fields, false) &&
                        block->count == table_block_count(table, number) &&
                        block_field(block, 0, 0) == entry->first_key);
    return entry->state == PART_SOUND ? block : NULL;
}

size_t table_find_block(const struct table *table, size_t index) {
    return FIRST_WHERE(i, 0, table->blocks.count, table->blocks.at[i].first > index) - 1;
}

bool table_reject(const struct table *table, size_t index) {
    struct table_block *entry = &table->blocks.at[table_find_block(table, index)];
    if (table->mapping) part_settle(table->mapping, &entry->state, entry->block, false);
    return false;
}

size_t table_seek(const struct table *table, int64_t key) {
    size_t after = FIRST_WHERE(i, 0, table->blocks.count, table->blocks.at[i].first_key >= key);
    if (!after) return 0;
    const struct block *block = table_check_block(table, after - 1);
    size_t count = table_block_count(table, after - 1);
    return table->blocks.at[after - 1].first +
           (block ? FIRST_WHERE(i, 0, count, block_field(block, 0, i) >= key) : count);
}
