/* scope.h - what one graph covers: a range, or a time slice of it. */
#ifndef LANEVIEW_ANALYSIS_GRAPH_SCOPE_H
#define LANEVIEW_ANALYSIS_GRAPH_SCOPE_H

#include "analysis/graph/cuts.h"
#include "model/facts/edges.h"

struct id_run {
    size_t first, end;
};

struct scope {
    struct span range, whole;
    VEC(struct id_run) edges[EDGE_PARTITIONS]; /* of a slice: those with an end in it */
    unsigned workers;
    bool started_up; /* an earlier slice has a start-up */
};
typedef VEC(struct scope) scope_vec;

static inline struct scope scope_of_range(const struct trace *trace, struct span range) {
    return (struct scope){range, range, .workers = trace_workers(trace)};
}

/* The calls that wait or communicate. */
int64_t count_waits(const struct trace *trace, const struct totals *totals);

/* Cuts the range of the totals into so many slices, or into as many as it can. If those are few, the range
 * stays whole. Linear in the edges. False when out of memory; free them either way. */
bool scopes_cut(scope_vec *scopes, const struct trace *trace, const struct totals *totals, int64_t wanted);
void scopes_free(scope_vec *scopes);

/* As edge_next, among the scope's. `run` starts at 0. */
static inline bool scope_next_edge(const struct scope *scope, const struct trace *trace,
                                   enum edge_partition partition, size_t *run, size_t *id, struct edge *edge) {
    if (span_equal(scope->range, scope->whole)) return edge_next(trace, partition, id, edge);
    for (; *run < scope->edges[partition].count; ++*run) {
        struct id_run ids = scope->edges[partition].at[*run];
        if ((*id = max_size(*id, ids.first)) < ids.end) return edge_next(trace, partition, id, edge);
    }
    return false;
}

#endif
