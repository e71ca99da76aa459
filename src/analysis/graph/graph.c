#include "analysis/graph/graph.h"

void graph_free(struct graph *graph) {
    vec_each (lane, &graph->lanes) {
        vec_free(&lane->portions);
        vec_free(&lane->calls);
    }
    void *arrays[] = {graph->lanes.at,      graph->nodes.at, graph->dependencies.at,
                      graph->semaphores.at, graph->takes.at, graph->queues.at,
                      graph->items.at,      graph->sets.at,  graph->pooled.at};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    contexts_free(&graph->contexts);
    *graph = (struct graph){.trace = NULL};
}

const struct graph_node *graph_node_at(const struct graph *graph, uint32_t lane, int64_t time_ns) {
    const struct graph_node *nodes = graph->nodes.at + graph->lanes.at[lane].first_node;
    return nodes + FIRST_WHERE(i, 1, graph->lanes.at[lane].node_count - 1, nodes[i].start_ns > time_ns) - 1;
}

const struct dependency *graph_releaser(const struct graph *graph, const struct graph_node *node) {
    for (; node->binding != NO_ID; node = &graph->nodes.at[graph->dependencies.at[node->binding].from])
        if (graph->dependencies.at[node->binding].lane != NO_ID) return &graph->dependencies.at[node->binding];
    return NULL;
}

bool wait_item(const struct graph *graph, const struct graph_node *node, struct item *call) {
    struct span span = node_span(node);
    return node->waits && node->kind != NO_ID &&
           item_at(graph->trace, node->lane, span.start_ns + (span_ns(span) > 1), call) &&
           call->kind == node->kind;
}

uint32_t function_around(const struct graph *graph, uint32_t context) {
    uint32_t around = context_around(graph->trace, &graph->contexts, context);
    return graph_owner(graph, around ? around : context);
}

uint32_t context_find(const struct graph *graph, uint32_t context, enum part part, bool outermost) {
    uint32_t found = NO_ID;
    for (; context && (outermost || found == NO_ID); context = graph->contexts.at[context].caller)
        if (kind_meaning(graph->trace, graph->contexts.at[context].kind).part == part)
            found = graph->contexts.at[context].kind;
    return found;
}
