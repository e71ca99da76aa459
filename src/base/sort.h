/* sort.h - a binary search; and a stable sort and a heap for pairs. A pair is any struct of two 64-bit members,
 * of which the first is a signed key. */
#ifndef LANEVIEW_BASE_SORT_H
#define LANEVIEW_BASE_SORT_H

#include "base/vec.h"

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

/* The most common pair: it puts the items of another array in order of time. */
struct timed_index {
    int64_t time_ns;
    size_t index;
};

typedef VEC(struct timed_index) timed_index_vec;

#define AS_PAIRS(items)                                                                                        \
    __extension__({                                                                                            \
        _Static_assert(sizeof(__typeof__(*(items))) == 2 * sizeof(int64_t), "not a pair");                     \
        (items);                                                                                               \
    })

/* Stable, in linear time. False when out of memory, with the items as they were. */
#define sort_pairs(items, count) pairs_sort(AS_PAIRS(items), count)

/* These take a vec of pairs. A heap has its least key at index 0; among equal keys, the least second member. */
#define heap_build(heap) pairs_make_heap(AS_PAIRS((heap)->at), (heap)->count)
/* Call after raising the key at index 0. */
#define heap_sink(heap) pairs_sink(AS_PAIRS((heap)->at), (heap)->count)
/* False when out of memory. */
#define heap_push(heap, ...)                                                                                   \
    (vec_push(heap, __VA_ARGS__) && (pairs_raise(AS_PAIRS((heap)->at), (heap)->count), true))
#define heap_pop(heap) ((heap)->at[0] = (heap)->at[--(heap)->count], heap_sink(heap))

/* For the macros above. */
bool pairs_sort(void *items, size_t count);
void pairs_make_heap(void *items, size_t count);
void pairs_sink(void *items, size_t count);
void pairs_raise(void *items, size_t count);

/* One of each run of `stride` things, not always the first, so that no pattern in their order shows. */
static inline size_t pick_in_run(size_t run, size_t stride) {
    return run * stride + (size_t)(run * UINT64_C(0x9E3779B97F4A7C15) >> 40) % stride;
}

#endif
