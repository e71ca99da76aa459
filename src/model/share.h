/* share.h - one process's share of a trace that several loaders pack together. Each loader loads its files or
 * locations as a trace of its own, and learns which numbers its lanes, kinds and names have in the whole. */
#ifndef LANEVIEW_MODEL_SHARE_H
#define LANEVIEW_MODEL_SHARE_H

#include "base/communicator.h"
#include "model/trace.h"

/* Marks the id of a lane or group that is a number in the whole already, such as another loader's. */
#define NUMBERED (UINT32_C(1) << 31)

/* Zero it and set `communicator`. The load fills the rest. */
struct share {
    struct communicator *communicator;
    id_vec lanes, groups, kinds, shapes; /* for each of its own, the number in the whole */
    id_vec names;                        /* likewise, but only of those that messages and marks bear */
    struct share_counts {
        uint32_t lanes, groups, kinds, names;
    } merged_counts;
    /* On the first loader: the whole trace without its intervals and events. Its lanes point into the schemas,
     * and its texts into the loader's own trace. */
    struct trace *merged;
    VEC(void *) schemas;
};

static inline uint32_t share_number(const id_vec *numbers, uint32_t id) {
    return id & NUMBERED ? id & ~NUMBERED : numbers->at[id];
}

void share_free(struct share *share);

#endif
