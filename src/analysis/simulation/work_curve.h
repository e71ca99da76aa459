/* work_curve.h - how much of some work all lanes together have done up to each moment. It is summed in
 * integers, so the result does not depend on the order of the parts, or on which loader has them. */
#ifndef LANEVIEW_ANALYSIS_SIMULATION_WORK_CURVE_H
#define LANEVIEW_ANALYSIS_SIMULATION_WORK_CURVE_H

#include "analysis/graph/graph.h"

struct rate_change {
    int64_t time_ns, rate;
};

typedef VEC(struct rate_change) rate_change_vec;

/* Zero it, and set the graph. */
struct work_curve {
    const struct graph *graph;
    rate_change_vec points; /* the changes; once they are summed, the rate from each on */
    int128 *done;           /* at each */
    VEC(size_t) firsts;     /* for equal parts of the range, the first point in or after each */
    int part_bits;
};

/* So much is done at an even rate in that span. The first two are false when out of memory. */
bool work_curve_add(struct work_curve *curve, struct span span, int64_t work_ns);
/* Once all is added. In a divided graph, the curve is afterwards known only at `times`, which this sorts. */
bool work_curve_sum(struct work_curve *curve, rate_change_vec *times);
int64_t work_curve_at(const struct work_curve *curve, int64_t time_ns);
void work_curve_free(struct work_curve *curve);

#endif
