/* timers.h - a profile's values for each timer, over its threads. One that never ran a timer counts as 0. */
#ifndef LANEVIEW_ANALYSIS_TIMERS_H
#define LANEVIEW_ANALYSIS_TIMERS_H

#include "analysis/balance.h"

struct timer_totals {
    uint32_t timer;
    int64_t threads; /* that ran it */
    struct spread exclusive, inclusive, calls;
};

typedef VEC(struct timer_totals) timers_vec;

/* For each timer that matches `names` (all, for NULL), over the threads whose lanes are not hidden, in the
 * profile's chosen metric, largest exclusive sum first. False when out of memory; free it either way. */
bool timers_compute(timers_vec *timers, const struct trace *trace, const struct pattern *names);

#endif
