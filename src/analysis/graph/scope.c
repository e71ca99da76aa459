#include "analysis/graph/scope.h"

/* Each slice is built several times, which pays only if it is a small part of the whole. */
enum { LEAST_SLICES = 8 };

int64_t count_waits(const struct trace *trace, const struct totals *totals) {
    int64_t waits = 0;
    for (uint32_t kind = 0; kind < totals->kinds.count; kind++)
        if (!class_busy(kind_meaning(trace, kind).class))
            waits += totals->kinds.at[kind].by_role[ROLE_THREAD].count;
    return waits;
}

/* `index` is that of the slice that was last found. */
static bool note_edge(scope_vec *scopes, size_t *index, int64_t time_ns, enum edge_partition partition,
                      size_t id) {
    if (!span_holds(scopes->at->whole, time_ns)) return true;
    if (time_ns <= scopes->at[*index].range.start_ns || time_ns > scopes->at[*index].range.end_ns)
        *index = FIRST_WHERE(i, 0, scopes->count, scopes->at[i].range.end_ns >= time_ns);
    __typeof__(&scopes->at->edges[0]) runs = &scopes->at[*index].edges[partition];
    if (!runs->count || vec_last(runs).end < id) return vec_push(runs, (struct id_run){id, id + 1});
    vec_last(runs).end = id + 1;
    return true;
}

/* A message matters only where it is received. */
static bool deal_edges(scope_vec *scopes, const struct trace *trace, enum edge_partition partition) {
    size_t index = 0;
    each_edge (edge, id, trace, partition)
        if (!note_edge(scopes, &index, edge.to.time_ns, partition, id) ||
            !note_edge(scopes, &index, partition == MESSAGE_EDGES ? edge.to.anchor_ns : edge.from.time_ns,
                       partition, id))
            return false;
    return true;
}

bool scopes_cut(scope_vec *scopes, const struct trace *trace, const struct totals *totals, int64_t wanted) {
    struct span range = totals->range;
    int64_vec cuts = {0};
    bool ok = wanted < LEAST_SLICES || cuts_find(&cuts, trace, totals, wanted);
    if (cuts.count + 1 < LEAST_SLICES) cuts.count = 0;
    for (size_t i = 0; ok && i <= cuts.count; i++) {
        struct scope scope = scope_of_range(trace, range);
        if (i) scope.range.start_ns = cuts.at[i - 1];
        if (i < cuts.count) scope.range.end_ns = cuts.at[i];
        ok = vec_push(scopes, scope);
    }
    for (enum edge_partition partition = 0; ok && scopes->count > 1 && partition < EDGE_PARTITIONS; partition++)
        ok = deal_edges(scopes, trace, partition);
    vec_free(&cuts);
    return ok;
}

void scopes_free(scope_vec *scopes) {
    vec_each (scope, scopes)
        for (size_t partition = 0; partition < EDGE_PARTITIONS; partition++)
            vec_free(&scope->edges[partition]);
    vec_free(scopes);
}
