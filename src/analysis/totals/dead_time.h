/* dead_time.h - the thread time in which a slot has no interval on any of its lanes. */
#ifndef LANEVIEW_ANALYSIS_TOTALS_DEAD_TIME_H
#define LANEVIEW_ANALYSIS_TOTALS_DEAD_TIME_H

#include "analysis/totals/totals.h"

struct dead_time {
    struct sum before, between, after; /* a slot's first interval, its intervals, and its last */
};

/* Of the shown slots, in the range of the totals and without what is unrecorded. False when out of memory. */
bool dead_time_compute(struct dead_time *dead, const struct trace *trace, const struct totals *totals);

#endif
