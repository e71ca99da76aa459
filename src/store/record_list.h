/* record_list.h - records of a few integers each, packed into blocks as they are added. It holds a row while
 * that is being written, and events that must wait until they can be sorted. */
#ifndef LANEVIEW_STORE_RECORD_LIST_H
#define LANEVIEW_STORE_RECORD_LIST_H

#include "base/vec.h"
#include "store/record.h"

struct block;
struct node;
struct spill;

/* Zero it and set `fields`, and `indexed` if the records are the intervals of a row. */
struct record_list {
    size_t fields, count;
    bool indexed;
    struct spill *spill; /* where its blocks go; NULL for the heap */
    VEC(struct block *) blocks;
    VEC(struct node) roots; /* of those, if it is indexed */
    int64_vec tail;         /* records that do not fill a block yet */
};

bool record_list_make_room(struct record_list *list);

/* False when out of memory. */
static inline bool record_list_add(struct record_list *list, const int64_t *record) {
    size_t fields = list->fields;
    if (list->tail.count == list->tail.capacity && !record_list_make_room(list)) return false;
    int64_t *to = list->tail.at + list->tail.count;
    list->tail.count += fields;
    list->count++;
    for (size_t i = 0; i < fields; i++) {
        to[i] = record[i];
        __asm__(""); /* or the loop becomes a call of memmove, which takes several times as long */
    }
    return true;
}

/* Makes blocks of the records as the list would, all full but the last, and changes nothing in it. `roots` is
 * for an indexed list. False, with none made, when memory or the disk is full. */
bool record_list_pack(const struct record_list *list, const int64_t *records, size_t count,
                      struct block **blocks, struct node *roots);

/* Takes over such a block, for an indexed list. False, with the block released, when out of memory. */
bool record_list_take(struct record_list *list, struct block *block, const struct node *root);

/* These two are for a list whose blocks are all full. */
void record_list_get(const struct record_list *list, size_t index, int64_t *record);
/* Calls visit for each record, in a stable order by the first field. False when out of memory. */
bool record_list_visit_sorted(const struct record_list *list,
                              void (*visit)(void *context, const int64_t *record), void *context);

/* Fills `copy`, which shares the blocks. Free it whether this succeeds or not. */
bool record_list_copy(struct record_list *copy, const struct record_list *list);

/* Leaves it empty and usable. */
void record_list_free(struct record_list *list);

#endif
