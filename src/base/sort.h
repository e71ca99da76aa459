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

/* The first index from `first` up to `end` for which the condition holds, or `end`. It must hold for all after
 * that one too. */
#define FIRST_WHERE(index, first, end, condition)                                                              \
    __extension__({                                                                                            \
        size_t low_ = (first), high_ = (end);                                                                  \
        while (low_ < high_) {                                                                                 \
            size_t index = low_ + (high_ - low_) / 2; /* NOLINT(bugprone-macro-parentheses): a declarator */   \
            if (condition)                                                                                     \
                high_ = (index);                                                                               \
            else                                                                                               \
                low_ = (index) + 1;                                                                            \
        }                                                                                                      \
        low_;                                                                                                  \
    })

/* In sorted items, the index of the first whose key is at least `key`; count if there is none. */
static inline size_t search_keyed(const struct keyed *items, size_t count, int64_t key) {
    return FIRST_WHERE(i, 0, count, items[i].key >= key);
}

/* A heap has its least (key, value) at index 0. */
void heap_build(keyed_vec *heap);
/* Call after raising the key at index 0. */
void heap_sink(keyed_vec *heap);
/* False when out of memory. */
bool heap_push(keyed_vec *heap, struct keyed item);
void heap_pop(keyed_vec *heap);

#endif
