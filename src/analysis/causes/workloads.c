#include "analysis/causes/workloads.h"

#include "analysis/simulation/edit.h"

/* A pool deals its work among its own threads, so that work is not evened out with that of others. */
static void leave_out_pools(const struct graph *graph, bool *chosen) {
    bool others = false;
    vec_each (lane, &graph->lanes)
        others |= lane->pool == NO_ID && lane->member;
    for (size_t id = 0; others && id < graph->contexts.count; id++)
        chosen[id] &= !graph->pooled.at[id];
}

bool *contexts_named(const struct naming *naming, const struct graph *graph, uint32_t kind) {
    bool *chosen = allocate(graph->contexts.count, sizeof *chosen);
    for (uint32_t id = 1; chosen && id < graph->contexts.count; id++)
        chosen[id] = kind == NO_ID ? kind_meaning(graph->trace, naming->names[id]).class == CLASS_WORK
                                   : naming->names[id] == kind;
    if (chosen && kind == NO_ID) leave_out_pools(graph, chosen);
    return chosen;
}

bool workloads_start(struct functions *functions, int64_t least_path_ns) {
    size_t lanes = functions->trace->lanes.count;
    bool ok = (functions->all_lanes_ns = allocate(lanes, sizeof(int64_t)));
    for (struct function_times *times = functions->times;
         ok && times < functions->times + functions->trace->kinds.count; times++)
        ok = times->named_path_ns < least_path_ns || (times->lanes_ns = allocate(lanes, sizeof(int64_t)));
    return ok;
}

/* The table has a row for each lane, and a column for all work and then for each function that is measured. */
struct measuring {
    const struct graph *graph;
    const struct naming *naming;
    bool *is_work;     /* for each context */
    uint32_t *columns; /* for each kind; 0 if it has none */
    size_t width;
    int64_t *table;
};

static void measure_lane(void *context, size_t lane, unsigned worker) {
    (void)worker;
    const struct measuring *measuring = context;
    const struct graph *graph = measuring->graph;
    int64_t *row = measuring->table + lane * measuring->width;
    each_node(node, graph, lane) {
        if (!node_may_move(graph, node)) continue;
        each_portion(portion, graph, node) {
            uint32_t column =
                portion->context ? measuring->columns[measuring->naming->names[portion->context]] : 0;
            if (column) row[column] += portion->ns;
            if (measuring->is_work[portion->context]) row[0] += portion->ns;
        }
    }
}

bool workloads_summarise(const struct graph *graph, const struct naming *naming, struct summary *summary) {
    size_t kinds = graph->trace->kinds.count;
    struct measuring measuring = {graph, naming, contexts_named(naming, graph, NO_ID),
                                  allocate(kinds, sizeof(uint32_t)), 1};
    for (size_t kind = 0; measuring.columns && kind < kinds; kind++)
        if (naming->functions->times[kind].lanes_ns) measuring.columns[kind] = (uint32_t)measuring.width++;
    bool ok = measuring.is_work && measuring.columns &&
              (measuring.table = allocate(graph->lanes.count * measuring.width, sizeof(int64_t)));
    if (ok) parallel_for(graph->lanes.count, graph->workers, measure_lane, &measuring);
    ok = ok &&
         communicator_reduce(graph->communicator, measuring.table, graph->lanes.count * measuring.width,
                             sum64) &&
         summary_put(summary, &measuring.width, 1) &&
         summary_put(summary, measuring.table, graph->lanes.count * measuring.width);
    free(measuring.is_work);
    free(measuring.columns);
    free(measuring.table);
    return ok;
}

void workloads_merge(struct functions *functions, struct summary *summary) {
    size_t width = *(const size_t *)summary_take(summary);
    const int64_t *column = summary_take(summary);
    for (uint32_t kind = NO_ID; kind == NO_ID || kind < functions->trace->kinds.count; kind++) {
        int64_t *lanes_ns = workload_of(functions, kind);
        for (size_t lane = 0; lanes_ns && lane < functions->trace->lanes.count; lane++)
            lanes_ns[lane] += column[lane * width];
        column += lanes_ns != NULL;
    }
}
