#include "analysis/causes/functions.h"

#include "analysis/graph/activity.h"

enum { NEAREST_CALLERS = 64 }; /* that are searched for recursion */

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

static int64_t threads_at_once(const struct graph *graph) {
    int64_t threads = 0;
    vec_each (set, &graph->sets)
        threads += set->cores ? min64(set->cores, set->threads) : set->threads;
    return max64(threads, 1);
}

/* Nobody can take over the work of a thread that feeds a device, so all that the path has of it is delay. */
bool functions_summarise(const struct graph *graph, const struct path *path, struct summary *summary) {
    int64_t threads = threads_at_once(graph);
    struct context_times *times = allocate(graph->contexts.count, sizeof *times);
    if (!times) return false;
    vec_each (lane, &graph->lanes)
        vec_each (portion, &lane->portions) {
            times[portion->context].total_ns = sum64(times[portion->context].total_ns, portion->ns);
            if (!lane->feeds) times[portion->context].delay_ns -= portion->ns / threads;
        }
    bool ok = communicator_reduce(graph->communicator, &times->total_ns,
                                  graph->contexts.count * sizeof *times / sizeof(int64_t), sum64);
    vec_each (stretch, &path->stretches)
        each_path_node(node, stretch) each_portion(portion, path->graph, node) {
            times[portion->context].delay_ns += portion->ns + portion->idle_ns;
            times[portion->context].path_ns += portion->ns + portion->idle_ns;
            if (!node->starts_up) times[portion->context].steady_path_ns += portion->ns + portion->idle_ns;
        }
    ok = ok && summary_put(summary, &threads, 1) && summary_put(summary, times, graph->contexts.count) &&
         summary_put(summary, graph->contexts.at, graph->contexts.count);
    free(times);
    return ok;
}

bool functions_merge(struct functions *functions, struct summary *summary) {
    functions->threads = max64(functions->threads, *(const int64_t *)summary_take(summary));
    const struct context_times *times = summary_take(summary);
    const void *end;
    const struct call_context *contexts = summary_take_all(summary, &end);
    id_vec ids = {0};
    bool ok = contexts_merge(&functions->contexts, contexts,
                             (size_t)((const struct call_context *)end - contexts), &ids) &&
              vec_extend(&functions->context_times, functions->contexts.count);
    for (size_t i = 0; ok && i < ids.count; i++) {
        struct context_times *sum = &functions->context_times.at[ids.at[i]], more = times[i];
        *sum = (struct context_times){sum64(sum->total_ns, more.total_ns), sum->path_ns + more.path_ns,
                                      sum->steady_path_ns + more.steady_path_ns, sum->delay_ns + more.delay_ns};
    }
    vec_free(&ids);
    return ok;
}

static bool is_function(const struct functions *functions, uint32_t context) {
    return context_is_function(functions->trace, &functions->contexts, context);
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

static bool recurs(const struct functions *functions, uint32_t context) {
    uint32_t kind = functions->contexts.at[context].kind;
    for (int i = 0; i < NEAREST_CALLERS && (context = functions->contexts.at[context].caller); i++)
        if (functions->contexts.at[context].kind == kind) return true;
    return false;
}

/* From the innermost contexts outwards. */
static bool sum_kinds(struct functions *functions, struct kind_facts *kinds) {
    struct dict ids = {0};
    VEC(struct call_pair) pairs = {0};
    struct inclusive *sums = allocate(functions->contexts.count, sizeof *sums);
    bool *holds = allocate(functions->contexts.count, sizeof *holds), ok = holds && sums;
    for (size_t id = 0; ok && id < functions->contexts.count; id++)
        sums[id] = (struct inclusive){functions->context_times.at[id].delay_ns,
                                      functions->context_times.at[id].total_ns};
    for (uint32_t id = (uint32_t)functions->contexts.count; ok && --id;) {
        struct call_context context = functions->contexts.at[id];
        struct inclusive sum = sums[id], *outer = &sums[context.caller], *kind = &kinds[context.kind].inclusive;
        *outer = (struct inclusive){outer->delay_ns + sum.delay_ns, sum64(outer->total_ns, sum.total_ns)};
        holds[id] |= cooperates(kind_meaning(functions->trace, context.kind));
        holds[context.caller] |= holds[id];
        kinds[context.kind].frames |= holds[id];
        if (!is_function(functions, id) || recurs(functions, id)) continue;
        *kind = (struct inclusive){kind->delay_ns + sum.delay_ns, sum64(kind->total_ns, sum.total_ns)};
        uint32_t key[] = {functions->contexts.at[context.caller].owner, context.kind};
        bool called = context.caller && is_own_function(kind_meaning(functions->trace, key[0]));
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
    free(sums);
    vec_free(&pairs);
    dict_free(&ids);
    return ok;
}

static bool only_frames(const struct functions *functions, const struct kind_facts *kinds, uint32_t kind) {
    uint32_t callee = functions->times[kind].callee;
    if (kinds[kind].frames || callee == NO_ID || kind_meaning(functions->trace, kind).part == PART_ANNOTATION)
        return kinds[kind].frames;
    return kind_meaning(functions->trace, kind).part == PART_BODY ||
           part_of_ns(kinds[callee].inclusive.total_ns, 1 - NEGLIGIBLE_SHARE) <= kinds[kind].inclusive.total_ns;
}

/* For each context, what runs under a lock there: inside a function that takes one, that is its callee. NULL
 * when out of memory. */
static uint32_t *name_under_locks(const struct functions *functions) {
    uint32_t *names = allocate(functions->contexts.count, sizeof *names);
    enum { OUTSIDE, TAKES, INSIDE } *places = allocate(functions->contexts.count, sizeof *places);
    for (uint32_t id = 1; places && id < functions->contexts.count; id++)
        if (kind_meaning(functions->trace, functions->contexts.at[id].kind).part == PART_LOCK)
            places[context_around(functions->trace, &functions->contexts, id)] = TAKES;
    for (uint32_t id = 1; names && places && id < functions->contexts.count; id++) {
        struct call_context context = functions->contexts.at[id];
        unsigned outer = context.caller ? places[context.caller] : OUTSIDE;
        names[id] = places[id] == TAKES || outer == TAKES ? context.owner
                    : outer == INSIDE                     ? names[context.caller]
                                                          : functions->names[id];
        if (places[id] != TAKES) places[id] = outer == TAKES && is_function(functions, id) ? INSIDE : outer;
    }
    if (!places) free(names), names = NULL;
    free(places);
    return names;
}

bool functions_name(struct functions *functions) {
    size_t kind_count = functions->trace->kinds.count, count = functions->contexts.count;
    functions->names = allocate(count, sizeof *functions->names);
    functions->times = allocate(kind_count, sizeof *functions->times);
    struct kind_facts *kinds = allocate(kind_count, sizeof *kinds);
    bool *inside = allocate(count, sizeof *inside),
         ok = functions->names && functions->times && kinds && inside;
    for (size_t kind = 0; ok && kind < kind_count; kind++)
        functions->times[kind].callee = NO_ID;
    if (ok) functions->names[0] = NO_ID;
    ok = ok && sum_kinds(functions, kinds);
    for (uint32_t id = 1; ok && id < count; id++) {
        struct call_context context = functions->contexts.at[id];
        struct context_times own = functions->context_times.at[id];
        inside[id] = inside[context.caller] ||
                     (is_function(functions, id) && !only_frames(functions, kinds, context.kind));
        functions->names[id] = inside[context.caller] ? functions->names[context.caller] : context.owner;
        struct function_times *owner = &functions->times[context.owner],
                              *named = &functions->times[functions->names[id]];
        owner->total_ns = sum64(owner->total_ns, own.total_ns);
        owner->path_ns += own.path_ns;
        named->named_ns = sum64(named->named_ns, own.total_ns);
        named->named_path_ns += own.steady_path_ns;
    }
    free(kinds);
    free(inside);
    vec_free(&functions->context_times);
    return ok && (functions->locked_names = name_under_locks(functions));
}

void functions_free(struct functions *functions) {
    for (size_t kind = 0; functions->times && kind < functions->trace->kinds.count; kind++)
        free(functions->times[kind].lanes_ns);
    contexts_free(&functions->contexts);
    void *arrays[] = {functions->context_times.at, functions->names, functions->locked_names, functions->times,
                      functions->all_lanes_ns};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    *functions = (struct functions){NULL};
}
