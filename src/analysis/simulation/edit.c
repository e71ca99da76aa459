#include "analysis/simulation/edit.h"

#include "model/facts/unrecorded.h"

bool edit_start(struct edit *edit, const struct graph *graph) {
    *edit = (struct edit){graph, allocate(graph->contexts.count, sizeof *edit->contexts)};
    for (size_t i = 0; edit->contexts && i < graph->contexts.count; i++)
        edit->contexts[i] = (struct context_edit){1, 1, 1};
    vec_each (group, &graph->trace->groups)
        if (graph->trace->clocks != CLOCKS_SHARED && group->lowest_ns > INT64_MIN &&
            group->highest_ns < INT64_MAX)
            edit->clock_error_ns = max64(edit->clock_error_ns, group->highest_ns / 2 - group->lowest_ns / 2);
    return edit->contexts;
}

void edit_free(struct edit *edit) {
    for (size_t group = 0; edit->flights && group < edit->graph->trace->groups.count; group++)
        vec_free(&edit->flights[group]);
    free(edit->flights);
    free(edit->contexts);
    free(edit->added);
    vec_free(&edit->unlocked);
    vec_free(&edit->instant);
    *edit = (struct edit){NULL};
}

void edit_speed_up(struct edit *edit, const double *scales, const bool_vec *lanes) {
    const struct graph *graph = edit->graph;
    edit->lanes = lanes;
    for (size_t id = 1; id < graph->contexts.count; id++) {
        struct call_context context = graph->contexts.at[id];
        edit->contexts[id].named = scales[context.kind] >= 0 || edit->contexts[context.caller].named;
        edit->contexts[id].faster =
            scales[context.kind] >= 0 ? scales[context.kind] : edit->contexts[context.caller].faster;
    }
    for (size_t id = 1; id < graph->contexts.count; id++) {
        uint32_t owner = graph_owner(graph, (uint32_t)id);
        struct meaning meaning = kind_meaning(graph->trace, owner);
        if (meaning.class == CLASS_COMMUNICATION)
            edit->contexts[id].faster = scales[owner] >= 0 ? scales[owner] : 1;
        else if (meaning.class == CLASS_WAIT && meaning.part != PART_SLEEP && meaning.part != PART_IO)
            edit->contexts[id].faster = 1;
    }
}

bool edit_speed_up_kind(struct edit *edit, uint32_t kind, double scale) {
    size_t count = edit->graph->trace->kinds.count;
    double *scales = allocate(count, sizeof *scales);
    if (!scales) return false;
    for (size_t id = 0; id < count; id++)
        scales[id] = id == kind ? scale : -1;
    edit_speed_up(edit, scales, NULL);
    free(scales);
    return true;
}

bool edit_deliver(struct edit *edit, uint32_t name) {
    const struct graph *graph = edit->graph;
    size_t groups = graph->trace->groups.count;
    bool ok = flag_set(&edit->instant, name) &&
              (edit->flights || (edit->flights = allocate(groups, sizeof *edit->flights)));
    vec_each (each, &graph->dependencies)
        if (ok && each->type == DEPENDS_ON_MESSAGE && each->name == name && each->crossing != TO_OTHER_LOADER)
            ok = vec_push(&edit->flights[graph->trace->lanes.at[graph->nodes.at[each->to].lane].group],
                          (struct span){each->time_ns, each->ready_ns});
    for (span_vec *flights = edit->flights; ok && flights < edit->flights + groups; flights++) {
        ok = sort_pairs(flights->at, flights->count);
        for (size_t i = 1; i < flights->count; i++)
            flights->at[i].end_ns = max64(flights->at[i].end_ns, flights->at[i - 1].end_ns);
    }
    return ok;
}

static bool awaits_flight(const struct edit *edit, const struct graph_node *gap) {
    const span_vec *flights = &edit->flights[edit->graph->trace->lanes.at[gap->lane].group];
    size_t sent = FIRST_WHERE(i, 0, flights->count, flights->at[i].start_ns > gap->release_ns);
    return sent && flights->at[sent - 1].end_ns >= gap[1].start_ns;
}

/* What was not recorded stays. */
static int64_t tail_of(const struct edit *edit, const struct graph_node *node, uint32_t lane,
                       enum scenario scenario) {
    const struct graph *graph = edit->graph;
    if (node->kind != NO_ID) {
        int64_t tail_ns = part_of_ns(node->delay_ns, edit_faster(edit, node->context, lane));
        if (node->starts_up) return tail_ns;
        if (node->timed_out && edit->contexts[node->context].prompt) return 0;
        int64_t doubtful_ns =
            scenario == TIGHT && kind_meaning(graph->trace, node->kind).class == CLASS_COMMUNICATION
                ? edit->clock_error_ns
                : 0;
        return max64(part_of_ns(tail_ns, edit->contexts[node->context].wait), min64(tail_ns, doubtful_ns));
    }
    if (node->starts_up || !node->delay_ns ||
        !(edit->drops[node->gap_type] || (edit->flights && scenario != TIGHT && awaits_flight(edit, node))))
        return node->delay_ns;
    return unrecorded_ns(graph->trace, graph->trace->lanes.at[node->lane].group,
                         (struct span){node->release_ns, node[1].start_ns});
}

/* The time for which a thread was blocked in its work grows and shrinks with that work. It differs from work
 * only where cores are counted. */
static void add_work(const struct edit *edit, const struct graph_node *node, uint32_t lane, struct cost *cost) {
    bool may_share = edit->shares && node_may_move(edit->graph, node);
    int64_t recorded_ns = 0;
    size_t stage = WORK_BEFORE;
    each_portion(portion, edit->graph, node) {
        const struct context_edit *own = &edit->contexts[portion->context];
        int64_t work_ns =
            edit_moves(edit, node, portion->context)
                ? 0
                : part_of_ns(portion->ns + portion->idle_ns, edit_scale(edit, node, portion->context, lane));
        if (!own->gapless && !(node->dispatches && edit->drops[GAP_OF_DISPATCH])) work_ns += portion->gap_ns;
        int64_t *sum_ns = &cost->work_ns[own->shared && may_share ? WORK_SHARED : stage];
        *sum_ns = min64(*sum_ns + work_ns, INT64_C(1) << 61);
        if (own->shared && may_share) stage = WORK_AFTER;
        recorded_ns += portion->ns + portion->gap_ns;
    }
    for (size_t i = 0; node->delay_ns && (edit->cores || edit->graph->cores) && i < WORK_STAGES; i++) {
        int64_t blocked_ns =
            part_of_ns(cost->work_ns[i], (double)node->delay_ns / (double)max64(recorded_ns, node->delay_ns));
        cost->work_ns[i] -= blocked_ns;
        cost->delay_ns += blocked_ns;
    }
}

struct cost edit_cost(const struct edit *edit, const struct graph_node *node, uint32_t lane,
                      enum scenario scenario) {
    struct cost cost = {{0}};
    if (!node->waits) {
        add_work(edit, node, lane, &cost);
    } else if (!node->polls) {
        cost.tail_ns = tail_of(edit, node, lane, scenario);
        cost.delay_ns = node->binding == NO_ID || node->keeps_delay ? cost.tail_ns : 0;
    }
    if (edit->added) cost.work_ns[WORK_AFTER] += edit->added[node - edit->graph->nodes.at].ns;
    return cost;
}
