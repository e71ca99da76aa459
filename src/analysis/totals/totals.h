/* totals.h - time per kind and per lane, and dead time. Linear in the intervals of the range, on all cores. */
#ifndef LANEVIEW_ANALYSIS_TOTALS_TOTALS_H
#define LANEVIEW_ANALYSIS_TOTALS_TOTALS_H

#include "analysis/totals/devices.h"
#include "base/sort.h"
#include "base/threads.h"
#include "model/intervals/intervals.h"
#include "model/intervals/sums.h"

struct kind_time {
    int64_t total_ns;
    size_t kind;
};

typedef VEC(struct kind_time) kind_time_vec;

struct totals {
    struct span range;
    VEC(struct kind_totals) kinds;
    VEC(struct lane_totals) lanes;
    struct class_totals {
        int64_t self_ns, count;
    } classes[CLASS_COUNT]; /* of the kinds, on thread lanes */
    device_vec devices;
    int64_vec recorded_ns; /* for each group: the range without what is unrecorded */
    kind_time_vec ranking; /* the kinds that occur, largest first; those of summary lanes alone come last */
};

/* False when out of memory or cancelled. Free it either way. */
bool totals_compute(struct totals *totals, const struct trace *trace, struct span range,
                    const atomic_bool *cancel);
void totals_free(struct totals *totals);
/* Makes those of later ranges quick. A packed trace has its whole run's at hand, and so has summed nothing yet.
 */
void totals_prepare(const struct trace *trace, const atomic_bool *cancel);

/* A kind's figures on thread lanes, or on summary lanes if it occurs only there. */
static inline struct sum totals_of_kind(const struct totals *totals, uint32_t kind) {
    if (kind >= totals->kinds.count) return (struct sum){0};
    const struct sum *sums = totals->kinds.at[kind].by_role;
    return sums[sums[ROLE_THREAD].count ? ROLE_THREAD : ROLE_SUMMARY];
}

/* The time of a class on the lanes that count; and the thread time: the recorded time of all shown slots. */
int64_t totals_class_ns(const struct totals *totals, const struct trace *trace, enum class class);
int64_t totals_thread_ns(const struct totals *totals, const struct trace *trace);
/* The time that is unrecorded, as a mean over the shown slots. */
int64_t totals_unrecorded_ns(const struct totals *totals, const struct trace *trace);
/* Busy time over the thread time; NaN if there is none. */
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
