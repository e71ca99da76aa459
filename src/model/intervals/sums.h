/* sums.h - how much time one lane gives to each kind and class, and what it leaves uncovered. */
#ifndef LANEVIEW_MODEL_INTERVALS_SUMS_H
#define LANEVIEW_MODEL_INTERVALS_SUMS_H

#include "base/threads.h"
#include "model/trace.h"

struct sum {
    int64_t count, total_ns, min_ns, max_ns;
};

static inline void sum_add(struct sum *sum, int64_t ns) {
    if (!sum->count++ || ns < sum->min_ns) sum->min_ns = ns;
    sum->max_ns = max64(sum->max_ns, ns);
    sum->total_ns = sum64(sum->total_ns, ns);
}

void sum_merge(struct sum *sum, struct sum other);

struct kind_totals {
    struct sum by_role[2]; /* inclusive, and clipped to the range */
    int64_t self_ns;       /* on thread lanes, where it is the innermost */
    int64_t helper_ns;     /* the part of that outside the capacity, or unrecorded */
    int64_t covered_ns[2]; /* by role: the union of its intervals on each lane, so that recursion counts once */
};

struct lane_totals {
    int64_t count;
    int64_t class_ns[CLASS_COUNT]; /* by the innermost interval */
    int64_t covered_ns;            /* the union of its intervals */
    struct span span;              /* what dead time is measured in */
    int64_t before_ns, after_ns;
    struct sum between;
};

static inline int64_t lane_busy_ns(const struct lane_totals *lane) {
    return lane->class_ns[CLASS_WORK] + lane->class_ns[CLASS_OVERHEAD];
}

/* What one thread has summed of a kind so far. Start from zeros. */
struct kind_tally {
    struct kind_totals totals;
    uint32_t lane;    /* 1 + the one that it was last seen on, */
    int64_t until_ns; /* and how far it covers that */
};

/* Linear in the lane's intervals in the window, though a lane of one row remembers what it has summed. It fills
 * in `sums`, whose `span` must be set, and adds to `kinds`, which has an entry for each. False when out of
 * memory or cancelled. */
bool lane_sum(const struct trace *trace, uint32_t lane, struct span window, struct lane_totals *sums,
              struct kind_tally *kinds, const atomic_bool *cancel);

/* Has it remember all now, so that the first window is as quick as later ones. */
void lane_prepare_sums(const struct trace *trace, uint32_t lane, const atomic_bool *cancel);

/* The gaps between what the lane does in the window, less what is unrecorded; those of no length do not count.
 * `covered` runs from the first thing that it does to the last. False when out of memory. */
bool lane_dead_gaps(const struct trace *trace, uint32_t lane, struct span window, struct span *covered,
                    struct sum *gaps);

/* True if a file's totals show that all that is unrecorded lies in the lane's gaps. */
bool lane_known_idle_when_unrecorded(const struct trace *trace, uint32_t lane);

/* Adds, for each class, how much of the lane's time in it lies in stalls (see dependencies.h). False when out
 * of memory. */
bool lane_stalled_ns(const struct trace *trace, uint32_t lane, struct span window,
                     int64_t class_ns[CLASS_COUNT]);

#endif
