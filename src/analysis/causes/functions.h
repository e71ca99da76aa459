/* functions.h - which function of a stack a cause is named after.
 *
 * It is the outermost that does nothing but work. A function that holds the waits or the launches, as main
 * does, only frames the work. So does one that owes most of its delay to a single callee, unless others call
 * that too. */
#ifndef LANEVIEW_ANALYSIS_CAUSES_FUNCTIONS_H
#define LANEVIEW_ANALYSIS_CAUSES_FUNCTIONS_H

#include "analysis/causes/path.h"

struct function_times {
    int64_t path_ns, total_ns; /* where it is the innermost */
    int64_t named_ns;          /* in all contexts that are named after it */
    uint32_t callee;           /* that has most of its delay; or NO_ID */
};

struct functions {
    uint32_t *names;              /* for each context */
    struct function_times *times; /* for each kind */
    uint32_t *holders; /* for each lock, the function that has it longest while others wait for it; or NO_ID */
    int64_t threads;   /* that can work at once */
};

/* False when out of memory; free them either way. */
bool functions_find(struct functions *functions, const struct path *path);
void functions_free(struct functions *functions);

/* The context of the innermost of the program's own functions in a context, or 0; and that function, or else
 * the owner. */
uint32_t context_around(const struct graph *graph, uint32_t context);
uint32_t function_around(const struct graph *graph, uint32_t context);
/* The outermost or the innermost kind with that part; or NO_ID. */
uint32_t context_find(const struct graph *graph, uint32_t context, enum part part, bool outermost);

#endif
