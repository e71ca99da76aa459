/* syncs.h - what the recorder logged of threads' dealings with each other, beside their calls. A trace has
 * these once its load has ended. */
#ifndef LANEVIEW_MODEL_SYNCS_H
#define LANEVIEW_MODEL_SYNCS_H

#include "model/trace.h"

enum sync_type {
    SYNC_OBJECT,  /* the call that begins here is on this lock, condition or barrier */
    SYNC_ACQUIRE, /* of a lock */
    SYNC_RELEASE,
    SYNC_FORK, /* of a team, by its first thread */
    SYNC_JOIN,
    SYNC_TEAM_BEGIN, /* on each of the team's threads */
    SYNC_TEAM_END,

    SYNC_CREATE, /* of a thread or a task */
    SYNC_BEGIN,  /* of what was created */
    SYNC_END,
    SYNC_WAITED, /* for such an end */
    SYNC_WAKE,   /* of a task that was blocked, which begins again */
};

struct sync {
    int64_t time_ns;
    uint64_t object; /* the same in the records that belong together, within one process */
    uint32_t lane;
    enum sync_type type;
};

/* Those of one lane are in order of time. */
size_t sync_count(const struct trace *trace);
struct sync sync_at(const struct trace *trace, size_t index);

#endif
