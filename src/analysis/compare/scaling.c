#include "analysis/compare/scaling.h"

#include <math.h>

static double ratio(int64_t part, int64_t whole) {
    return whole > 0 ? (double)part / (double)whole : NAN;
}

/* How many times the first run's problem the run has. */
static double size_of(struct scaling scaling, size_t run) {
    return scaling.weak ? ratio(scaling.runs[run].capacity, scaling.runs->capacity) : 1;
}

bool scaling_varies(struct scaling scaling) {
    for (size_t i = 1; i < scaling.count; i++)
        if (scaling.runs[i].capacity != scaling.runs->capacity) return true;
    return false;
}

struct scaling_point scaling_point(struct scaling scaling, size_t run) {
    const struct digest *first = scaling.runs, *own = first + run;
    struct scaling_point point = {.speed_up = size_of(scaling, run) * ratio(first->elapsed_ns, own->elapsed_ns),
                                  .ideal_speed_up = ratio(own->capacity, first->capacity),
                                  .computation =
                                      size_of(scaling, run) * ratio(first->useful_ns, own->useful_ns)};
    if (first->incomplete || own->incomplete) point.speed_up = point.computation = NAN;
    point.efficiency = point.speed_up / point.ideal_speed_up;
    point.global = point.computation * own->efficiency.parallel;
    return point;
}

int64_t scaling_excess_ns(struct scaling scaling, const struct kind_change *kind) {
    double excess_ns =
        ((double)kind->new.self_ns - size_of(scaling, scaling.count - 1) * (double)kind->old.self_ns) /
        (double)scaling.runs[scaling.count - 1].capacity;
    return fabs(excess_ns) < 0x1p62 ? llround(excess_ns) : 0;
}
