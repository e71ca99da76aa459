/* scheduling.h - how long a thread ran, waited for a core and was blocked, and where its samples fell. Linear
 * in the states or the samples of the range. */
#ifndef LANEVIEW_ANALYSIS_TOTALS_SCHEDULING_H
#define LANEVIEW_ANALYSIS_TOTALS_SCHEDULING_H

#include "model/facts/states.h"

/* Of a state that is unknown, the CPU time counts as running. */
struct state_totals {
    int64_t ns[STATE_TYPES];
};

struct state_totals state_totals_of(const struct trace *trace, uint32_t lane, struct span range);
int64_t samples_in(const struct trace *trace, uint32_t lane, struct span range);

/* For each kind, the samples of the shown lanes that have it as their innermost frame. Empty if the trace has
 * no samples. False when out of memory. */
bool samples_by_kind(int64_vec *counts, const struct trace *trace, struct span range);

#endif
