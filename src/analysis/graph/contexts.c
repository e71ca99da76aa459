#include "analysis/graph/contexts.h"

uint32_t contexts_add(struct contexts *contexts, struct call_context context) {
    uint32_t key[] = {context.caller, context.kind};
    struct call_context *own = dict_value(&contexts->ids, contexts, key, sizeof key);
    if (own) *own = context;
    return own ? (uint32_t)(own - contexts->at) : NO_ID;
}

uint32_t contexts_find(const struct contexts *contexts, uint32_t caller, uint32_t kind) {
    uint32_t key[] = {caller, kind};
    return dict_find(&contexts->ids, key, sizeof key);
}

bool contexts_merge(struct contexts *contexts, const struct call_context *others, size_t count, id_vec *ids) {
    ids->count = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t id = contexts_add(contexts, (struct call_context){i ? ids->at[others[i].caller] : NO_ID,
                                                                   others[i].kind, others[i].owner});
        if (id == NO_ID || !vec_push(ids, id)) return false;
    }
    return true;
}

void contexts_free(struct contexts *contexts) {
    vec_free(contexts);
    dict_free(&contexts->ids);
}

bool context_is_function(const struct trace *trace, const struct contexts *contexts, uint32_t context) {
    const struct call_context *own = &contexts->at[context];
    return context && own->owner == own->kind && is_own_function(kind_meaning(trace, own->kind));
}

uint32_t context_around(const struct trace *trace, const struct contexts *contexts, uint32_t context) {
    while (context && !context_is_function(trace, contexts, context))
        context = contexts->at[context].caller;
    return context;
}
