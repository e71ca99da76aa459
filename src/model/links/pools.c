/* pools.c - sums up each call of a pool, so that the links grow with the calls and not with their chunks. */
#include "model/intervals/intervals.h"
#include "model/links/linker.h"

struct summing {
    struct linker *linker;
    struct linked_lane *pool;
    size_t calls_a_job;
};

static void add_thread(const struct trace *trace, struct pool_call *call, const struct pool_call *end,
                       uint32_t lane) {
    struct cursor cursor = cursor_seek(trace, lane, 0, call->span.start_ns);
    struct interval chunk;
    for (bool more = cursor_take(&cursor, end[-1].span.end_ns, &chunk); more && call < end; call++) {
        struct span engaged = NO_TIME;
        for (; more && chunk.span.start_ns < call->span.end_ns;
             more = cursor_take(&cursor, end[-1].span.end_ns, &chunk)) {
            if (chunk.span.end_ns <= call->span.start_ns) continue;
            struct span part = span_clip(chunk.span, call->span);
            engaged = span_union(engaged, part);
            call->work_ns = sum64(call->work_ns, span_ns(part));
            call->chunks++;
        }
        if (!span_exists(engaged)) continue;
        if (engaged.end_ns > call->busy.end_ns) {
            call->last_lane = lane;
            call->last_start_ns = engaged.start_ns;
        }
        call->busy = span_union(call->busy, engaged);
        call->engaged_ns = sum64(call->engaged_ns, span_ns(engaged));
        call->threads++;
    }
}

static void sum_calls(void *context, size_t job, unsigned worker) {
    (void)worker;
    const struct summing *summing = context;
    struct linked_lane *pool = summing->pool;
    size_t first = job * summing->calls_a_job, end = min_size(first + summing->calls_a_job, pool->calls.count);
    vec_each (lane, &pool->threads)
        if (summing->linker->trace->lanes.at[*lane].row_count && !cancelled(summing->linker->cancel))
            add_thread(summing->linker->trace, pool->calls.at + first, pool->calls.at + end, *lane);
}

static bool list_calls(struct linker *linker, uint32_t id) {
    enum { JOBS = 64 };
    struct linked_lane *pool = &linker->links->lanes.at[id];
    struct span range = linker->links->range;
    struct cursor cursor = cursor_seek(linker->trace, id, 0, range.start_ns);
    for (struct interval call; cursor_take(&cursor, range.end_ns, &call);)
        if (span_ns(span_clip(call.span, range)) > 0 &&
            !vec_push(&pool->calls, (struct pool_call){.span = span_clip(call.span, range),
                                                       .busy = NO_TIME,
                                                       .kind = call.kind,
                                                       .last_lane = NO_ID}))
            return false;
    struct summing summing = {linker, pool, pool->calls.count / JOBS + 1};
    parallel_for((pool->calls.count + summing.calls_a_job - 1) / summing.calls_a_job,
                 trace_workers(linker->trace), sum_calls, &summing);
    return true;
}

/* A pool's threads follow the lane of its calls in their group. */
void linker_scan_pools(struct linker *linker) {
    const struct trace *trace = linker->trace;
    struct linked_lane *lanes = linker->links->lanes.at;
    uint32_t pool = NO_ID;
    vec_each (lane, &linker->links->lanes) {
        lane->pool = NO_ID;
        lane->last_ns = INT64_MIN;
    }
    vec_each (id, &trace->lane_order) {
        const struct lane *lane = &trace->lanes.at[*id];
        if (lane->phases && lane->row_count) pool = *id;
        if (pool == NO_ID || trace->lanes.at[pool].group != lane->group || !lane_works(lane)) continue;
        lanes[*id].pool = pool;
        linker->failed |= !vec_push(&lanes[pool].threads, *id);
    }
    for (uint32_t id = 0; id < trace->lanes.count && !linker->failed; id++)
        if (lanes[id].threads.count) linker->failed = !list_calls(linker, id);
}
