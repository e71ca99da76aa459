/* replay.h - how much sooner a range would end if something took less time. Every link is kept, so each wait
 * ends when the last of its links now allows. */
#ifndef LANEVIEW_ANALYSIS_CAUSES_REPLAY_H
#define LANEVIEW_ANALYSIS_CAUSES_REPLAY_H

#include "model/links/links.h"

enum fix {
    FIX_FASTER,    /* the work inside the kinds that have a rest, on the chosen lanes, shrinks to that share */
    FIX_SHRINK,    /* the work that is put down to the kind shrinks to one rest */
    FIX_EVEN,      /* between two waits, a lane that runs the kind (any work, for NO_ID) does so for its run_ns,
                      unless that is negative */
    FIX_UNLOCK,    /* the chosen locks exclude nobody */
    FIX_ARRIVE,    /* messages of the name arrive at once, and nobody idles while they are on their way to its
                      process */
    FIX_CALLS,     /* calls of the kind end when their links allow */
    FIX_GAPS,      /* so do gaps */
    FIX_TINY_GAPS, /* the tiny gaps after the kind are gone */
    FIX_POOL_EVEN, /* in a pool's calls of the kind: all threads finish together, */
    FIX_POOL_TINY_GAPS, /* there is nothing between chunks, */
    FIX_POOL_EDGES,     /* or nothing before the first and after the last */
    FIX_STREAM_GAPS,    /* and those of streams */
    FIX_DISPATCH,       /* launching one thing after another takes no time */
    FIX_UNSYNC,         /* the chosen waits of hosts do not wait for devices */
    FIXES,
};

struct change {
    enum fix fix;
    uint32_t kind; /* or a message's name */
    double rest;
    const double *rests;      /* for each kind; negative for one that is not named */
    const bool_vec *chosen;   /* lanes, NULL for all; or locks; or waits */
    const double *lane_rests; /* for FIX_SHRINK, in place of the one; or NULL */
    const int64_t *run_ns;    /* for each lane */
};

/* Linear in the links, and for fixes of work in the intervals. The gain is negative if the range would end
 * later. False when out of memory or cancelled. */
bool replay_gain(const struct links *links, const struct change *change, const atomic_bool *cancel,
                 int64_t *gain_ns);

#endif
