/* walk.h - what one lane is doing at each moment of a window: its rows flattened so that the innermost
 * interval wins (see descent.h). The pieces are in time order, do not overlap, are clipped to the window, and
 * have a length. */
#ifndef LANEVIEW_MODEL_INTERVALS_WALK_H
#define LANEVIEW_MODEL_INTERVALS_WALK_H

#include "model/trace.h"

struct walk {
    struct walker *walker;
    const struct interval *next, *end; /* what it has read ahead */
};

/* False when out of memory; the walk is then empty. End it either way. */
bool walk_start(struct walk *walk, const struct trace *trace, uint32_t lane, struct span window);
void walk_end(struct walk *walk);

bool walk_refill(struct walk *walk);

static inline bool walk_next(struct walk *walk, struct interval *piece) {
    if (walk->next == walk->end && !walk_refill(walk)) return false;
    *piece = *walk->next++;
    return true;
}

#endif
