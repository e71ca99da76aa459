/* assumptions.h - what a path or a simulation takes for granted, in plain words. */
#ifndef LANEVIEW_ANALYSIS_CAUSES_ASSUMPTIONS_H
#define LANEVIEW_ANALYSIS_CAUSES_ASSUMPTIONS_H

#include "analysis/graph/graph.h"

enum { MOST_ASSUMPTIONS = DEPENDENCY_TYPES + 4, ASSUMPTION_BYTES = 300 };

struct assumptions {
    char texts[MOST_ASSUMPTIONS][ASSUMPTION_BYTES];
    size_t count;
};

/* What the graphs of a range hold, for words about them. */
struct graph_census {
    int64_t cores, backwards;
    int64_t dependencies, semaphores, queues;
    int64_t inferred[DEPENDENCY_TYPES + 1];
    int64_t circular; /* recorded dependencies that were found to lead in a circle */
};

struct graph_census graph_census_of(const struct graph *graph, int64_t circular);
/* Makes a loader's that of the whole graph. False if one has failed. */
bool graph_census_share(struct graph_census *census, const struct graph *graph);
void graph_census_add(struct graph_census *census, const struct graph_census *more);

/* Those of the graph; and those of a simulation, if it is simulated. */
void assumptions_list(struct assumptions *assumptions, const struct graph_census *census, bool simulated);

/* What is wrong with the recorded dependencies, or an empty text. */
void graph_warning(const struct trace *trace, const struct graph_census *census, char *text, size_t size);

#endif
