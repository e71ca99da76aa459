#include "analysis/causes/fixes.h"

#include "analysis/causes/workloads.h"

struct fix fix_of_context(const struct graph *graph, uint32_t context, bool timed_out) {
    uint32_t owner = graph_owner(graph, context);
    struct meaning meaning = kind_meaning(graph->trace, owner);
    enum part part = kind_meaning(graph->trace, graph->contexts.at[context].kind).part;
    if (part == PART_IO || part == PART_BUFFER_WRITE || (part == PART_POLL && !timed_out))
        return (struct fix){FIX_IO, function_around(graph, context)};
    if (part == PART_SLEEP || timed_out) return (struct fix){FIX_WAKE, function_around(graph, context)};
    return (struct fix){meaning.class == CLASS_OVERHEAD ? FIX_DROP : FIX_CALLS, owner};
}

uint32_t sync_culprit(const struct graph *graph, uint32_t context) {
    uint32_t operator= context_find(graph, context, PART_OPERATOR, true);
    return operator== NO_ID ? graph->contexts.at[context].kind : operator;
}

static void edit_context(const struct fix *fix, const struct graph *graph, uint32_t id, bool named,
                         struct context_edit *edit) {
    bool busy = class_busy(kind_meaning(graph->trace, graph_owner(graph, id)).class);
    if (fix->type == FIX_SHARE) {
        edit->shared |= named;
    } else if (fix->type == FIX_HOST) {
        if (named) edit->work = 0, edit->gapless = true;
    } else if (fix->type == FIX_TINY_GAPS) {
        edit->gapless |= graph_owner(graph, id) == fix->kind;
    } else if (fix->type == FIX_UNSYNC) {
        edit->unsynchronised |= sync_culprit(graph, id) == fix->kind;
    } else if (fix->type >= FIX_DROP && fix->type <= FIX_IO) {
        struct fix own = fix_of_context(graph, id, fix->type == FIX_WAKE && !busy);
        if (own.type != fix->type || own.kind != fix->kind) return;
        edit->prompt |= fix->type == FIX_WAKE;
        if (fix->type == FIX_WAKE && kind_meaning(graph->trace, graph->contexts.at[id].kind).part != PART_SLEEP)
            return;
        edit->wait = 0;
        if (!busy || fix->type == FIX_DROP) edit->work = 0;
    }
}

/* What contention costs goes with it, in the functions that call the holder. */
static bool unlock(const struct fix *fix, const struct naming *naming, bool *holds, struct edit *edit) {
    const struct graph *graph = edit->graph;
    bool ok = true;
    for (size_t lock = 0; lock < graph->semaphores.count; lock++)
        ok = ok && (naming->holders.at[lock] != fix->kind || flag_set(&edit->unlocked, lock));
    for (size_t id = graph->contexts.count; --id;)
        holds[graph->contexts.at[id].caller] |= holds[id] |= graph->contexts.at[id].kind == fix->kind;
    for (uint32_t id = 1; id < graph->contexts.count; id++)
        if (kind_meaning(graph->trace, graph_owner(graph, id)).part == PART_CONTENTION &&
            holds[context_around(graph->trace, &graph->contexts, id)])
            edit->contexts[id].work = 0;
    return ok;
}

bool fix_apply(const struct fix *fix, const struct naming *naming, struct edit *edit) {
    const struct graph *graph = edit->graph;
    bool *named = contexts_named(naming, graph, fix->kind), ok = named;
    for (uint32_t id = 1; ok && id < graph->contexts.count; id++)
        edit_context(fix, graph, id, named[id], &edit->contexts[id]);
    if (ok && fix->type == FIX_UNLOCK) ok = unlock(fix, naming, named, edit);
    if (ok && fix->type <= FIX_EVEN_AMONG_ALL)
        ok = edit_even_out(edit, named, workload_of(naming->functions, fix->kind),
                           fix->type == FIX_EVEN_KERNELS, fix->type == FIX_EVEN_AMONG_ALL, fix->kind);
    if (ok && fix->type == FIX_DELIVER) ok = edit_deliver(edit, fix->kind);
    if (fix->type == FIX_GAPS) edit->drops[fix->kind] = true;
    if (fix->type == FIX_GAPS && fix->kind == GAP_OF_THREAD) edit->contexts[0].work = 0;
    edit->defers |= fix->type == FIX_UNSYNC;
    edit->yields |= fix->type == FIX_YIELD;
    edit->shares |= fix->type == FIX_SHARE;
    free(named);
    return ok;
}
