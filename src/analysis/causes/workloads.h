/* workloads.h - how much work each lane has that could be moved: in all, and of each function that holds enough
 * of the path to be a cause. These are the `lanes_ns` of the functions. */
#ifndef LANEVIEW_ANALYSIS_CAUSES_WORKLOADS_H
#define LANEVIEW_ANALYSIS_CAUSES_WORKLOADS_H

#include "analysis/causes/naming.h"

/* The first two are false when out of memory. */
bool workloads_start(struct functions *functions, int64_t least_path_ns);
bool workloads_summarise(const struct graph *graph, const struct naming *naming, struct summary *summary);
void workloads_merge(struct functions *functions, struct summary *summary);

/* Of that function, or of all work for NO_ID. */
static inline int64_t *workload_of(const struct functions *functions, uint32_t kind) {
    return kind == NO_ID ? functions->all_lanes_ns : functions->times[kind].lanes_ns;
}

/* For each context, whether its work is that of the function, or any work for NO_ID. NULL when out of memory.
 */
bool *contexts_named(const struct naming *naming, const struct graph *graph, uint32_t kind);

#endif
