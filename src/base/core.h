/* core.h - what every file needs: the standard types, a few arithmetic helpers, and spans of time. */
#ifndef LANEVIEW_BASE_CORE_H
#define LANEVIEW_BASE_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* The id of nothing: no lane, no kind, no name. */
#define NO_ID UINT32_MAX

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

struct span {
    int64_t start_ns, end_ns; /* start included, end excluded */
};

static inline int64_t min64(int64_t a, int64_t b) {
    return a < b ? a : b;
}
static inline int64_t max64(int64_t a, int64_t b) {
    return a > b ? a : b;
}
static inline int64_t clamp64(int64_t value, int64_t low, int64_t high) {
    return max64(low, min64(value, high));
}
static inline int min_int(int a, int b) {
    return a < b ? a : b;
}
static inline int max_int(int a, int b) {
    return a > b ? a : b;
}
static inline int clamp_int(int value, int low, int high) {
    return max_int(low, min_int(value, high));
}
static inline size_t max_size(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}
static inline int compare64(int64_t a, int64_t b) {
    return (a > b) - (a < b);
}

/* Sums of amounts that are not negative stop at INT64_MAX (292 years) instead of wrapping. */
static inline int64_t sum64(int64_t a, int64_t b) {
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

static inline int64_t product64(int64_t a, int64_t b) {
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

static inline int64_t span_ns(struct span span) {
    return span.end_ns - span.start_ns;
}

static inline bool span_holds(struct span span, int64_t time_ns) {
    return time_ns >= span.start_ns && time_ns <= span.end_ns;
}

static inline bool span_contains(struct span outer, struct span inner) {
    return inner.start_ns >= outer.start_ns && inner.end_ns <= outer.end_ns;
}

static inline bool span_equal(struct span a, struct span b) {
    return a.start_ns == b.start_ns && a.end_ns == b.end_ns;
}

static inline struct span span_shift(struct span span, int64_t by_ns) {
    return (struct span){span.start_ns + by_ns, span.end_ns + by_ns};
}

/* The part of span inside window; of length zero where they do not meet. */
static inline struct span span_clip(struct span span, struct span window) {
    return (struct span){clamp64(span.start_ns, window.start_ns, window.end_ns),
                         clamp64(span.end_ns, window.start_ns, window.end_ns)};
}

/* The start of a union: holds nothing, and any span widens it. */
#define NO_TIME ((struct span){INT64_MAX, INT64_MIN})

static inline bool span_exists(struct span span) {
    return span.start_ns <= span.end_ns;
}

static inline struct span span_union(struct span a, struct span b) {
    return (struct span){min64(a.start_ns, b.start_ns), max64(a.end_ns, b.end_ns)};
}

/* Zeroed memory for count items, which may be none; NULL only when memory has run out. */
static inline void *allocate(size_t count, size_t size) {
    return calloc(count ? count : 1, size);
}

#endif
