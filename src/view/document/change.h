/* change.h - what the user wants to see simulated, and the run as it would then be. */
#ifndef LANEVIEW_VIEW_DOCUMENT_CHANGE_H
#define LANEVIEW_VIEW_DOCUMENT_CHANGE_H

#include "analysis/causes/causes.h"

/* A zeroed one changes nothing. */
struct change {
    size_t cause;  /* its number, from 1 */
    uint32_t kind; /* that is faster, */
    double factor; /* by so much */
    int64_t cores;
};

static inline bool change_exists(struct change change) {
    return change.cause || change.factor > 0 || change.cores;
}

static inline bool changes_equal(struct change a, struct change b) {
    return a.cause == b.cause && a.kind == b.kind && a.factor == b.factor && a.cores == b.cores;
}

struct forecast {
    struct trace *trace; /* it borrows from the recorded one */
    bool lacks_cause;    /* there is none of that number */
    char text[900];      /* the change, and its gain */
};

/* Any thread. False when out of memory or cancelled. */
bool change_simulate(struct forecast *forecast, struct change change, const struct diagnosis *diagnosis,
                     const atomic_bool *cancel);

#endif
