/* loaders.h - threads that stand in for the ranks of laneview-mpi. */
#ifndef LANEVIEW_TESTS_UNIT_LOADERS_H
#define LANEVIEW_TESTS_UNIT_LOADERS_H

#include "analysis/causes/causes.h"

struct explained {
    char *json;        /* for the caller to free; NULL if any loader has failed */
    size_t most_nodes; /* that a loader had */
    bool divided;
};

/* One loader has no communicator. */
struct explained explain_on_loaders(const struct trace *trace, const struct totals *totals, unsigned count);

#endif
