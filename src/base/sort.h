/* sort.h - a stable sort and a heap, both over 64-bit keys. */
#ifndef LANEVIEW_BASE_SORT_H
#define LANEVIEW_BASE_SORT_H

#include "base/vec.h"

struct keyed {
    int64_t key;
    uint64_t value;
};

typedef VEC(struct keyed) keyed_vec;

/* Stable, in linear time. False when out of memory, with the items as they were. */
bool sort_keyed(struct keyed *items, size_t count);

/* In sorted items, the index of the first whose key is at least `key`; count if there is none. */
static inline size_t search_keyed(const struct keyed *items, size_t count, int64_t key) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (items[middle].key < key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* A heap has its least (key, value) at index 0. */
void heap_build(keyed_vec *heap);
/* Call after raising the key at index 0. */
void heap_sink(keyed_vec *heap);
/* False when out of memory. */
bool heap_push(keyed_vec *heap, struct keyed item);
void heap_pop(keyed_vec *heap);

#endif
