/* marks.c - what each node is a part of, which takes the nodes around it to tell. */
#include "analysis/graph/linker.h"

static bool passes_work_on(const struct graph *graph, const struct graph_node *node) {
    each_dependency(each, graph, node) if ((each->type == DEPENDS_ON_LAUNCH && !each->inferred) ||
                                           each->type == DEPENDS_ON_HANDOVER) return true;
    return node->binding != NO_ID && graph->dependencies.at[node->binding].type == DEPENDS_ON_HANDOVER;
}

static void mark_dispatching(const struct graph *graph, uint32_t lane) {
    struct graph_node *since = NULL;
    each_node(node, graph, lane) {
        if (!passes_work_on(graph, node)) continue;
        for (; since && since < node && node->start_ns - since->start_ns <= DISPATCH_NS; since++)
            since->dispatches = !since->waits || (since->kind == NO_ID && since->binding == NO_ID);
        since = node->binding != NO_ID && graph->dependencies.at[node->binding].type == DEPENDS_ON_HANDOVER
                    ? node + 1
                    : node;
    }
}

/* The program's own work is never start-up, wherever it lies. */
static bool is_own_work(const struct graph *graph, const struct graph_node *node) {
    int64_t own_ns = 0;
    if (!graph->lanes.at[node->lane].member) return false;
    each_portion(portion, graph, node) {
        if (!portion->context) continue;
        struct meaning meaning = kind_meaning(graph->trace, graph_owner(graph, portion->context));
        if (meaning.class == CLASS_WORK && meaning.part != PART_WRAPPER) own_ns += portion->ns;
    }
    return own_ns > span_ns(node_span(node)) / 2;
}

static enum gap_type gap_type_of(const struct graph *graph, const struct graph_node *node) {
    if (node->dispatches) return GAP_OF_DISPATCH;
    if (graph->trace->lanes.at[node->lane].stream) return GAP_OF_STREAM;
    return node->binding != NO_ID && graph->dependencies.at[node->binding].type == DEPENDS_ON_FORK
               ? GAP_AT_START
               : GAP_OF_THREAD;
}

/* Handing over a lock or launching work is not what others wait for. */
static void note_source(const struct graph *graph, const struct graph_node *node, bool *is_meeting) {
    bool needed = false, arrives = false;
    each_dependency(each, graph, node) {
        needed |=
            each->scenarios & AS_RECORDED && each->type != DEPENDS_ON_LOCK && each->type != DEPENDS_ON_LAUNCH;
        arrives |= dependency_is_arrival(each);
    }
    if (needed) *is_meeting = arrives;
}

static void mark_lane(void *context, size_t id, unsigned worker) {
    (void)worker;
    const struct graph *graph = context;
    const struct graph_lane *lane = &graph->lanes.at[id];
    bool meets = false;
    if (lane->feeds) mark_dispatching(graph, (uint32_t)id);
    for (size_t i = lane->node_count; i-- > 1;) {
        struct graph_node *node = &graph->nodes.at[lane->first_node + i - 1];
        note_source(graph, node + 1, &meets);
        node->leads_to_meeting = meets;
        if (node->waits) node->gap_type = gap_type_of(graph, node) & 3U;
        node->starts_up = !span_equal(graph->steady, graph->range) &&
                          (node[1].start_ns <= graph->steady.start_ns ||
                           max64(node->start_ns, node->release_ns) >= graph->steady.end_ns) &&
                          !is_own_work(graph, node);
    }
}

void linker_mark_nodes(struct linker *linker) {
    struct graph *graph = linker->graph;
    parallel_for(graph->lanes.count, graph->workers, mark_lane, graph);
    if (!vec_extend(&graph->pooled, graph->contexts.count)) linker->failed = true;
    vec_each (lane, &graph->lanes)
        for (size_t i = 0; !linker->failed && lane->pool != NO_ID && i < lane->portions.count; i++)
            graph->pooled.at[lane->portions.at[i].context] = true;
}
