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
    uint32_t before, after; /* the kinds around the longest; or for start-up, `before` is its largest call */
    int64_t calls, chunks, work_ns,
        lone_ns; /* of a pool; the last is its time in calls that one thread did alone */
    size_t pool_threads;

    /* Found when it is examined: */
    enum cause_type type;
    int64_t gain_ns, seats, running; /* those that could share it, and those that run it */
    int64_t mean_ns, most_ns;        /* of a seat that runs it */
    double busy;                     /* the mean number of threads at work meanwhile */
    bool in_turn, listed;
};

typedef VEC(struct suspect) suspect_vec;

/* False when out of memory; free them either way. */
bool suspects_gather(suspect_vec *suspects, const struct path *path, const atomic_bool *cancel);
void suspects_free(suspect_vec *suspects);

/* Whether it is the program's own work, which its fix only moves between threads. */
bool suspect_is_work(const struct suspect *suspect, const struct trace *trace);

/* Whether it is a function of a host that has devices. */
bool suspect_feeds_devices(const struct suspect *suspect, const struct links *links);

/* Chooses the suspect's fix, and replays it. False when out of memory or cancelled. */
bool suspect_examine(struct suspect *suspect, const struct links *links, int64_t seats,
                     const atomic_bool *cancel);

/* Writes the cause's text and fix. */
void cause_tell(struct cause *cause, const struct suspect *suspect, const struct links *links);

#endif
