/* stints.h - a lane as links, paths and replays see it: stretch by stretch, with the call that it waits in or
 * the function that its work belongs to. */
#ifndef LANEVIEW_MODEL_LINKS_STINTS_H
#define LANEVIEW_MODEL_LINKS_STINTS_H

#include "model/intervals/descent.h"
#include "model/links/links.h"

struct stint {
    enum { STINT_ENTER, STINT_STAY, STINT_GAP } type; /* all but the first follow each other without a break */
    struct interval interval;                         /* as for a step of a descent; a gap has no kind */
    struct interval call; /* the outermost that it waits or communicates in; without a kind if there is none */
    const struct interval *stack;
    size_t depth;
    uint32_t lane;
    int64_t lifelong_ns; /* a function that lasts this long is the body of its thread, as main is */
};

struct stints {
    const struct trace *trace;
    struct descent *descent;
    uint32_t lane;
    struct span left, stall; /* the next; NO_TIME after the last */
    int64_t lifelong_ns;
    struct step step;
    bool held; /* the step is yet to be given */
};

/* A stall is a gap, and so is the own time of a step. False when out of memory. End it either way. */
bool stints_start(struct stints *stints, const struct trace *trace, uint32_t lane, struct span window);
bool stints_next(struct stints *stints, struct stint *stint);
void stints_end(struct stints *stints);

/* Whether it is the program's own work: no wrapper, library call, wait or overhead. */
static inline bool is_own_function(struct meaning meaning) {
    return meaning.class == CLASS_WORK && meaning.part != PART_WRAPPER;
}

/* The kind that a stay is put down to: its call, or else the innermost that is no wrapper, library call or
 * helper. On a host it is the whole of what comes between two launches, where that has a name. */
uint32_t stint_owner(const struct links *links, const struct stint *stint);

#endif
