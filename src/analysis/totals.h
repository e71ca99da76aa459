/* totals.h - time per kind and per lane, and dead time. Linear in the intervals of the range, on all cores. */
#ifndef LANEVIEW_ANALYSIS_TOTALS_H
#define LANEVIEW_ANALYSIS_TOTALS_H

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
    int64_t helper_ns;     /* the part of that on lanes outside the capacity */
};

struct lane_totals {
    int64_t count;
    int64_t class_ns[CLASS_COUNT]; /* by the innermost interval */
    int64_t covered_ns;            /* the union of its intervals */
    struct span span;              /* what dead time is measured in: its rank's step, or the whole range */
    int64_t before_ns, after_ns;
    struct sum between;
};

static inline int64_t lane_busy_ns(const struct lane_totals *lane) {
    return lane->class_ns[CLASS_WORK] + lane->class_ns[CLASS_OVERHEAD];
}

struct totals {
    struct span range;
    VEC(struct kind_totals) kinds;
    VEC(struct lane_totals) lanes;
    keyed_vec ranking; /* the kinds that occur, largest first; those of summary lanes alone come last */
};

/* False when out of memory or cancelled. Free it either way. */
bool totals_compute(struct totals *totals, const struct trace *trace, struct span range,
                    const atomic_bool *cancel);
void totals_free(struct totals *totals);

/* A kind's figures on thread lanes, or on summary lanes if it occurs only there. */
static inline struct sum totals_of_kind(const struct totals *totals, uint32_t kind) {
    if (kind >= totals->kinds.count) return (struct sum){0};
    const struct sum *sums = totals->kinds.at[kind].by_role;
    return sums[sums[ROLE_THREAD].count ? ROLE_THREAD : ROLE_SUMMARY];
}

/* The time of a class on the lanes that count, and the thread time that the range has to offer. */
int64_t totals_class_ns(const struct totals *totals, const struct trace *trace, enum class class);
int64_t totals_capacity_ns(const struct totals *totals, const struct trace *trace);
/* Busy time over that; NaN if there is none. */
double totals_utilisation(const struct totals *totals, const struct trace *trace);

enum { HISTOGRAM_BINS = 64, LONGEST_KEPT = 6 };

/* The whole durations of one kind's intervals that overlap a range. */
struct histogram {
    int64_t bins[HISTOGRAM_BINS]; /* bin b > 0 counts durations from 2^(b-1) ns up to 2^b */
    struct item longest[LONGEST_KEPT];
    size_t longest_count;
};

void histogram_compute(struct histogram *histogram, const struct trace *trace, struct span range, uint32_t kind,
                       enum role role, const atomic_bool *cancel);

#endif
