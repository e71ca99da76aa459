/* excerpt.h - of a divided graph, the nodes that the critical path runs through, on every loader. */
#ifndef LANEVIEW_ANALYSIS_CAUSES_EXCERPT_H
#define LANEVIEW_ANALYSIS_CAUSES_EXCERPT_H

#include "analysis/graph/graph.h"

/* A stay of the path on one lane, as it is found, going back in time. */
struct stay {
    int64_t end_ns;
    uint32_t lane, first; /* the latter is a node */
    bool entered;         /* by a dependency; else it begins with the range */
    struct dependency entry;
};

typedef VEC(struct stay) stay_vec;

/* It is like the graph, which it must not outlive, but has only those nodes and their portions, and no
 * dependencies. The stays then name its nodes. Its semaphores are numbered on from the loader's own: those of
 * all loaders, in their order. NULL when out of memory. */
struct graph *excerpt_make(const struct graph *graph, stay_vec *stays);
void excerpt_free(struct graph *excerpt);

#endif
