/* scaling.h - how a program's runs on different numbers of threads or ranks measure up to its first. */
#ifndef LANEVIEW_ANALYSIS_COMPARE_SCALING_H
#define LANEVIEW_ANALYSIS_COMPARE_SCALING_H

#include "analysis/compare/comparison.h"

struct scaling {
    const struct digest *runs;
    size_t count;
    bool weak; /* the problem grows with the capacity; else it stays the same */
};

/* 1 is perfect. NaN where there is no such figure. */
struct scaling_point {
    double speed_up, ideal_speed_up, efficiency; /* the last is their quotient */
    double computation, global; /* POP's computation scalability, and that times parallel efficiency */
};

/* Whether the capacities differ at all. */
bool scaling_varies(struct scaling scaling);
struct scaling_point scaling_point(struct scaling scaling, size_t run);

/* Of the mean thread's own time in a kind in the last run, how much is more than perfect scaling would leave.
 */
int64_t scaling_excess_ns(struct scaling scaling, const struct kind_change *kind);

#endif
