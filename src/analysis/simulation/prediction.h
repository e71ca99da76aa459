/* prediction.h - how much sooner a range would end with an edit: its simulated length without the edit, less
 * that with it. What the trace leaves open is simulated both ways, which gives the gain's range. */
#ifndef LANEVIEW_ANALYSIS_SIMULATION_PREDICTION_H
#define LANEVIEW_ANALYSIS_SIMULATION_PREDICTION_H

#include "analysis/simulation/simulator.h"

/* A fact that the trace lacks. */
enum doubt {
    DOUBT_NONE,
    DOUBT_GUESSES,
    DOUBT_QUEUES,
    DOUBT_LOCKS,
    DOUBT_POLLING,
    DOUBT_CLOCKS,
    DOUBT_GAP,
    DOUBT_ABSENT_RANKS,
    DOUBTS
};

struct gain {
    int64_t ns, low_ns, high_ns;
    enum doubt doubt; /* that moves it most */
};

/* Whether the doubt decides if there is anything to gain. */
static inline bool gain_is_doubtful(struct gain gain) {
    return gain.doubt && gain.high_ns > 0 && gain.low_ns < part_of_ns(gain.high_ns, SMALL_SHARE);
}

/* Adds the gain of another time slice. `widest_ns` starts at 0, and is how far the doubt moves that of one. */
void gain_add(struct gain *sum, int64_t *widest_ns, struct gain gain);

/* Any thread may use it. Zero it, and set the first two. */
struct predictor {
    const struct graph *graph;
    const atomic_bool *cancel;
    _Atomic int64_t unedited_ns[AS_RECORDED]; /* 1 + the length, by scenario, once it is known */
    _Atomic int64_t circular;                 /* the most of any simulation */
};

/* All three are false when out of memory or cancelled. */
bool predict_unedited(struct predictor *predictor, enum scenario scenario, int64_t *length_ns);
/* Without a range. */
bool predict_gain(struct predictor *predictor, const struct edit *edit, struct gain *gain);
/* Adds the range to that. */
bool predict_range(struct predictor *predictor, struct edit *edit, struct gain *gain);

#endif
