/* merge.c - rebuilds a lane whose intervals came out of order, by merging its rows and its sorted late records.
 */
#include <malloc.h>

#include "base/sort.h"
#include "builder/stacker.h"
#include "store/block.h"

struct start_key {
    int64_t key; /* its start; and then, among equal starts, its rank */
    size_t offset;
};

typedef VEC(struct start_key) start_key_vec;

enum { CHUNK_BLOCKS = 1024, TRIM_BLOCKS = 1024 };

/* Records in order, which are read a block at a time and let go. */
struct feed {
    struct record_list list;
    size_t next_block;
    int64_vec unpacked;
    const int64_t *at, *end;
};

struct merging {
    struct stacker *stacker;
    size_t fields;
    VEC(struct feed) feeds; /* the rows from the top down, and then the late records as they came */
    int64_vec equals;       /* the records with the present start, where there are several */
    timed_index_vec heap;   /* of the feeds */
    start_key_vec order;
    size_t blocks_freed;
};

/* The allocator would keep what other threads got from it for those threads alone. */
static void unpack(struct merging *merging, struct block **block, int64_t *records) {
    int64_t values[BLOCK_INTERVALS];
    for (size_t field = 0, fields = merging->fields, count = (*block)->count; field < fields; field++) {
        block_column(*block, field, values);
        for (size_t i = 0; i < count; i++)
            records[i * fields + field] = values[i];
    }
    block_release(*block);
    *block = NULL;
    if (++merging->blocks_freed % TRIM_BLOCKS == 0) malloc_trim(0);
}

/* False at its end. */
static bool refill(struct merging *merging, struct feed *feed) {
    struct record_list *list = &feed->list;
    size_t size = 0;
    if (feed->next_block < list->blocks.count) {
        size = list->blocks.at[feed->next_block]->count * merging->fields;
        unpack(merging, &list->blocks.at[feed->next_block], feed->unpacked.at);
        feed->at = feed->unpacked.at;
    } else if (feed->next_block == list->blocks.count) {
        size = list->tail.count;
        feed->at = list->tail.at;
    }
    feed->next_block++;
    if (size) feed->end = feed->at + size;
    return size;
}

/* False when out of memory. The feed is empty if `at` is `end`. */
static bool open_feed(struct merging *merging, struct feed *feed) {
    if (feed->list.blocks.count && !vec_reserve(&feed->unpacked, BLOCK_INTERVALS * merging->fields))
        return false;
    if (!refill(merging, feed)) feed->at = feed->end;
    return true;
}

/* Puts what starts before then back on its row, mostly in whole blocks, since no later interval can move it. */
static bool put_back(struct merging *merging, struct feed *feed, int64_t until_ns, struct stacker_row *row) {
    struct record_list *old = &feed->list;
    for (; feed->next_block + 1 < old->blocks.count &&
           old->roots.at[feed->next_block + 1].span.start_ns < until_ns;
         feed->next_block++) {
        struct block *block = old->blocks.at[feed->next_block];
        old->blocks.at[feed->next_block] = NULL;
        if (!record_list_take(&row->list, block, &old->roots.at[feed->next_block])) return false;
        row->end_ns = old->roots.at[feed->next_block].span.end_ns;
    }
    if (!open_feed(merging, feed)) return false;
    while (feed->at != feed->end && feed->at[FIELD_START] < until_ns) {
        if (!record_list_add(&row->list, feed->at)) return false;
        row->end_ns = feed->at[FIELD_START] + feed->at[FIELD_DURATION];
        if ((feed->at += merging->fields) == feed->end && !refill(merging, feed)) feed->at = feed->end;
    }
    return true;
}

/* The feeds are the rows, so far. */
static bool keep_before(struct merging *merging, int64_t until_ns) {
    struct stacker *stacker = merging->stacker;
    bool ok = true;
    for (size_t i = 0; ok && i < merging->feeds.count; i++) {
        struct stacker_row row = {{merging->fields, .indexed = true, .spill = stacker->late.spill},
                                  .changed = true};
        ok = put_back(merging, &merging->feeds.at[i], until_ns, &row);
        stacker->placed += (int64_t)row.list.count;
        if (row.list.count)
            stacker->rows.at[stacker->rows.count++] = row;
        else
            record_list_free(&row.list);
    }
    stacker->depth = stacker->rows.count;
    return ok;
}

/* By start, then by rank, and otherwise as they are. */
static bool sort_records(struct merging *merging, const int64_t *records, size_t size) {
    start_key_vec *order = &merging->order;
    order->count = 0;
    for (size_t at = 0; at < size; at += merging->fields)
        if (!vec_push(order, (struct start_key){records[at + FIELD_START], at})) return false;
    bool ok = sort_pairs(order->at, order->count);
    for (size_t first = 0, end; ok && first < order->count; first = end) {
        for (end = first + 1; end < order->count && order->at[end].key == order->at[first].key;)
            end++;
        for (size_t i = first; end - first > 1 && i < end; i++)
            order->at[i].key = stacker_rank(records + order->at[i].offset);
        ok = end - first == 1 || sort_pairs(order->at + first, end - first);
    }
    return ok;
}

/* Sorts the late records a chunk at a time, each into a feed of its own. */
static bool feed_late(struct merging *merging, struct record_list *late) {
    size_t fields = merging->fields;
    int64_vec chunk = {0};
    bool ok = vec_reserve(&chunk, min_size(late->count, (size_t)(CHUNK_BLOCKS + 1) * BLOCK_INTERVALS) * fields);
    for (size_t block = 0, left = late->count; ok && left; left -= chunk.count / fields) {
        for (chunk.count = 0;
             block < late->blocks.count && chunk.count < (size_t)CHUNK_BLOCKS * BLOCK_INTERVALS * fields;
             chunk.count += BLOCK_INTERVALS * fields)
            unpack(merging, &late->blocks.at[block++], chunk.at + chunk.count);
        bool last = block == late->blocks.count;
        ok = (!last || vec_append(&chunk, late->tail.at, late->tail.count)) &&
             sort_records(merging, chunk.at, chunk.count) &&
             vec_push(&merging->feeds, (struct feed){.list = {.fields = fields, .spill = late->spill}}) &&
             (!last || vec_reserve(&vec_last(&merging->feeds).list.tail, chunk.count));
        for (size_t i = 0; ok && i < merging->order.count; i++)
            ok = record_list_add(&vec_last(&merging->feeds).list, chunk.at + merging->order.at[i].offset);
        ok = ok && open_feed(merging, &vec_last(&merging->feeds));
    }
    vec_free(&chunk);
    return ok;
}

static inline bool place(const struct merging *merging, struct record_filter filter, const int64_t *record,
                         int64_t *left) {
    if ((!filter.keep || filter.keep(filter.context, record)) && !stacker_add(merging->stacker, record))
        return false;
    --*left;
    return true;
}

static inline void advance(struct merging *merging) {
    timed_index_vec *heap = &merging->heap;
    struct feed *feed = &merging->feeds.at[heap->at->index];
    if ((feed->at += merging->fields) == feed->end && !refill(merging, feed)) {
        heap_pop(heap);
        return;
    }
    heap->at->time_ns = feed->at[FIELD_START];
    if (heap->count > 1) heap_sink(heap);
}

/* Whether the first of the heap may be placed at once, since no other feed has its start. */
static inline bool stands_alone(const timed_index_vec *heap) {
    return (heap->count < 2 || heap->at[1].time_ns > heap->at->time_ns) &&
           (heap->count < 3 || heap->at[2].time_ns > heap->at->time_ns);
}

static bool merge(struct merging *merging, struct record_filter filter, int64_t *left) {
    timed_index_vec *heap = &merging->heap;
    int64_vec *equals = &merging->equals;
    for (size_t i = 0; i < merging->feeds.count; i++) {
        struct feed *feed = &merging->feeds.at[i];
        if (feed->at != feed->end && !heap_push(heap, (struct timed_index){feed->at[FIELD_START], i}))
            return false;
    }
    while (heap->count) {
        if (stands_alone(heap)) {
            if (!place(merging, filter, merging->feeds.at[heap->at->index].at, left)) return false;
            advance(merging);
            continue;
        }
        equals->count = 0;
        for (int64_t start_ns = heap->at->time_ns; heap->count && heap->at->time_ns == start_ns;
             advance(merging))
            if (!vec_append(equals, merging->feeds.at[heap->at->index].at, merging->fields)) return false;
        if (!sort_records(merging, equals->at, equals->count)) return false;
        vec_each (entry, &merging->order)
            if (!place(merging, filter, equals->at + entry->offset, left)) return false;
    }
    return true;
}

bool stacker_rebuild(struct stacker *stacker, struct record_filter filter) {
    struct merging merging = {stacker, stacker->late.fields};
    if (!vec_reserve(&merging.feeds, stacker->rows.count + 1)) return false;
    struct record_list late = stacker->late;
    int64_t left = stacker->placed + (int64_t)late.count;
    vec_each (row, &stacker->rows)
        merging.feeds.at[merging.feeds.count++] = (struct feed){.list = row->list};
    stacker->late = (struct record_list){.fields = late.fields, .spill = late.spill};
    stacker->rows.count = stacker->depth = 0;
    stacker->last_start_ns = INT64_MIN;
    stacker->placed = 0;
    stacker->crossed &= !filter.keep;
    bool ok = keep_before(&merging, filter.keep || !late.count ? INT64_MIN : stacker->late_from_ns);
    left -= stacker->placed;
    ok = ok && feed_late(&merging, &late) && merge(&merging, filter, &left);
    stacker->lost += left;
    stacker->displaced = stacker->promised - (stacker->rows.count ? stacker->rows.at->list.count : 0);
    record_list_free(&late);
    vec_each (feed, &merging.feeds) {
        record_list_free(&feed->list);
        vec_free(&feed->unpacked);
    }
    vec_free(&merging.feeds);
    vec_free(&merging.equals);
    vec_free(&merging.heap);
    vec_free(&merging.order);
    return ok;
}
