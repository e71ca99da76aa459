/* constants.h - the numbers that decide a verdict, each with its reason. The rest compare with a half. */
#ifndef LANEVIEW_ANALYSIS_GRAPH_CONSTANTS_H
#define LANEVIEW_ANALYSIS_GRAPH_CONSTANTS_H

#include "base/core.h"

/* A gain of less than this share of the run is lost in the noise between two runs, so nobody could check it. */
#define NOTABLE_SHARE 0.02
/* A thread with less than this share of the busiest one's work is there for something else. */
#define NEGLIGIBLE_SHARE 0.01
/* What people still call "just before the end" of a wait, or "next to nothing" of a gain. */
#define SMALL_SHARE 0.125
/* What they call "most of it": then that part gives the whole its name. */
#define MOST_SHARE 0.75

enum {
    /* Waking a thread or a stream takes up to this. So a shorter gap was no wait, but the cost of going from
     * one interval to the next; and a woken thread that takes longer has waited for a core. */
    WAKE_UP_NS = 100000,
    /* An idle stream begins within this what it is given. If it is later, it has waited for something else. */
    LAUNCH_LATENCY_NS = 20000,
    /* A framework needs up to this from one launch to the next. A host that takes longer does work of its own.
     */
    DISPATCH_NS = 300000,
    /* MPI libraries send less than this at once. More takes time, and may wait for its receiver. */
    EAGER_BYTES = 4096,
    /* No call takes this long by itself. */
    LONG_CALL_NS = 1000000,
    /* These three bound the cost. A search for a partner passes so many calls or locks; */
    MOST_SEARCHED = 200,
    /* of a lane's gaps, or a pool's chunks, about so many are told apart; */
    FINEST_PARTS = 200000,
    /* and so many fixes are simulated. */
    MOST_CANDIDATES = 16,
};

static inline int64_t part_of_ns(int64_t whole_ns, double share) {
    double part_ns = (double)whole_ns * share + 0.5;
    return share == 1 ? whole_ns : part_ns < 0x1p61 ? (int64_t)part_ns : INT64_C(1) << 61;
}

#endif
