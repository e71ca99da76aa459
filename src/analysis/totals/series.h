/* series.h - how many threads are busy over time, stacked by kind. */
#ifndef LANEVIEW_ANALYSIS_TOTALS_SERIES_H
#define LANEVIEW_ANALYSIS_TOTALS_SERIES_H

#include "analysis/totals/buckets.h"
#include "analysis/totals/totals.h"

enum { SERIES_LAYERS = 7 };

/* The last layer has all kinds beyond the largest. */
struct series {
    struct grid grid;
    uint32_t kinds[SERIES_LAYERS - 1]; /* NO_ID where there are fewer */
    VEC(double) before_ns; /* for each edge of a bucket, the thread time that each layer has had up to it */
};

/* The totals choose the layers. Free `before_ns` whether or not it succeeds. */
bool series_compute(struct series *series, const struct trace *trace, struct grid grid,
                    const struct totals *totals, const atomic_bool *cancel);

/* Each layer's mean over the span, in O(1). A bucket's time counts as spread evenly over it. False if the
 * series does not reach there. */
bool series_mean(const struct series *series, struct span span, double threads[SERIES_LAYERS]);

#endif
