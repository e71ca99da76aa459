#include "analysis/balance/network.h"

#include "analysis/causes/slices.h"

static bool simulate_slice(void *context, struct time_slice *slice, struct summary *summary) {
    (void)context;
    const struct graph *graph = &slice->graph;
    struct edit edit;
    struct gain gain;
    bool ok = edit_start(&edit, graph);
    for (uint32_t id = 1; ok && id < graph->contexts.count; id++)
        if (kind_meaning(graph->trace, graph_owner(graph, id)).class == CLASS_COMMUNICATION)
            edit.contexts[id].faster = 0;
    vec_each (each, &graph->dependencies)
        ok = ok &&
             (each->type != DEPENDS_ON_MESSAGE || each->name == NO_ID || flag_set(&edit.instant, each->name));
    ok = ok && predict_gain(&slice->predictor, &edit, &gain) && summary_put(summary, &gain.ns, 1);
    edit_free(&edit);
    return ok;
}

static bool add_gain(void *context, struct summary *summary) {
    *(int64_t *)context += *(const int64_t *)summary_take(summary);
    return true;
}

bool predict_ideal_network(const struct trace *trace, const struct totals *totals, int64_t *gain_ns) {
    struct slices slices;
    *gain_ns = 0;
    bool ok = slices_plan(&slices, trace, totals, (struct slice_options){.without_paths = true}) &&
              slices_run(&slices, (struct slice_pass){simulate_slice, add_gain, gain_ns});
    slices_free(&slices);
    return ok;
}
