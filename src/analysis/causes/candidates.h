/* candidates.h - the critical path's time, gathered by the fix that might shorten it. */
#ifndef LANEVIEW_ANALYSIS_CAUSES_CANDIDATES_H
#define LANEVIEW_ANALYSIS_CAUSES_CANDIDATES_H

#include "analysis/causes/causes.h"

struct lane_time {
    int64_t lane, ns;
};

struct candidate {
    struct fix fix; /* FIX_EVEN_OUT stands for any that moves a function's work, until it is examined */
    int64_t path_ns;
    int64_t inferred_ns;   /* of that, where the path goes on by a dependency that was not recorded */
    int64_t meeting_ns;    /* and where others next meet its thread at a barrier, collective or join */
    int64_t under_lock_ns; /* and where it waits under a lock that others wait for */
    int64_t potential_ns;  /* about the most that it could gain */
    int64_t count;         /* of its launches, waits or gaps */
    span_vec spans;        /* in order */
    VEC(struct lane_time) lanes;
    const struct graph_node *longest; /* NULL for a flight */
    struct span longest_span;         /* of its node */
    int64_t longest_ns, node_ns;      /* what it has of that node, and of the last */
    uint32_t longest_lane;
    uint32_t example; /* a kind, for what is of no one kind: start-up's largest call, or the largest function */
    uint32_t annotation; /* the user's around most of it, by a vote; or NO_ID */
    int64_t annotation_ns;
    bool between_devices; /* a wait for one device holds up another */

    /* Found when it is examined: */
    enum cause_type type;
    struct gain gain;
    struct distribution distribution;
    bool failed;
};

typedef VEC(struct candidate) candidate_vec;

/* False when out of memory; free them either way. */
bool candidates_gather(candidate_vec *candidates, const struct diagnosis *diagnosis, const atomic_bool *cancel);
void candidates_free(candidate_vec *candidates);

/* Chooses its fix and its type, and simulates that. */
void candidate_examine(struct candidate *candidate, const struct functions *functions,
                       struct predictor *predictor);

static inline bool candidate_moves_work(const struct candidate *candidate) {
    return candidate->fix.type <= FIX_SHARE;
}

/* Whether some thread has clearly more of it than the mean, and the others do not only take turns with it. */
static inline bool candidate_is_uneven(const struct candidate *candidate) {
    return 2 * (candidate->distribution.most_ns - candidate->distribution.mean_ns) >= candidate->gain.ns;
}

/* Whether it is a wait for another thread, and none is known to have ended its longest case. */
static inline bool candidate_is_unexplained(const struct candidate *candidate, const struct trace *trace) {
    struct meaning meaning =
        candidate->fix.type == FIX_CALLS ? kind_meaning(trace, candidate->fix.kind) : (struct meaning){0};
    return meaning.class == CLASS_WAIT && meaning.part && candidate->longest &&
           candidate->longest->binding == NO_ID && span_ns(candidate->longest_span) >= LONG_CALL_NS;
}

/* Writes the cause's text and fix. */
void cause_tell(struct cause *cause, const struct candidate *candidate, const struct diagnosis *diagnosis);

#endif
