/* collectives.h - operations that several lanes take part in. A trace has these once its load has ended. */
#ifndef LANEVIEW_MODEL_COLLECTIVES_H
#define LANEVIEW_MODEL_COLLECTIVES_H

#include "model/trace.h"

/* Whose entering lets whom leave. */
enum flow {
    FLOW_ALL_TO_ALL,
    FLOW_FROM_ROOT,
    FLOW_TO_ROOT,
    FLOW_UNKNOWN,
};

/* One process's part in a collective operation. */
struct participation {
    struct span span;    /* from entering or posting it to its completion */
    uint32_t operation;  /* the same for all who took part; operations are numbered from 0 */
    uint32_t lane;       /* on which it completed, */
    uint32_t entry_lane; /* and on which it was entered */
    enum flow flow;
    bool root, blocking;
    bool inferred; /* who took part is known only from names and times */
};

uint32_t collective_count(const struct trace *trace);
size_t participation_count(const struct trace *trace);
struct participation participation_at(const struct trace *trace, size_t index);

#endif
