/* descent.h - goes through a window of one lane with its stack of open intervals. Of those that overlap, the
 * latest to start is the innermost. Hidden kinds are not left out. O(1) a step; O(log rows) where intervals
 * cross. */
#ifndef LANEVIEW_MODEL_INTERVALS_DESCENT_H
#define LANEVIEW_MODEL_INTERVALS_DESCENT_H

#include "model/trace.h"

struct descent;

struct step {
    enum { STEP_ENTER, STEP_STAY } type;
    /* Entered: an interval that meets the window, whole. Stayed: a stretch of the window that has a length, and
     * the kind that is the innermost for all of it. */
    struct interval interval;
};

/* NULL when out of memory. */
struct descent *descent_start(const struct trace *trace, uint32_t lane, struct span window);
void descent_end(struct descent *descent);

bool descent_next(struct descent *descent, struct step *step);

/* The intervals that are open after the last step, the outermost first. Where intervals cross, some below the
 * innermost may be over. Valid until the next step. */
const struct interval *descent_stack(const struct descent *descent, size_t *depth);

/* A number for each of those, which is the caller's to set when the interval is entered. */
uint32_t *descent_tags(const struct descent *descent);

#endif
