/* vec.h - growable arrays. A zeroed one is empty. What grows one is false when memory has run out, and
 * then leaves it as it was. */
#ifndef LANEVIEW_BASE_VEC_H
#define LANEVIEW_BASE_VEC_H

#include "base/core.h"

#define VEC(type)                                                                                              \
    struct {                                                                                                   \
        type *at;                                                                                              \
        size_t count, capacity;                                                                                \
    }

#define VEC_ITEM_SIZE(v) sizeof(__typeof__(*(v)->at))
#define vec_reserve(v, n) ((n) <= (v)->capacity || vec_grow(&(v)->at, &(v)->capacity, (n), VEC_ITEM_SIZE(v)))
#define vec_push(v, ...) (vec_reserve(v, (v)->count + 1) && ((v)->at[(v)->count++] = (__VA_ARGS__), true))
/* Makes it at least n long; new items are zero. */
#define vec_extend(v, n)                                                                                       \
    ((n) <= (v)->count || (vec_reserve(v, n) && vec_zero((v)->at, &(v)->count, (n), VEC_ITEM_SIZE(v))))
#define vec_append(v, items, n)                                                                                \
    (vec_reserve(v, (v)->count + (n)) && vec_put((v)->at, &(v)->count, (items), (n), VEC_ITEM_SIZE(v)))
/* Fills v, whose old contents are not its own, with a copy of other. */
#define vec_copy(v, other) (memset((v), 0, sizeof *(v)), vec_append(v, (other)->at, (other)->count))
#define vec_free(v) (free((v)->at), (v)->at = NULL, (v)->count = (v)->capacity = 0)
#define vec_last(v) ((v)->at[(v)->count - 1])
#define vec_sort(v, compare) vec_order((v)->at, (v)->count, VEC_ITEM_SIZE(v), compare)
#define vec_sort_with(v, compare, context)                                                                     \
    ((v)->count ? qsort_r((v)->at, (v)->count, VEC_ITEM_SIZE(v), compare, (void *)(context)) : (void)0)
/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is a declarator */
#define vec_each(item, v)                                                                                      \
    for (__typeof__((v)->at + 0) item = (v)->at; item && item < (v)->at + (v)->count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef VEC(char) char_vec;
typedef VEC(bool) bool_vec;
typedef VEC(uint32_t) id_vec;
typedef VEC(int64_t) int64_vec;
typedef VEC(struct span) span_vec;
typedef VEC(const char *) text_vec;

bool vec_grow(void *address_of_items, size_t *capacity, size_t wanted, size_t size);
bool vec_zero(void *items, size_t *count, size_t wanted, size_t size);
bool vec_put(void *items, size_t *count, const void *more, size_t more_count, size_t size);
void vec_order(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

static inline int compare_ids(const void *a, const void *b) {
    return compare64(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* A flag that is false until it has been set. */
static inline bool flag_at(const bool_vec *flags, size_t index) {
    return index < flags->count && flags->at[index];
}

static inline bool flag_any(const bool_vec *flags) {
    return flags->count && memchr(flags->at, true, flags->count);
}

static inline bool flag_set(bool_vec *flags, size_t index) {
    return vec_extend(flags, index + 1) && (flags->at[index] = true);
}

static inline void flag_toggle(bool_vec *flags, size_t index) {
    if (vec_extend(flags, index + 1)) flags->at[index] = !flags->at[index];
}

#endif
