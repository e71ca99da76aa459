/* functions.h - which function of a stack a cause is named after.
 *
 * It is the outermost that does nothing but work. A function that holds the waits or the launches, as main
 * does, only frames the work. So does one that owes most of its delay to a single callee, unless others call
 * that too. */
#ifndef LANEVIEW_ANALYSIS_CAUSES_FUNCTIONS_H
#define LANEVIEW_ANALYSIS_CAUSES_FUNCTIONS_H

#include "analysis/causes/path.h"
#include "analysis/causes/summary.h"

struct function_times {
    int64_t path_ns, total_ns; /* where it is the innermost */
    int64_t named_ns;          /* in all contexts that are named after it */
    int64_t named_path_ns;     /* of that, on the path between start-up and shutdown */
    uint32_t callee;           /* that has most of its delay; or NO_ID */
    int64_t *lanes_ns;         /* see workloads.h; or NULL */
};

/* Its delay is what the path has of it beyond the average thread. */
struct context_times {
    int64_t total_ns, path_ns, steady_path_ns, delay_ns;
};

/* Of all time slices of a range. Zero it, and set the trace. */
struct functions {
    const struct trace *trace;
    struct contexts contexts;
    VEC(struct context_times) context_times;
    int64_t threads; /* that can work at once */

    /* Once all slices are merged: */
    uint32_t *names, *locked_names; /* for each context; the latter for what runs under a lock there */
    struct function_times *times;   /* for each kind */
    int64_t *all_lanes_ns;          /* see workloads.h */
};

/* All three are false when out of memory. */
bool functions_summarise(const struct graph *graph, const struct path *path, struct summary *summary);
bool functions_merge(struct functions *functions, struct summary *summary);
bool functions_name(struct functions *functions);
void functions_free(struct functions *functions);

#endif
