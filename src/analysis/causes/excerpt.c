#include "analysis/causes/excerpt.h"

struct excerpt {
    struct graph graph;
    VEC(struct portion) portions; /* of all its lanes */
};

static void add_to_id(uint32_t *id, uint64_t more) {
    if (*id != NO_ID) *id += (uint32_t)more;
}

/* One more node ends the last. */
static bool copy_stay(struct excerpt *excerpt, const struct graph *graph, const struct stay *stay) {
    const struct graph_node *first = &graph->nodes.at[stay->first];
    for (const struct graph_node *node = first;; node++) {
        if (!vec_push(&excerpt->graph.nodes, *node)) return false;
        vec_last(&excerpt->graph.nodes).first_portion = (uint32_t)excerpt->portions.count;
        if (node > first && (node->start_ns >= stay->end_ns || node->lane != stay->lane)) return true;
        each_portion(portion, graph, node) {
            if (!vec_push(&excerpt->portions, *portion)) return false;
        }
    }
}

/* `firsts` gets the first node of each stay. */
static bool gather_stays(struct excerpt *excerpt, const struct graph *graph, const stay_vec *stays,
                         int64_t *firsts) {
    struct communicator *communicator = graph->communicator;
    uint64_t nodes = 0, portions = 0, semaphores = 0;
    for (size_t i = 0; i < stays->count; i++) {
        firsts[i] = (int64_t)excerpt->graph.nodes.count;
        if (graph_has_lane(graph, stays->at[i].lane) && !copy_stay(excerpt, graph, &stays->at[i])) return false;
    }
    if (!communicator_add_up(communicator, excerpt->graph.nodes.count, &nodes, &(uint64_t){0}) ||
        !communicator_add_up(communicator, excerpt->portions.count, &portions, &(uint64_t){0}) ||
        !communicator_add_up(communicator, graph->semaphores.count, &semaphores, &(uint64_t){0}))
        return false;
    for (size_t i = 0; i < stays->count; i++)
        firsts[i] = graph_has_lane(graph, stays->at[i].lane) ? firsts[i] + (int64_t)nodes : 0;
    vec_each (node, &excerpt->graph.nodes) {
        node->first_portion += (uint32_t)portions;
        add_to_id(&node->semaphore, semaphores);
        add_to_id(&node->held_lock, semaphores);
    }
    return communicator_gather(communicator, &excerpt->graph.nodes) &&
           communicator_gather(communicator, &excerpt->portions) &&
           communicator_reduce(communicator, firsts, stays->count, sum64);
}

struct graph *excerpt_make(const struct graph *graph, stay_vec *stays) {
    struct excerpt *excerpt = allocate(1, sizeof *excerpt);
    int64_t *firsts = allocate(stays->count, sizeof *firsts);
    if (excerpt) {
        excerpt->graph = *graph;
        excerpt->graph.nodes = (__typeof__(graph->nodes)){0};
        excerpt->graph.dependencies = (__typeof__(graph->dependencies)){0};
    }
    bool ok = excerpt && vec_copy(&excerpt->graph.lanes, &graph->lanes) && firsts &&
              gather_stays(excerpt, graph, stays, firsts);
    for (size_t i = 0; ok && i < stays->count; i++)
        stays->at[i].entry.to = stays->at[i].first = (uint32_t)firsts[i];
    free(firsts);
    if (!ok) return excerpt_free((struct graph *)excerpt), NULL;
    vec_each (node, &excerpt->graph.nodes) { /* as naming.c lists their holders */
        add_to_id(&node->semaphore, graph->semaphores.count);
        add_to_id(&node->held_lock, graph->semaphores.count);
    }
    vec_each (lane, &excerpt->graph.lanes) {
        lane->node_count = 0;
        lane->portions = (__typeof__(lane->portions)){excerpt->portions.at};
    }
    return &excerpt->graph;
}

void excerpt_free(struct graph *excerpt) {
    if (!excerpt) return;
    free(((struct excerpt *)excerpt)->portions.at);
    vec_free(&excerpt->nodes);
    vec_free(&excerpt->lanes);
    free(excerpt);
}
