#include "analysis/causes/functions.h"

#include "analysis/graph/activity.h"

enum { NEAREST_CALLERS = 64 }; /* that are searched for recursion */

/* Its delay is what the path has of it beyond the average thread. */
struct inclusive {
    int64_t delay_ns, total_ns;
};

struct kind_facts {
    struct inclusive inclusive;
    int64_t callee_ns;
    bool frames;
};

struct call_pair {
    uint32_t caller, callee;
    int64_t delay_ns;
};

static bool is_function(const struct graph *graph, uint32_t context) {
    const struct call_context *own = &graph->contexts.at[context];
    return context && own->owner == own->kind && is_own_function(kind_meaning(graph->trace, own->kind));
}

uint32_t context_around(const struct graph *graph, uint32_t context) {
    while (context && !is_function(graph, context))
        context = graph->contexts.at[context].caller;
    return context;
}

uint32_t function_around(const struct graph *graph, uint32_t context) {
    uint32_t around = context_around(graph, context);
    return graph_owner(graph, around ? around : context);
}

uint32_t context_find(const struct graph *graph, uint32_t context, enum part part, bool outermost) {
    uint32_t found = NO_ID;
    for (; context && (outermost || found == NO_ID); context = graph->contexts.at[context].caller)
        if (kind_meaning(graph->trace, graph->contexts.at[context].kind).part == part)
            found = graph->contexts.at[context].kind;
    return found;
}

/* Nobody can take over the work of a thread that feeds a device, so all that the path has of it is delay. */
static void sum_contexts(struct functions *functions, const struct path *path, struct inclusive *contexts) {
    const struct graph *graph = path->graph;
    for (uint32_t lane = 0; lane < graph->lanes.count; lane++)
        each_node(node, graph, lane) each_portion(portion, graph, node) {
            contexts[portion->context].total_ns = sum64(contexts[portion->context].total_ns, portion->ns);
            if (!graph->lanes.at[lane].feeds)
                contexts[portion->context].delay_ns -= portion->ns / functions->threads;
        }
    for (uint32_t id = 1; id < graph->contexts.count; id++)
        functions->times[graph_owner(graph, id)].total_ns =
            sum64(functions->times[graph_owner(graph, id)].total_ns, contexts[id].total_ns);
    vec_each (stretch, &path->stretches)
        each_path_node(node, stretch) each_portion(portion, graph, node) {
            contexts[portion->context].delay_ns += portion->ns + portion->idle_ns;
            if (portion->context)
                functions->times[graph_owner(graph, portion->context)].path_ns +=
                    portion->ns + portion->idle_ns;
        }
}

static bool cooperates(struct meaning meaning) {
    if (meaning.class == CLASS_COMMUNICATION) return true;
    switch (meaning.part) {
    case PART_BARRIER:
    case PART_PARALLEL:
    case PART_JOIN:
    case PART_CONDITION_WAIT:
    case PART_SEMAPHORE_WAIT:
    case PART_LAUNCH:
    case PART_DEVICE_WAIT:
    case PART_STEP: return true;
    default: return false;
    }
}

static bool recurs(const struct graph *graph, uint32_t context) {
    uint32_t kind = graph->contexts.at[context].kind;
    for (int i = 0; i < NEAREST_CALLERS && (context = graph->contexts.at[context].caller); i++)
        if (graph->contexts.at[context].kind == kind) return true;
    return false;
}

/* From the innermost contexts outwards. */
static bool sum_kinds(struct functions *functions, const struct graph *graph, const struct inclusive *own,
                      struct kind_facts *kinds) {
    struct dict ids = {0};
    VEC(struct call_pair) pairs = {0};
    VEC(struct inclusive) sums = {0};
    bool *holds = allocate(graph->contexts.count, sizeof *holds),
         ok = holds && vec_append(&sums, own, graph->contexts.count);
    for (uint32_t id = (uint32_t)graph->contexts.count; ok && --id;) {
        struct call_context context = graph->contexts.at[id];
        struct inclusive sum = sums.at[id], *outer = &sums.at[context.caller],
                         *kind = &kinds[context.kind].inclusive;
        *outer = (struct inclusive){outer->delay_ns + sum.delay_ns, sum64(outer->total_ns, sum.total_ns)};
        holds[id] |= cooperates(kind_meaning(graph->trace, context.kind));
        holds[context.caller] |= holds[id];
        kinds[context.kind].frames |= holds[id];
        if (!is_function(graph, id) || recurs(graph, id)) continue;
        *kind = (struct inclusive){kind->delay_ns + sum.delay_ns, sum64(kind->total_ns, sum.total_ns)};
        uint32_t key[] = {graph_owner(graph, context.caller), context.kind};
        bool called = context.caller && is_own_function(kind_meaning(graph->trace, key[0]));
        struct call_pair *pair = called ? dict_value(&ids, &pairs, key, sizeof key) : NULL;
        if (pair) *pair = (struct call_pair){key[0], key[1], pair->delay_ns + sum.delay_ns};
        ok = pair || !called;
    }
    vec_each (pair, &pairs) {
        struct kind_facts *caller = &kinds[pair->caller];
        if (pair->delay_ns <= max64(caller->callee_ns, 0) ||
            (double)pair->delay_ns < (double)caller->inclusive.delay_ns * MOST_SHARE)
            continue;
        caller->callee_ns = pair->delay_ns;
        functions->times[pair->caller].callee = pair->callee;
    }
    free(holds);
    vec_free(&sums);
    vec_free(&pairs);
    dict_free(&ids);
    return ok;
}

static bool only_frames(const struct functions *functions, const struct graph *graph,
                        const struct kind_facts *kinds, uint32_t kind) {
    uint32_t callee = functions->times[kind].callee;
    if (kinds[kind].frames || callee == NO_ID || kind_meaning(graph->trace, kind).part == PART_ANNOTATION)
        return kinds[kind].frames;
    return kind_meaning(graph->trace, kind).part == PART_BODY ||
           part_of_ns(kinds[callee].inclusive.total_ns, 1 - NEGLIGIBLE_SHARE) <= kinds[kind].inclusive.total_ns;
}

/* For each context, what runs under a lock there: inside a function that takes one, that is its callee. NULL
 * when out of memory. */
static uint32_t *name_under_locks(const struct functions *functions, const struct graph *graph) {
    uint32_t *names = allocate(graph->contexts.count, sizeof *names);
    enum { OUTSIDE, TAKES, INSIDE } *places = allocate(graph->contexts.count, sizeof *places);
    for (uint32_t id = 1; places && id < graph->contexts.count; id++)
        if (kind_meaning(graph->trace, graph->contexts.at[id].kind).part == PART_LOCK)
            places[context_around(graph, id)] = TAKES;
    for (uint32_t id = 1; names && places && id < graph->contexts.count; id++) {
        struct call_context context = graph->contexts.at[id];
        unsigned outer = context.caller ? places[context.caller] : OUTSIDE;
        names[id] = places[id] == TAKES || outer == TAKES ? context.owner
                    : outer == INSIDE                     ? names[context.caller]
                                                          : functions->names[id];
        if (places[id] != TAKES) places[id] = outer == TAKES && is_function(graph, id) ? INSIDE : outer;
    }
    if (!places) free(names), names = NULL;
    free(places);
    return names;
}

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

static bool find_holders(struct functions *functions, const struct graph *graph) {
    struct holding holding = {.most_ns = allocate(graph->semaphores.count, sizeof *holding.most_ns)};
    uint32_t *names = name_under_locks(functions, graph);
    bool ok =
        holding.most_ns && names && (functions->holders = allocate(graph->semaphores.count, sizeof(uint32_t)));
    for (size_t lock = 0; ok && lock < graph->semaphores.count; lock++)
        functions->holders[lock] = NO_ID;
    vec_each (node, &graph->nodes) {
        if (!ok || node->held_lock == NO_ID) continue;
        uint32_t around = node->waits ? context_around(graph, node->context) : 0;
        if (around)
            ok = add_held_time(&holding, functions->holders, node->held_lock, names[around],
                               span_ns(node_span(node)));
        each_portion(portion, graph, node) if (ok && portion->context) ok =
            add_held_time(&holding, functions->holders, node->held_lock, names[portion->context], portion->ns);
    }
    free(holding.most_ns);
    free(names);
    vec_free(&holding.held_ns);
    dict_free(&holding.ids);
    return ok;
}

bool functions_find(struct functions *functions, const struct path *path) {
    const struct graph *graph = path->graph;
    size_t kind_count = graph->trace->kinds.count;
    *functions = (struct functions){allocate(graph->contexts.count, sizeof(uint32_t)),
                                    allocate(kind_count, sizeof *functions->times)};
    vec_each (set, &graph->sets)
        functions->threads += set->cores ? min64(set->cores, set->threads) : set->threads;
    functions->threads = max64(functions->threads, 1);
    struct inclusive *contexts = allocate(graph->contexts.count, sizeof *contexts);
    struct kind_facts *kinds = allocate(kind_count, sizeof *kinds);
    bool *inside = allocate(graph->contexts.count, sizeof *inside),
         ok = functions->names && functions->times && contexts && kinds && inside;
    for (size_t kind = 0; ok && kind < kind_count; kind++)
        functions->times[kind].callee = NO_ID;
    if (ok) sum_contexts(functions, path, contexts), functions->names[0] = NO_ID;
    ok = ok && sum_kinds(functions, graph, contexts, kinds);
    for (uint32_t id = 1; ok && id < graph->contexts.count; id++) {
        struct call_context context = graph->contexts.at[id];
        inside[id] = inside[context.caller] ||
                     (is_function(graph, id) && !only_frames(functions, graph, kinds, context.kind));
        struct function_times *times =
            &functions->times[functions->names[id] =
                                  inside[context.caller] ? functions->names[context.caller] : context.owner];
        times->named_ns = sum64(times->named_ns, contexts[id].total_ns);
    }
    free(contexts);
    free(kinds);
    free(inside);
    return ok && find_holders(functions, graph);
}

void functions_free(struct functions *functions) {
    free(functions->names);
    free(functions->times);
    free(functions->holders);
    *functions = (struct functions){NULL};
}
