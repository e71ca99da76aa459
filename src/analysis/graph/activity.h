/* activity.h - a lane piece by piece, with the stack of each piece and the call that it waits in. */
#ifndef LANEVIEW_ANALYSIS_GRAPH_ACTIVITY_H
#define LANEVIEW_ANALYSIS_GRAPH_ACTIVITY_H

#include "analysis/graph/graph.h"
#include "model/intervals/descent.h"
#include "model/intervals/walk.h"

struct piece {
    enum { PIECE_ENTER, PIECE_STAY, PIECE_GAP } type; /* all but the first follow each other without a break */
    struct span span;                                 /* of an interval that is entered, all of it */
    const struct interval *stack; /* a gap has one if it is a stall, or the own time of a step */
    uint32_t *tags;               /* as for a descent */
    size_t depth;
    const struct interval *call; /* in the stack: the outermost that it waits or communicates in; or NULL */
    uint32_t count;              /* a stay on a pool's thread may be several chunks, */
    int64_t gap_ns;              /* with so much between them */
};

struct activity {
    const struct graph *graph;
    uint32_t lane;
    struct span left, stall;
    struct descent *descent; /* NULL on a pool's thread */
    struct step step;
    bool held; /* the step is yet to be given */
    struct walk chunks;
    struct interval chunk;
    uint32_t tag;
    size_t call; /* the pool's first that is not over */
};

/* False when out of memory. End it either way. */
bool activity_start(struct activity *activity, const struct graph *graph, uint32_t lane, struct span window);
/* Chunks are joined only up to that time. */
bool activity_next(struct activity *activity, int64_t limit_ns, struct piece *piece);
void activity_end(struct activity *activity);

/* What the time in a kind is put down to, if that of its caller goes to `owner`, which may be NO_ID. */
uint32_t owner_inside(const struct trace *trace, uint32_t owner, uint32_t kind);

#endif
