/* buckets.h - exact time per lane, bucket and kind. Where intervals nest, the innermost has the time, so a
 * bucket never holds more than its length. */
#ifndef LANEVIEW_ANALYSIS_TOTALS_BUCKETS_H
#define LANEVIEW_ANALYSIS_TOTALS_BUCKETS_H

#include "base/threads.h"
#include "model/trace.h"

/* Bucket b starts at range.start_ns + b × bucket_ns; the last one stops at the range's end. */
struct grid {
    struct span range;
    int64_t bucket_ns;
};

static inline int64_t grid_count(struct grid grid) {
    return (span_ns(grid.range) + grid.bucket_ns - 1) / grid.bucket_ns;
}

/* The narrowest buckets of which `count` cover the range. */
static inline struct grid grid_of(struct span range, int64_t count) {
    return (struct grid){range, max64((span_ns(range) + count - 1) / count, 1)};
}

static inline struct span grid_bucket(struct grid grid, int64_t bucket) {
    int64_t start_ns = grid.range.start_ns + bucket * grid.bucket_ns;
    return (struct span){start_ns, min64(start_ns + grid.bucket_ns, grid.range.end_ns)};
}

struct bucket_part {
    uint32_t key; /* a kind, or what `keys` makes of it */
    int64_t ns;
};

/* Zero it and set the first four or five fields. */
struct buckets {
    const struct trace *trace;
    struct grid grid;
    /* Called for each bucket that holds anything, in order, with its parts in order of first appearance. */
    void (*visit)(void *context, int64_t bucket, const struct bucket_part *parts, size_t count);
    void *context;
    const uint32_t
        *keys; /* NULL, or for each kind the key to count it under: below the number of kinds or 16 */
    const atomic_bool *cancel;

    id_vec part_of_key;
    VEC(struct bucket_part) parts;
};

/* False when out of memory or cancelled. */
bool buckets_visit_lane(struct buckets *buckets, uint32_t lane);
void buckets_free(struct buckets *buckets);

struct heat_cell {
    uint32_t kind; /* the one with the most time */
    float share;   /* of the bucket that all kinds cover; 0 if none */
};

struct heat {
    struct grid grid;
    bool by_class;                 /* a cell's kind is then its class */
    VEC(struct heat_cell *) lanes; /* grid_count cells for each lane; NULL for one that has nothing */
};

/* Free it whether or not it succeeds. */
bool heat_compute(struct heat *heat, const struct trace *trace, struct grid grid, bool by_class,
                  const atomic_bool *cancel);
void heat_free(struct heat *heat);

/* For each kind, its class; NULL when out of memory. */
uint32_t *keys_by_class(const struct trace *trace);

#endif
