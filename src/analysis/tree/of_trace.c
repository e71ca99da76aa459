/* of_trace.c - the call tree of a timeline, from how its intervals nest. */
#include "analysis/tree/growing.h"
#include "model/intervals/descent.h"

/* The last call of a kind is remembered, since most come from where that did. */
struct known_kind {
    uint32_t name; /* 1 + its id in the tree, or 0 */
    uint32_t parent, call;
};

static uint32_t call_of(struct growing *growing, const struct trace *trace, struct known_kind *kinds,
                        uint32_t parent, uint32_t kind) {
    struct known_kind *known = &kinds[kind];
    if (known->name && known->parent == parent) return known->call;
    if (!known->name)
        known->name = 1 + growing_name(growing, trace->kinds.at[kind].name, kind_label(trace, kind), kind);
    known->parent = parent;
    return known->call = growing_call(growing, parent, known->name - 1);
}

/* An interval's caller is the innermost that holds all of it. A hidden one passes its own caller on. */
static void add_lane(struct growing *growing, const struct trace *trace, uint32_t lane, struct span range,
                     struct known_kind *kinds, const atomic_bool *cancel) {
    struct descent *descent = descent_start(trace, lane, range);
    growing->failed |= !descent;
    for (struct step step; !growing->failed && descent_next(descent, &step);) {
        size_t depth;
        const struct interval *stack = descent_stack(descent, &depth);
        uint32_t *calls = descent_tags(descent);
        bool hidden = trace->kinds.at[step.interval.kind].hidden;
        if (step.type == STEP_STAY) {
            if (!hidden) growing_add(growing, calls[depth - 1], 0, span_ns(step.interval.span));
            continue;
        }
        size_t below = depth - 1;
        while (below && stack[below - 1].span.end_ns < step.interval.span.end_ns)
            below--;
        uint32_t parent = below ? calls[below - 1] : TREE_ROOT;
        calls[depth - 1] = hidden ? parent : call_of(growing, trace, kinds, parent, step.interval.kind);
        if (!hidden) growing_add(growing, calls[depth - 1], 1, 0);
        growing->failed |= cancelled(cancel);
    }
    descent_end(descent);
    growing_end_thread(growing, trace->lanes.at[lane].title);
}

bool tree_of_trace(struct tree *tree, const struct trace *trace, struct span range, bool inverted,
                   const atomic_bool *cancel) {
    struct growing growing;
    growing_begin(&growing, tree, inverted);
    struct known_kind *kinds = allocate(trace->kinds.count, sizeof *kinds);
    growing.failed |= !kinds;
    enum role role = trace_main_role(trace);
    vec_each (lane, &trace->lane_order)
        if (kinds && trace->lanes.at[*lane].role == role)
            add_lane(&growing, trace, *lane, range, kinds, cancel);
    free(kinds);
    return growing_end(&growing);
}
