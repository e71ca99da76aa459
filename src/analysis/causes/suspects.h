/* suspects.h - the critical path's time, gathered by what might be done about it. */
#ifndef LANEVIEW_ANALYSIS_CAUSES_SUSPECTS_H
#define LANEVIEW_ANALYSIS_CAUSES_SUSPECTS_H

#include "analysis/causes/causes.h"
#include "analysis/causes/replay.h"

struct suspect {
    enum fix fix; /* FIX_SHRINK stands for any fix of one function, FIX_EVEN for that of all together, and FIXES
                     for start-up */
    uint32_t kind; /* or a message's name; NO_ID for gaps */
    int64_t path_ns, inferred_ns;
    int64_t meeting_ns; /* of that, in stretches after which others met it at a barrier, collective or join */
    int64_t hope_ns;    /* the most that its fix could gain */
    keyed_vec spans;    /* its segments in order: the ends, with the starts */
    keyed_vec lanes;    /* each segment's lane, with its length */
    bool_vec locks;
    struct span longest;
    uint32_t longest_lane;
    uint32_t before, after; /* the kinds around the longest gap */
    uint32_t
        namesake; /* for what is of no one kind: start-up's largest call, a launch, the most suspect work */
    int64_t calls, chunks, work_ns,
        lone_ns; /* of a pool; the last is its time in calls that one thread did alone */
    size_t pool_threads;
    id_vec annotations; /* the user's around it, or NO_ID, at moments that are evenly spaced */

    /* Found when it is examined: */
    enum cause_type type;
    int64_t gain_ns, slots, running; /* those that could share it, and those that run it */
    int64_t mean_ns, most_ns;        /* of a slot that runs it */
    double busy;                     /* the mean number of threads at work meanwhile */
    uint32_t annotation;             /* the commonest of those, and */
    double annotation_share;
    uint32_t slowest; /* a lane of the rank that has far more of it than the others; or NO_ID */
    bool in_turn, listed;
};

typedef VEC(struct suspect) suspect_vec;

/* False when out of memory; free them either way. */
bool suspects_gather(suspect_vec *suspects, const struct path *path, const atomic_bool *cancel);
void suspects_free(suspect_vec *suspects);

/* Whether it is the program's own work, which its fix only moves between threads. */
static inline bool suspect_is_work(const struct suspect *suspect, const struct trace *trace) {
    return suspect->fix == FIX_EVEN ||
           (suspect->fix == FIX_SHRINK && kind_meaning(trace, suspect->kind).class == CLASS_WORK);
}

/* The operator that made a host wait for its device, or else the call; NO_ID for a gap. */
uint32_t sync_culprit(const struct links *links, uint32_t wait);

/* Whether it is something that a host with devices does, so that its fix is to keep them busy. */
bool suspect_feeds_devices(const struct suspect *suspect, const struct links *links);

/* How long a lane or slot runs a kind, and between how many pairs of waits. */
struct share {
    int64_t ns, runs;
};

/* The part of suspect_examine that is for a run with devices. `lanes` are the shares of a suspect that is work.
 */
bool suspect_examine_with_devices(struct suspect *suspect, const struct links *links, const struct share *lanes,
                                  const atomic_bool *cancel);

/* Chooses the suspect's fix, and replays it. False when out of memory or cancelled. */
bool suspect_examine(struct suspect *suspect, const struct links *links, int64_t slots,
                     const atomic_bool *cancel);

/* Says what is wrong, and sets the fix, if the suspect is one that only a run with devices has. */
bool cause_tell_of_devices(struct cause *cause, const struct suspect *suspect, const struct links *links);

/* Writes the cause's text and fix. */
void cause_tell(struct cause *cause, const struct suspect *suspect, const struct links *links);

#endif
