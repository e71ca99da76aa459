/* idle.h - the long stretches in which no thread does anything but wait or sleep, or nothing was recorded. */
#ifndef LANEVIEW_ANALYSIS_TOTALS_IDLE_H
#define LANEVIEW_ANALYSIS_TOTALS_IDLE_H

#include "base/threads.h"
#include "model/trace.h"

enum { MOST_IDLE_STRETCHES = 32 };

struct idle_stretches {
    size_t count;
    struct span at[MOST_IDLE_STRETCHES]; /* in order */
};

/* Those that are longer than a fiftieth of the time in which something happens; of many, the longest. Linear in
 * the intervals. False when out of memory or cancelled. */
bool idle_stretches_find(struct idle_stretches *found, const struct trace *trace, const atomic_bool *cancel);

#endif
