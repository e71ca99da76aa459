/* share.h - one process's share of a trace that a crew packs together. Each member loads its files or
 * locations as a trace of its own, and learns which numbers its lanes, kinds and names have in the whole. */
#ifndef LANEVIEW_MODEL_SHARE_H
#define LANEVIEW_MODEL_SHARE_H

#include "base/crew.h"
#include "model/trace.h"

/* Marks the id of a lane or group that is a number in the whole already, such as another member's. */
#define NUMBERED (UINT32_C(1) << 31)

/* Zero it and set `crew`. The load fills the rest. */
struct share {
    struct crew *crew;
    id_vec lanes, groups, kinds, shapes; /* for each of its own, the number in the whole */
    id_vec names;                        /* likewise, but only of those that messages and marks bear */
    struct share_counts {
        uint32_t lanes, groups, kinds, names;
    } whole_counts;
    /* On the first member: the whole trace without its intervals and events. Its lanes point into the schemas,
     * and its texts into the member's own trace. */
    struct trace *whole;
    VEC(void *) schemas;
};

static inline uint32_t share_number(const id_vec *numbers, uint32_t id) {
    return id & NUMBERED ? id & ~NUMBERED : numbers->at[id];
}

void share_free(struct share *share);

#endif
