#include "analysis/graph/scope.h"

#include "model/intervals/walk.h"

/* Each slice is built several times, which pays only if it is a small part of the whole. */
enum { LEAST_SLICES = 8 };

struct cutter {
    const struct trace *trace;
    struct span range;
    int64_vec cuts;
    bool *meets; /* for each lane, in the meeting that is being tried */
    bool failed;
};

int64_t count_waits(const struct trace *trace, const struct totals *totals) {
    int64_t waits = 0;
    for (uint32_t kind = 0; kind < totals->kinds.count; kind++)
        if (!class_busy(kind_meaning(trace, kind).class))
            waits += totals->kinds.at[kind].by_role[ROLE_THREAD].count;
    return waits;
}

/* The longest stretch within the span in which the lane is in that kind; or in any work, for NO_ID. */
static struct span longest_stay(struct cutter *cutter, uint32_t lane, struct span span, uint32_t kind) {
    struct span longest = {0};
    struct walk walk;
    cutter->failed |= !walk_start(&walk, cutter->trace, lane, span);
    for (struct interval piece; walk_next(&walk, &piece);)
        if ((kind == NO_ID ? class_busy(kind_meaning(cutter->trace, piece.kind).class) : piece.kind == kind) &&
            span_ns(piece.span) > span_ns(longest))
            longest = piece.span;
    walk_end(&walk);
    return longest;
}

static bool takes_part(const struct lane *lane, struct span span) {
    return lane->role == ROLE_THREAD && !lane->helper && span_ns(span_clip(lane->life, span)) > 0;
}

/* The stretch of one thread's call in which each process has a thread in such a call, and nothing else works.
 * It has no length if there is none. */
static struct span common_stretch(struct cutter *cutter, struct interval call) {
    const struct trace *trace = cutter->trace;
    vec_each (id, &trace->group_order) {
        const struct group *group = &trace->groups.at[*id];
        bool lives = false, meets = false;
        for (const uint32_t *lane = trace->lane_order.at + group->first;
             lane < trace->lane_order.at + group->first + group->count; lane++) {
            bool counts = takes_part(&trace->lanes.at[*lane], call.span) && !trace->lanes.at[*lane].stream;
            struct span stay = counts ? longest_stay(cutter, *lane, call.span, call.kind) : (struct span){0};
            if ((cutter->meets[*lane] = span_ns(stay) > 0)) call.span = stay, meets = true;
            lives |= counts;
        }
        if (lives && !meets) return (struct span){0};
    }
    vec_each (lane, &trace->lane_order)
        if (!cutter->meets[*lane] && takes_part(&trace->lanes.at[*lane], call.span) &&
            span_ns(longest_stay(cutter, *lane, call.span, NO_ID)))
            return (struct span){0};
    return call.span;
}

/* How many things the lane does in the range; 0 if none of them is a meeting. */
static int64_t count_pieces(struct cutter *cutter, uint32_t lane) {
    int64_t count = 0;
    bool meets = false;
    struct walk walk;
    cutter->failed |= !walk_start(&walk, cutter->trace, lane, cutter->range);
    for (struct interval piece; walk_next(&walk, &piece); count++)
        meets |= part_is_meeting(kind_meaning(cutter->trace, piece.kind).part);
    walk_end(&walk);
    return meets ? count : 0;
}

/* The first thread that has meetings does about as much in each slice. A cut lies just after the last arrival,
 * so that both slices have a part of everybody's call. */
static void find_cuts(struct cutter *cutter, int64_t wanted) {
    const struct trace *trace = cutter->trace;
    int64_t pieces = 0, passed = 0;
    const uint32_t *lane = trace->lane_order.at;
    while (lane < trace->lane_order.at + trace->lane_order.count &&
           (!takes_part(&trace->lanes.at[*lane], cutter->range) || !(pieces = count_pieces(cutter, *lane))))
        lane++;
    if (!pieces) return;
    struct walk walk;
    cutter->failed |= !walk_start(&walk, trace, *lane, cutter->range);
    int64_t each = max64(pieces / wanted, 1);
    for (struct interval piece; --pieces >= each && walk_next(&walk, &piece);) {
        if (++passed < each || !part_is_meeting(kind_meaning(trace, piece.kind).part)) continue;
        struct span common = common_stretch(cutter, piece);
        if (span_ns(common) < 2) continue;
        cutter->failed |= !vec_push(&cutter->cuts, common.start_ns + 1);
        passed = 0;
    }
    walk_end(&walk);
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

bool scopes_cut(scope_vec *scopes, const struct trace *trace, struct span range, int64_t wanted) {
    struct cutter cutter = {trace, range};
    bool meets = false;
    vec_each (kind, &trace->kinds)
        meets |= part_is_meeting(kind->meaning.part);
    if (meets && wanted >= LEAST_SLICES) {
        cutter.failed = !(cutter.meets = allocate(trace->lanes.count, sizeof *cutter.meets));
        if (cutter.meets) find_cuts(&cutter, wanted);
    }
    if (cutter.cuts.count + 1 < LEAST_SLICES) cutter.cuts.count = 0;
    bool ok = !cutter.failed;
    for (size_t i = 0; ok && i <= cutter.cuts.count; i++) {
        struct scope scope = scope_of_range(trace, range);
        if (i) scope.range.start_ns = cutter.cuts.at[i - 1];
        if (i < cutter.cuts.count) scope.range.end_ns = cutter.cuts.at[i];
        ok = vec_push(scopes, scope);
    }
    for (enum edge_partition partition = 0; ok && scopes->count > 1 && partition < EDGE_PARTITIONS; partition++)
        ok = deal_edges(scopes, trace, partition);
    vec_free(&cutter.cuts);
    free(cutter.meets);
    return ok;
}

void scopes_free(scope_vec *scopes) {
    vec_each (scope, scopes)
        for (size_t partition = 0; partition < EDGE_PARTITIONS; partition++)
            vec_free(&scope->edges[partition]);
    vec_free(scopes);
}
