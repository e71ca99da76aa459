/* filter.h - a trace without some lanes and kinds. It has an index of its own, so drawing it, searching it
 * and every analysis of it are as quick and as exact as for the whole. */
#ifndef LANEVIEW_MODEL_FILTER_FILTER_H
#define LANEVIEW_MODEL_FILTER_FILTER_H

#include "base/pattern.h"
#include "base/threads.h"
#include "model/intervals/intervals.h"
#include "model/trace.h"

/* Flags the lanes and kinds whose names do not match. A NULL pattern leaves its flags alone. False when out of
 * memory. */
bool trace_mark_unmatched(const struct trace *trace, const struct pattern *lanes, const struct pattern *kinds,
                          bool_vec *hidden_lanes, bool_vec *hidden_kinds);

/* What to leave out. Any part may be NULL. */
struct filter {
    const bool_vec *hidden_lanes, *hidden_kinds;
    /* Is asked about each interval that is left. It is for finding intervals: the totals of lanes that nest do
     * not heed it. */
    bool (*keeps)(void *context, const struct item *item);
    void *context;
    int64_t least_ns; /* `keeps` keeps none that is shorter, so it need not be asked */
    int64_t until_ns; /* unless it is 0, what begins later may be left out unseen */
};

/* Ids, rows, time zero and the extent stay as they are. All blocks are shared, so it takes under half a byte an
 * interval. If any kind is hidden, it is linear in the intervals; in a file, in those of the zones that
 * have any left. NULL when out of memory or cancelled. */
struct trace *trace_filter(const struct trace *trace, struct filter filter, const atomic_bool *cancel);

#endif
