/* candidates.h - the critical path's time, gathered by the fix that might shorten it. */
#ifndef LANEVIEW_ANALYSIS_CAUSES_CANDIDATES_H
#define LANEVIEW_ANALYSIS_CAUSES_CANDIDATES_H

#include "analysis/causes/fixes.h"
#include "analysis/simulation/prediction.h"

enum cause_type {
    CAUSE_IMBALANCE,
    CAUSE_SERIAL,
    CAUSE_LOCK,
    CAUSE_SLEEP,
    CAUSE_IO,
    CAUSE_TRANSFER,
    CAUSE_HOST,
    CAUSE_GRANULARITY,
    CAUSE_RUNTIME,
    CAUSE_GAP,
    CAUSE_START_UP,
    CAUSE_TYPES
};

struct lane_time {
    int64_t lane, ns;
};

struct candidate {
    struct fix fix; /* FIX_EVEN_OUT stands for any that moves a function's work, until it is examined */
    int64_t path_ns;
    int64_t inferred_ns;      /* of that, where the path goes on by a dependency that was not recorded */
    int64_t meeting_ns;       /* and where others next meet its thread at a barrier, collective or join */
    int64_t under_lock_ns;    /* and where it waits under a lock that others wait for */
    int64_t potential_ns;     /* about the most that it could gain */
    int64_t count;            /* of its launches, waits or gaps */
    struct span all;          /* from its first case to its last */
    struct span longest_span; /* of its longest case's node */
    int64_t longest_ns;       /* what it has of that node */
    bool longest_is_unbound;  /* that node had to wait for nobody */
    uint32_t longest_lane;
    uint32_t example; /* a kind, for what is of no one kind: start-up's largest call, or the largest function */
    uint32_t annotation; /* the user's around most of it, by a vote; or NO_ID */
    int64_t annotation_ns;
    bool between_devices; /* a wait for one device holds up another */

    /* Found when it is examined: */
    uint32_t number; /* in the order in which the range's were met */
    uint32_t trial;  /* its place among those that are simulated */
    enum cause_type type;
    struct gain gain;
    struct distribution distribution;
};

typedef VEC(struct candidate) candidate_vec;

/* Where one graph's path has a candidate. */
struct cases {
    span_vec spans; /* in order */
    VEC(struct lane_time) lanes;
    const struct graph_node *longest; /* NULL for a flight */
    int64_t node_ns;                  /* what it has of the last node */
};

struct path_candidates {
    struct dict ids;
    candidate_vec list;
    VEC(struct cases) cases; /* for each */
    bool gathered;
};

/* Does nothing if it has been done. `poller` is the call that keeps others from their cores, or NO_ID. False
 * when out of memory; free them either way. */
bool path_candidates_gather(struct path_candidates *candidates, const struct path *path,
                            const struct naming *naming, uint32_t poller);
void path_candidates_free(struct path_candidates *candidates);
/* Those of a candidate of the whole range; NULL if this path has none. */
const struct cases *path_candidates_find(const struct path_candidates *candidates, struct fix fix);

/* Adds the same candidate of a later time slice. */
void candidate_merge(struct candidate *candidate, const struct candidate *later);

static inline bool node_polls_on_core(const struct graph_node *node) {
    return node->spins && !node->starts_up && node->kind != NO_ID;
}

/* A majority vote by time. */
static inline void vote(uint32_t *leader, int64_t *lead_ns, uint32_t kind, int64_t length_ns) {
    *lead_ns += kind == *leader ? length_ns : -length_ns;
    if (*lead_ns < 0) *leader = kind, *lead_ns = -*lead_ns;
}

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
    return meaning.class == CLASS_WAIT && meaning.part && candidate->longest_is_unbound &&
           span_ns(candidate->longest_span) >= LONG_CALL_NS;
}

#endif
