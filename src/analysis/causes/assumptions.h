/* assumptions.h - what a path or a simulation takes for granted, in plain words. */
#ifndef LANEVIEW_ANALYSIS_CAUSES_ASSUMPTIONS_H
#define LANEVIEW_ANALYSIS_CAUSES_ASSUMPTIONS_H

#include "analysis/graph/graph.h"

enum { MOST_ASSUMPTIONS = DEPENDENCY_TYPES + 4, ASSUMPTION_BYTES = 300 };

struct assumptions {
    char texts[MOST_ASSUMPTIONS][ASSUMPTION_BYTES];
    size_t count;
};

/* Those of the graph; and those of a simulation, if it is simulated. */
void assumptions_list(struct assumptions *assumptions, const struct graph *graph, bool simulated);

/* What is wrong with the recorded dependencies, or an empty text. So many of them were found to lead in a
 * circle. */
void graph_warning(const struct graph *graph, int64_t circular, char *text, size_t size);

#endif
