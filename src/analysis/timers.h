/* timers.h - a profile's values for each timer, over all threads. A thread that never ran a timer counts as 0.
 */
#ifndef LANEVIEW_ANALYSIS_TIMERS_H
#define LANEVIEW_ANALYSIS_TIMERS_H

#include "analysis/balance.h"

struct timer_totals {
    uint32_t timer;
    int64_t threads; /* that ran it */
    struct spread exclusive, inclusive, calls;
};

/* One for each timer, in the profile's chosen metric, largest exclusive sum first. NULL when out of memory. */
struct timer_totals *timers_compute(const struct profile *profile);

#endif
