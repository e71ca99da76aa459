/* contexts.h - the stacks of a graph, as a tree. */
#ifndef LANEVIEW_ANALYSIS_GRAPH_CONTEXTS_H
#define LANEVIEW_ANALYSIS_GRAPH_CONTEXTS_H

#include "base/dict.h"
#include "model/trace.h"

struct call_context {
    uint32_t caller, kind;
    uint32_t owner; /* the kind that its time is put down to */
};

/* Context 0 is the empty one, and each comes after its caller. Zero it, and add that one first. */
struct contexts {
    struct call_context *at;
    size_t count, capacity;
    struct dict ids;
};

/* The id of the context with that caller and kind, which is new if need be; NO_ID when out of memory. */
uint32_t contexts_add(struct contexts *contexts, struct call_context context);
/* NO_ID if there is none. */
uint32_t contexts_find(const struct contexts *contexts, uint32_t caller, uint32_t kind);
/* Adds all those of another graph, and makes `ids` their ids here. False when out of memory. */
bool contexts_merge(struct contexts *contexts, const struct call_context *others, size_t count, id_vec *ids);
void contexts_free(struct contexts *contexts);

/* Whether its innermost frame is one of the program's own functions. */
bool context_is_function(const struct trace *trace, const struct contexts *contexts, uint32_t context);
/* The innermost such context around it, or 0. */
uint32_t context_around(const struct trace *trace, const struct contexts *contexts, uint32_t context);

#endif
