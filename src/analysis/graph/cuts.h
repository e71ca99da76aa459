/* cuts.h - the moments at which a run can be cut into time slices.
 *
 * When the last process has entered a barrier or a collective of all, and no other thread is doing anything,
 * what follows depends on the past only through that moment. So the gains of the slices add up. Locks, signals
 * and devices' queues keep a state across such a moment, so a run with those has no cuts. */
#ifndef LANEVIEW_ANALYSIS_GRAPH_CUTS_H
#define LANEVIEW_ANALYSIS_GRAPH_CUTS_H

#include "analysis/totals/totals.h"

static inline bool part_is_meeting(enum part part) {
    return part == PART_BARRIER || part == PART_COLLECTIVE;
}

/* For about so many slices of the totals' range, in order. Each lies 1 ns after a last arrival, so that both
 * slices have a part of everybody's call. Linear in the intervals at most. False when out of memory. */
bool cuts_find(int64_vec *cuts, const struct trace *trace, const struct totals *totals, int64_t wanted);

#endif
