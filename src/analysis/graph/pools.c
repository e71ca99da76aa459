/* pools.c - a call of a pool starts its threads, deals out its chunks among them, and waits for them all. */
#include "analysis/graph/linker.h"
#include "model/intervals/intervals.h"

/* Where there are too many calls to tell apart, short ones that follow each other are one round. */
static void list_calls(struct linker *linker, uint32_t id, size_t threads) {
    struct graph_lane *pool = &linker->graph->lanes.at[id];
    span_vec *rounds = &linker->lanes[id].rounds;
    struct span range = linker->graph->range;
    struct cursor cursor = cursor_seek(linker->trace, id, 0, range.start_ns);
    for (struct interval call; cursor_take(&cursor, range.end_ns, &call);)
        if (span_ns(call.span = span_clip(call.span, range)) > 0) LINKER_PUSH(linker, &pool->calls, call);
    int64_t longest_ns = pool->calls.count * threads > FINEST_PARTS
                             ? span_ns(linker->graph->whole) / FINEST_PARTS * (int64_t)threads * 8
                             : 0;
    vec_each (call, &pool->calls)
        if (rounds->count && call->span.end_ns - vec_last(rounds).start_ns <= longest_ns)
            vec_last(rounds).end_ns = call->span.end_ns;
        else
            LINKER_PUSH(linker, rounds, call->span);
}

/* A pool's threads follow the lane of its calls in their group. */
void linker_find_pools(struct linker *linker) {
    const struct trace *trace = linker->trace;
    uint32_t pool = NO_ID;
    vec_each (lane, &linker->graph->lanes)
        lane->pool = NO_ID;
    vec_each (id, &trace->lane_order) {
        const struct lane *lane = &trace->lanes.at[*id];
        if (lane->phases && lane->row_count) pool = *id;
        if (pool == *id && graph_has_lane(linker->graph, pool))
            list_calls(linker, pool, trace->groups.at[lane->group].count);
        if (pool != NO_ID && trace->lanes.at[pool].group == lane->group && lane_works(lane) &&
            lane->row_count <= 1)
            linker->graph->lanes.at[*id].pool = pool;
    }
}

/* So many chunks are one item. */
static size_t stride_of(const struct trace *trace) {
    return (size_t)trace->count / FINEST_PARTS + 1;
}

/* Where each thread's chunks have become a single item, there is nothing left to deal out. */
static bool has_items_to_deal(const struct trace *trace, const take_vec *takes) {
    for (size_t i = 2; i < takes->count; i++)
        if (takes->at[i].lane == takes->at[i - 2].lane) return true;
    return stride_of(trace) == 1;
}

/* Each of its takes is where its last chunk ended. */
static void list_takes(struct linker *linker, uint32_t lane, struct span busy, take_vec *takes) {
    size_t stride = stride_of(linker->trace), count = 0;
    struct cursor cursor = cursor_seek(linker->trace, lane, 0, busy.start_ns);
    LINKER_PUSH(linker, takes, (struct take_at){busy.start_ns, busy.start_ns, lane});
    for (struct interval chunk; cursor_take(&cursor, busy.end_ns, &chunk) && chunk.span.end_ns < busy.end_ns;)
        if (++count % stride == 0 && chunk.span.end_ns > busy.start_ns)
            LINKER_PUSH(linker, takes, (struct take_at){chunk.span.end_ns, chunk.span.end_ns, lane});
    LINKER_PUSH(linker, takes, (struct take_at){busy.end_ns, busy.end_ns, lane});
}

static void link_thread(struct linker *linker, uint32_t lane, uint32_t round, take_vec *takes) {
    const struct wait call = linker->waits.at[round];
    uint32_t before = linker_wait_at(linker, lane, call.span.start_ns),
             after = linker_wait_at(linker, lane, call.span.end_ns);
    struct span busy = {before == NO_ID ? call.span.start_ns : linker->waits.at[before].span.end_ns,
                        after == NO_ID ? call.span.end_ns : linker->waits.at[after].span.start_ns};
    if (span_ns(busy) <= 0) return;
    before = busy.start_ns > call.span.start_ns ? before : linker_wait_until(linker, lane, busy.start_ns);
    if (linker_add(linker, dependency_on(DEPENDS_ON_FORK, call.lane, call.span.start_ns, before, false)))
        linker->waits.at[before].explained = true;
    linker_add(linker, dependency_on(DEPENDS_ON_BARRIER, lane, busy.end_ns, round, false));
    if (takes) list_takes(linker, lane, busy, takes);
}

void linker_add_pools(struct linker *linker) {
    const struct trace *trace = linker->trace;
    take_vec takes = {0};
    for (uint32_t id = 0; id < linker->scanned && !cancelled(linker->cancel); id++) {
        uint32_t pool = linker->waits.at[id].lane;
        size_t calls = linker->graph->lanes.at[pool].calls.count;
        if (!calls || linker->waits.at[id].kind == NO_ID) continue;
        const struct group *group = &trace->groups.at[linker_group(linker, pool)];
        for (const uint32_t *lane = trace->lane_order.at + group->first;
             lane < trace->lane_order.at + group->first + group->count; lane++)
            if (linker->graph->lanes.at[*lane].pool == pool)
                link_thread(linker, *lane, id, calls * group->count <= FINEST_PARTS ? &takes : NULL);
        linker->waits.at[id].explained = linker->waits.at[id].needed = linker->waits.at[id].keeps_delay = true;
        if (!has_items_to_deal(trace, &takes)) takes.count = 0;
        linker_add_queue(linker, &takes, ALWAYS);
    }
    vec_free(&takes);
}
