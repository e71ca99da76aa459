/* edge_index.h - the ends of one partition's edges by lane and time, so that those of one place are found
 * without going through all. */
#ifndef LANEVIEW_MODEL_FACTS_EDGE_INDEX_H
#define LANEVIEW_MODEL_FACTS_EDGE_INDEX_H

#include <stdatomic.h>

#include "model/facts/edges.h"

struct edge_index;

/* Which end an edge is listed by, and at which of its two times. */
enum end_order { BY_FROM_TIME, BY_TO_TIME, BY_FROM_ANCHOR, BY_TO_ANCHOR, END_ORDERS };

/* The trace's own index, of all edges, hidden or not. A file has it ready, and so does every trace for
 * WORK_EDGES; else the first call makes it, in time linear in the edges. NULL when out of memory or cancelled,
 * as for the next. */
const struct edge_index *trace_edge_index(const struct trace *trace, enum edge_partition partition,
                                          const atomic_bool *cancel);
/* One of just the edges that `keeps` chooses, for the caller to free. */
struct edge_index *edge_index_create(const struct trace *trace, enum edge_partition partition,
                                     bool (*keeps)(void *context, const struct edge *edge), void *context,
                                     const atomic_bool *cancel);
void edge_index_free(struct edge_index *index);

/* A stretch of one lane's ends, in order of time. */
struct lane_ends {
    const struct table *table;
    size_t first, end;
};

/* Those within the span, both its ends included. The index may be NULL. O(log n). */
struct lane_ends ends_within(const struct edge_index *index, const struct trace *trace, enum end_order order,
                             uint32_t lane, struct span span);
/* The id of the edge at that place from `first` up to `end`; NO_ID, which edge_at takes as lost, at damage. */
uint32_t lane_ends_edge(struct lane_ends ends, size_t place);

/* The work of that type that leads to the lane at just that time. */
bool work_edge_to(const struct trace *trace, uint32_t lane, int64_t time_ns, enum edge_type type,
                  struct edge *found);
/* The work that leads to the lane within the span. */
struct lane_ends work_edges_to(const struct trace *trace, uint32_t lane, struct span span);
/* The first that lead from the lane during the span to work on a stream, or to a gradient: at most `room`.
 * Returns how many. */
size_t work_edges_from(const struct trace *trace, uint32_t lane, struct span span, struct edge *found,
                       size_t room);

#endif
