/* launches.h - a device's time by what launched it, and by the step that it was launched in. */
#ifndef LANEVIEW_ANALYSIS_TOTALS_LAUNCHES_H
#define LANEVIEW_ANALYSIS_TOTALS_LAUNCHES_H

#include "analysis/totals/occurrences.h"
#include "analysis/totals/totals.h"

/* An operator or annotation of the host, with the work that was launched inside it. */
struct launcher {
    uint32_t kind;
    int64_t launches, device_ns, delay_ns;
    int64_t self_ns; /* of the work for which it is the innermost of its sort */
};

/* From the return of a launch to the start of its work; 0 where that had begun by then. */
struct delays {
    int64_t count, median_ns, p95_ns, max_ns;
};

struct launches {
    VEC(struct launcher) launchers; /* most device time first */
    VEC(struct delays) delays;      /* for each group */
    VEC(struct operator_vote {
        uint32_t kind;
        int64_t lead;
    })
    operators; /* for each kernel, the one that launches most of it, if it has a lead */
};

/* Of the shown work that begins in the range. False when out of memory; free it either way. */
bool launches_compute(struct launches *launches, const struct trace *trace, struct span range);
void launches_free(struct launches *launches);

/* A device runs behind its host, so its part of a step lasts until it has done all that was launched in the
 * step. */
struct device_step {
    uint32_t kind;
    int64_t number;
    struct span span;
    struct device device;
};

typedef VEC(struct device_step) device_step_vec;

/* For each device, and each of the occurrences on one lane of its rank; by kind, number and device. False when
 * out of memory. */
bool device_steps_compute(device_step_vec *steps, const struct occurrences *occurrences,
                          const struct totals *totals);

#endif
