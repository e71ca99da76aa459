/* build.c - the steps that make a graph. */
#include "analysis/graph/linker.h"

static bool build(struct graph *graph, const struct trace *trace, const struct scope *scope,
                  struct communicator *communicator, const atomic_bool *cancel) {
    static void (*const STEPS[])(struct linker *) = {
        linker_find_domains,    linker_find_pools,   linker_scan_lanes,   linker_join_repeats,
        linker_add_pools,       linker_add_messages, linker_add_unlogged, linker_add_devices,
        linker_add_collectives, linker_add_locks,    linker_add_signals,  linker_add_forks,
        linker_add_queues,      linker_tell_sources, linker_find_roles,   linker_add_polling,
        linker_tell_sources,    linker_guess,        linker_make_nodes,   linker_measure_nodes,
        linker_share_contexts,  linker_mark_nodes,   linker_share_flags};
    int64_t length_ns = span_ns(scope->whole);
    *graph = (struct graph){trace,
                            scope->range,
                            scope->whole,
                            scope->workers,
                            scope->range,
                            .last_ns = INT64_MIN,
                            .communicator = communicator};
    graph->least_gap_ns =
        max64(min64(WAKE_UP_NS, part_of_ns(length_ns, NEGLIGIBLE_SHARE / 10)), length_ns / FINEST_PARTS + 1);
    struct linker linker = {graph, trace, scope, cancel, allocate(trace->lanes.count, sizeof *linker.lanes)};
    linker.failed =
        !linker.lanes || !vec_reserve(&linker.waits, 1) || !vec_extend(&graph->lanes, trace->lanes.count);
    for (size_t i = 0; i < COUNT_OF(STEPS) && !linker.failed && !linker.indivisible && !cancelled(cancel); i++)
        STEPS[i](&linker);
    for (size_t id = 0; linker.lanes && id < trace->lanes.count; id++) {
        vec_free(&linker.lanes[id].actions);
        vec_free(&linker.lanes[id].rounds);
    }
    void *arrays[] = {linker.lanes,       linker.waits.at,   linker.dependencies.at, linker.holds.at,
                      linker.arrivals.at, linker.waiters.at, linker.told.at};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    if (linker.indivisible) graph_free(graph);
    return !linker.failed && !cancelled(cancel);
}

bool graph_build_in(struct graph *graph, const struct trace *trace, const struct scope *scope,
                    const atomic_bool *cancel) {
    return build(graph, trace, scope, NULL, cancel);
}

bool graph_build(struct graph *graph, const struct trace *trace, struct span range, const atomic_bool *cancel) {
    struct scope scope = scope_of_range(trace, range);
    return build(graph, trace, &scope, NULL, cancel);
}

bool graph_build_divided(struct graph *graph, const struct trace *trace, struct span range,
                         struct communicator *communicator) {
    struct scope scope = scope_of_range(trace, range);
    return build(graph, trace, &scope, communicator, NULL);
}
