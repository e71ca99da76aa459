/* timers.h - a profile's values for each timer over its threads, and for each thread over its timers. A
 * thread that never ran a timer counts as 0. */
#ifndef LANEVIEW_ANALYSIS_TOTALS_TIMERS_H
#define LANEVIEW_ANALYSIS_TOTALS_TIMERS_H

#include "analysis/totals/spread.h"
#include "base/pattern.h"
#include "model/profile.h"

struct timer_totals {
    uint32_t timer;
    int64_t threads; /* that ran it */
    struct spread exclusive, inclusive, calls;
};

struct thread_totals {
    const struct profile_thread *thread;
    int64_t busy; /* outside communication, in the unit of profile_own_amount */
};

struct profile_totals {
    VEC(struct timer_totals) timers; /* largest exclusive sum first */
    VEC(struct thread_totals) threads;
    int64_t entries; /* pairs of one of those threads and a flat timer that it ran */

    /* Whatever was chosen: */
    int64_t flat_timers; /* that ran */
    int64_t longest;     /* the greatest amount of any thread */
};

/* In the profile's chosen metric, for the threads and timers whose names match (all, for NULL). False when out
 * of memory; free it either way. */
bool profile_totals_compute(struct profile_totals *totals, const struct profile *profile,
                            const struct pattern *threads, const struct pattern *timers);
void profile_totals_free(struct profile_totals *totals);

#endif
