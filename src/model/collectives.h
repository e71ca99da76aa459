/* collectives.h - operations that several lanes take part in. A trace has these once its load has ended. */
#ifndef LANEVIEW_MODEL_COLLECTIVES_H
#define LANEVIEW_MODEL_COLLECTIVES_H

#include "model/trace.h"

/* One lane's part in a collective operation. */
struct participation {
    struct span span;
    uint32_t operation; /* the same for all who took part; operations are numbered from 0 */
    uint32_t lane;
    bool synchronises; /* nobody can leave before everybody has entered */
};

uint32_t collective_count(const struct trace *trace);
size_t participation_count(const struct trace *trace);
struct participation participation_at(const struct trace *trace, size_t index);

#endif
