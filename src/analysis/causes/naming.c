#include "analysis/causes/naming.h"

struct holding {
    struct dict ids;
    int64_vec held_ns; /* for each lock and function */
    int64_t *most_ns;  /* for each lock */
};

static bool add_held_time(struct holding *holding, uint32_t *holders, uint32_t lock, uint32_t function,
                          int64_t length_ns) {
    uint32_t key[] = {lock, function};
    int64_t *sum_ns = dict_value(&holding->ids, &holding->held_ns, key, sizeof key);
    if (sum_ns && (*sum_ns += length_ns) > holding->most_ns[lock])
        holding->most_ns[lock] = *sum_ns, holders[lock] = function;
    return sum_ns;
}

static bool find_holders(uint32_t *holders, const struct graph *graph, const uint32_t *names) {
    struct holding holding = {.most_ns = allocate(graph->semaphores.count, sizeof *holding.most_ns)};
    bool ok = holding.most_ns;
    for (size_t lock = 0; lock < graph->semaphores.count; lock++)
        holders[lock] = NO_ID;
    for (size_t id = 0; ok && graph->semaphores.count && id < graph->nodes.count; id++) {
        const struct graph_node *node = &graph->nodes.at[id];
        if (node->held_lock == NO_ID) continue;
        uint32_t around = node->waits ? context_around(graph->trace, &graph->contexts, node->context) : 0;
        if (around)
            ok = add_held_time(&holding, holders, node->held_lock, names[around], span_ns(node_span(node)));
        each_portion(portion, graph, node) {
            if (ok && portion->context)
                ok = add_held_time(&holding, holders, node->held_lock, names[portion->context], portion->ns);
        }
    }
    free(holding.most_ns);
    vec_free(&holding.held_ns);
    dict_free(&holding.ids);
    return ok;
}

/* For the nodes of an excerpt. */
static bool share_holders(id_vec *holders, const struct graph *graph) {
    id_vec all = {0};
    bool ok =
        !graph->communicator || (vec_copy(&all, holders) && communicator_gather(graph->communicator, &all) &&
                                 vec_append(holders, all.at, all.count));
    vec_free(&all);
    return ok;
}

/* A stack that no slice has had goes by its innermost function. */
bool naming_make(struct naming *naming, const struct functions *functions, const struct graph *graph) {
    size_t count = graph->contexts.count;
    *naming = (struct naming){functions, allocate(count, sizeof(uint32_t))};
    uint32_t *ids = allocate(count, sizeof *ids), *locked_names = allocate(count, sizeof *locked_names);
    bool ok = naming->names && vec_extend(&naming->holders, graph->semaphores.count) && ids && locked_names;
    for (uint32_t own = 0; ok && own < count; own++) {
        struct call_context context = graph->contexts.at[own];
        uint32_t id = ids[own] =
            own ? contexts_find(&functions->contexts, ids[context.caller], context.kind) : 0;
        naming->names[own] = id == NO_ID ? context.owner : functions->names[id];
        locked_names[own] = id == NO_ID ? context.owner : functions->locked_names[id];
    }
    ok = ok && find_holders(naming->holders.at, graph, locked_names) && share_holders(&naming->holders, graph);
    free(ids);
    free(locked_names);
    return ok;
}

void naming_free(struct naming *naming) {
    free(naming->names);
    vec_free(&naming->holders);
    *naming = (struct naming){NULL};
}
