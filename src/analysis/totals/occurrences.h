/* occurrences.h - a lane's intervals of chosen kinds, numbered, so that the n-th on each lane can be taken
 * as one iteration or one collective. */
#ifndef LANEVIEW_ANALYSIS_TOTALS_OCCURRENCES_H
#define LANEVIEW_ANALYSIS_TOTALS_OCCURRENCES_H

#include "model/trace.h"

struct occurrence {
    struct span span;
    uint32_t lane, kind;
    int64_t number; /* among its lane's of that kind in the whole trace, from 1 */
};

/* Zero it, and set `trace` and `wanted`: a flag for each kind. */
struct occurrences {
    const struct trace *trace;
    bool_vec wanted;
    VEC(struct occurrence) list;
    int64_vec numbers;
};

/* Adds those that overlap the range, clipped to it, by start. False when out of memory. */
bool occurrences_add_lane(struct occurrences *occurrences, uint32_t lane, struct span range);
/* The same for the shown lanes of a slot, which share one numbering where they follow each other. */
bool occurrences_add_slot(struct occurrences *occurrences, uint32_t slot, struct span range);
/* Wants the kinds that mark steps, and adds those of all thread lanes, hidden or not. */
bool occurrences_add_steps(struct occurrences *occurrences, struct span range);
void occurrences_free(struct occurrences *occurrences);

/* The useful time of one lane within the window; -1 when out of memory. */
int64_t lane_useful_ns(const struct trace *trace, uint32_t lane, struct span window);

#endif
