/* shift.h - by how much one set of repeated measurements lies above another, and how sure that is. */
#ifndef LANEVIEW_ANALYSIS_COMPARE_SHIFT_H
#define LANEVIEW_ANALYSIS_COMPARE_SHIFT_H

#include "base/vec.h"

struct shift {
    int64_t old_ns, new_ns;  /* the medians */
    int64_t low_ns, high_ns; /* a 95% confidence interval of the change */
    bool bounded;            /* false for one measurement a side, when the interval is just the change */
    bool noise_known;        /* there are enough of them to dismiss a change as noise: about four a side */
};

/* Sorts both; neither may be empty. Time and memory grow with the product of their counts. False when out of
 * memory. */
bool shift_estimate(struct shift *shift, int64_vec *old, int64_vec *new);

static inline int64_t shift_change_ns(const struct shift *shift) {
    return shift->new_ns - shift->old_ns;
}

static inline bool shift_is_noise(const struct shift *shift) {
    return shift->noise_known && shift->low_ns <= 0 && shift->high_ns >= 0;
}

#endif
