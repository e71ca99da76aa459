/* peaks.h - how much memory was in use at the most, and what was running then. */
#ifndef LANEVIEW_ANALYSIS_TOTALS_PEAKS_H
#define LANEVIEW_ANALYSIS_TOTALS_PEAKS_H

#include "model/facts/counters.h"
#include "model/intervals/frames.h"

struct peak {
    struct counter_value first; /* the first of the greatest; at the range's start if it was reached before */
    double last;                /* the value at the range's end */
    struct frames frames;       /* of the thread that has a mark then; none if there is no such thread */
};

/* False if the counter has no value by the end of the range. */
bool peak_find(struct peak *peak, const struct trace *trace, uint32_t counter, struct span range);

#endif
