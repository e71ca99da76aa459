/* division.c - what the loaders tell each other while they build a divided graph. A rule adds a dependency
 * where its wait is; the loader of the lane that it leads from is then given a copy. */
#include "analysis/graph/linker.h"

void linker_reduce(struct linker *linker, int64_t *values, size_t count, int64_t (*combine)(int64_t, int64_t)) {
    if (!linker->failed && !communicator_reduce(linker->graph->communicator, values, count, combine))
        linker->failed = true;
}

bool linker_any(struct linker *linker, bool value) {
    int64_t any = value;
    linker_reduce(linker, &any, 1, max64);
    return any;
}

static void *run_exchange(struct linker *linker, struct exchange *exchange, size_t size, size_t *count) {
    exchange->failed |= linker->failed;
    void *items = exchange_run(exchange, linker->graph->communicator, size, count);
    if (!items) linker->failed = true;
    return items;
}

void linker_tell_time(const struct linker *linker, struct exchange *exchange, uint32_t lane, size_t edge,
                      int64_t time_ns) {
    struct edge_time told = {(int64_t)edge, time_ns};
    exchange_add(exchange, linker->graph->lanes.at[lane].loader, &told, sizeof told);
}

void linker_exchange_times(struct linker *linker, struct exchange *exchange) {
    vec_free(&linker->told);
    linker->told.at = run_exchange(linker, exchange, sizeof *linker->told.at, &linker->told.count);
    if (!sort_pairs(linker->told.at, linker->told.count)) linker->failed = true;
}

bool linker_told_time(const struct linker *linker, size_t edge, int64_t *time_ns) {
    size_t at = FIRST_WHERE(i, 0, linker->told.count, linker->told.at[i].edge >= (int64_t)edge);
    if (at == linker->told.count || linker->told.at[at].edge != (int64_t)edge) return false;
    *time_ns = linker->told.at[at].time_ns;
    return true;
}

/* Until the nodes are made, a copy's `to` is the index of its original. */
void linker_tell_sources(struct linker *linker) {
    const struct graph *graph = linker->graph;
    if (!graph->communicator) return;
    struct exchange exchange = {0};
    vec_each (each, &linker->dependencies) {
        if (each->crossing || each->lane == NO_ID || graph_has_lane(graph, each->lane)) continue;
        struct dependency copy = *each;
        each->crossing = FROM_OTHER_LOADER;
        each->loader = graph->lanes.at[each->lane].loader;
        copy.crossing = TO_OTHER_LOADER;
        copy.loader = graph->communicator->loader;
        copy.to = (uint32_t)(each - linker->dependencies.at);
        exchange_add(&exchange, each->loader, &copy, sizeof copy);
    }
    size_t count;
    struct dependency *copies = run_exchange(linker, &exchange, sizeof *copies, &count);
    if (!vec_append(&linker->dependencies, copies, count)) linker->failed = true;
    free(copies);
}

/* A guess may have moved the source, so its lane and time travel with its node. */
void linker_join_ends(struct linker *linker) {
    if (!linker->graph->communicator) return;
    struct exchange exchange = {0};
    struct source {
        int64_t time_ns;
        uint32_t original, copy, lane, node;
    } * sources;
    struct target {
        uint32_t copy, node;
    } * targets;
    size_t count;
    vec_each (each, &linker->dependencies) {
        struct source source = {each->time_ns, each->to, (uint32_t)(each - linker->dependencies.at), each->lane,
                                each->from};
        if (each->crossing == TO_OTHER_LOADER) exchange_add(&exchange, each->loader, &source, sizeof source);
    }
    sources = run_exchange(linker, &exchange, sizeof *sources, &count);
    for (size_t i = 0; i < count; i++) {
        struct dependency *original = &linker->dependencies.at[sources[i].original];
        original->time_ns = sources[i].time_ns;
        original->lane = sources[i].lane;
        original->from = sources[i].node;
        exchange_add(&exchange, original->loader, &(struct target){sources[i].copy, original->to},
                     sizeof *targets);
    }
    free(sources);
    targets = run_exchange(linker, &exchange, sizeof *targets, &count);
    for (size_t i = 0; i < count; i++)
        linker->dependencies.at[targets[i].copy].to = targets[i].node;
    free(targets);
}

void linker_share_roles(struct linker *linker) {
    struct graph *graph = linker->graph;
    VEC(struct lane_role {
        int64_t work_ns;
        int64_t last_ns;
        uint32_t id;
        bool negligible;
        bool member;
        bool feeds;
    })
    roles = {0};
    for (uint32_t id = 0; graph->communicator && id < graph->lanes.count; id++) {
        const struct graph_lane *lane = &graph->lanes.at[id];
        if (graph_has_lane(graph, id))
            LINKER_PUSH(linker, &roles,
                        (struct lane_role){lane->work_ns, lane->last_ns, id, lane->negligible, lane->member,
                                           lane->feeds});
    }
    LINKER_GATHER(linker, &roles);
    vec_each (role, &roles) {
        struct graph_lane *lane = &graph->lanes.at[role->id];
        lane->work_ns = role->work_ns;
        lane->last_ns = role->last_ns;
        lane->negligible = role->negligible;
        lane->member = role->member;
        lane->feeds = role->feeds;
    }
    vec_free(&roles);
}

static void renumber_contexts(struct graph *graph, const uint32_t *ids) {
    vec_each (node, &graph->nodes)
        node->context = ids[node->context];
    vec_each (lane, &graph->lanes)
        vec_each (portion, &lane->portions)
            portion->context = ids[portion->context];
}

/* Afterwards all have the same contexts, with the same ids. */
void linker_share_contexts(struct linker *linker) {
    struct graph *graph = linker->graph;
    if (!graph->communicator) return;
    struct contexts all = {0};
    id_vec ids = {0};
    LINKER_GATHER(linker, &graph->contexts);
    const struct call_context *theirs = graph->contexts.at;
    for (unsigned loader = 0; loader < graph->communicator->size && !linker->failed; loader++) {
        size_t count = (size_t)graph->communicator->sizes[loader] / sizeof *theirs;
        if (!contexts_merge(&all, theirs, count, &ids))
            linker->failed = true;
        else if (loader == graph->communicator->loader)
            renumber_contexts(graph, ids.at);
        theirs += count;
    }
    vec_free(&ids);
    contexts_free(&graph->contexts);
    graph->contexts = all;
}

void linker_share_flags(struct linker *linker) {
    struct graph *graph = linker->graph;
    graph->has_semaphores = linker_any(linker, graph->semaphores.count);
    graph->has_queues = linker_any(linker, graph->queues.count);
    if (!graph->communicator) return;
    graph->guesses = linker_any(linker, graph->guesses);
    for (unsigned scenario = TIGHT; scenario <= LOOSE; scenario *= 2)
        if (linker_any(linker, graph->open & scenario)) graph->open |= (uint8_t)scenario;
    LINKER_GATHER(linker, &graph->pooled);
    for (size_t i = graph->contexts.count; i < graph->pooled.count; i++)
        graph->pooled.at[i % graph->contexts.count] |= graph->pooled.at[i];
    graph->pooled.count = min_size(graph->pooled.count, graph->contexts.count);
}
