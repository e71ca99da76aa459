/* record_list.h - records of a few integers each, packed into blocks as they are added. It holds a row while
 * that is being written, and events that must wait until they can be sorted. */
#ifndef LANEVIEW_STORE_RECORD_LIST_H
#define LANEVIEW_STORE_RECORD_LIST_H

#include "base/vec.h"
#include "store/record.h"

struct block;

/* Zero it and set `fields`, and `indexed` if the records are the intervals of a row. */
struct record_list {
    size_t fields, count;
    bool indexed;
    VEC(struct block *) blocks;
    int64_vec tail; /* records that do not fill a block yet */
};

bool record_list_make_room(struct record_list *list);

/* False when out of memory. */
static inline bool record_list_add(struct record_list *list, const int64_t *record) {
    size_t fields = list->fields;
    if (list->tail.count == list->tail.capacity && !record_list_make_room(list)) return false;
    int64_t *to = list->tail.at + list->tail.count;
    list->tail.count += fields;
    list->count++;
    for (size_t i = 0; i < fields; i++)
        to[i] = record[i];
    return true;
}

/* Adds a whole block without copying it. False when out of memory. */
bool record_list_share(struct record_list *list, struct block *block);

/* The tail as a block, for the caller to release. NULL when out of memory; the tail must not be empty. */
struct block *record_list_pack_tail(const struct record_list *list);

/* These two are for a list that shares no block. */
void record_list_get(const struct record_list *list, size_t index, int64_t *record);
/* Calls visit for each record, in a stable order by the first field. False when out of memory. */
bool record_list_visit_sorted(const struct record_list *list,
                              void (*visit)(void *context, const int64_t *record), void *context);

/* Leaves it empty and usable. */
void record_list_free(struct record_list *list);

#endif
