/* survey.c - the first pass of a diagnosis: what the path and the threads spend their time on. */
#include "analysis/causes/examination.h"

struct slice_survey {
    struct graph_census census;
    struct span steady; /* an end that is the slice's own says nothing */
    struct span range;
    int64_t start_up_ns; /* of the path */
    int64_t work_ns, disturbed_ns;
    int64_t poller_lead_ns;
    uint32_t poller;
    bool has_devices;
};

struct survey {
    struct diagnosis *diagnosis;
    int64_t *path_ns;    /* see path_times */
    int64_t *awaited_ns; /* for each group: how long others wait for it in collectives */
    int64_t start_up_ns, poller_lead_ns;
    bool has_devices;
};

static void measure_nodes(const struct graph *graph, struct slice_survey *own) {
    for (uint32_t lane = 0; lane < graph->lanes.count; lane++)
        each_node(node, graph, lane) {
            if (node_polls_on_core(node))
                vote(&own->poller, &own->poller_lead_ns, node->kind, span_ns(node_span(node)));
            if (node->starts_up || graph->lanes.at[lane].set == NO_ID) continue;
            each_portion(portion, graph, node) {
                if (portion->context &&
                    kind_meaning(graph->trace, graph_owner(graph, portion->context)).class == CLASS_WORK)
                    own->work_ns = sum64(own->work_ns, portion->ns);
            }
        }
}

static bool put_awaited(const struct graph *graph, struct summary *summary) {
    size_t count = graph->has_devices ? graph->trace->groups.count : 0;
    int64_t *sums_ns = allocate(count, sizeof *sums_ns);
    for (size_t id = 0; sums_ns && count && id < graph->nodes.count; id++) {
        const struct graph_node *node = &graph->nodes.at[id];
        const struct dependency *last = node->kind != NO_ID ? graph_releaser(graph, node) : NULL;
        if (!last || last->type != DEPENDS_ON_COLLECTIVE) continue;
        int64_t *sum_ns = &sums_ns[graph->trace->lanes.at[last->lane].group];
        *sum_ns = sum64(*sum_ns, node->release_ns - node->start_ns);
    }
    bool ok = sums_ns && communicator_reduce(graph->communicator, sums_ns, count, sum64) &&
              summary_put(summary, sums_ns, count);
    free(sums_ns);
    return ok;
}

static bool summarise(void *context, struct time_slice *slice, struct summary *summary) {
    (void)context;
    const struct graph *graph = &slice->graph;
    struct slice_survey own = {graph_census_of(graph, slice->path.circular), graph->steady, graph->range,
                               .poller = NO_ID, .has_devices = graph->has_devices};
    int64_t unedited_ns;
    if (!predict_unedited(&slice->predictor, LIKELY, &unedited_ns)) return false;
    own.disturbed_ns = span_ns(graph->range) - unedited_ns;
    vec_each (stretch, &slice->path.stretches)
        each_path_node(node, stretch) {
            if (node->starts_up) own.start_up_ns += span_ns(span_clip(node_span(node), stretch->span));
        }
    measure_nodes(graph, &own);
    int64_t *path_ns = path_times(&slice->path);
    bool ok = path_ns && graph_census_share(&own.census, graph) &&
              communicator_reduce(graph->communicator, &own.work_ns, 1, sum64) &&
              summary_put(summary, &own, 1) &&
              summary_put(summary, path_ns, DOINGS + graph->trace->kinds.count) &&
              put_awaited(graph, summary) && functions_summarise(graph, &slice->path, summary);
    free(path_ns);
    return ok;
}

static void add_each(int64_t *sums_ns, struct summary *summary) {
    summary_each (int64_t, more_ns, summary) {
        *sums_ns = sum64(*sums_ns, *more_ns);
        sums_ns++;
    }
}

static bool merge(void *context, struct summary *summary) {
    struct survey *survey = context;
    struct diagnosis *diagnosis = survey->diagnosis;
    const struct slice_survey *own = summary_take(summary);
    graph_census_add(&diagnosis->census, &own->census);
    if (own->steady.start_ns > own->range.start_ns) diagnosis->steady.start_ns = own->steady.start_ns;
    if (own->steady.end_ns < own->range.end_ns) diagnosis->steady.end_ns = own->steady.end_ns;
    diagnosis->work_ns = sum64(diagnosis->work_ns, own->work_ns);
    diagnosis->disturbed_ns = sum64(diagnosis->disturbed_ns, own->disturbed_ns);
    vote(&diagnosis->poller, &survey->poller_lead_ns, own->poller, own->poller_lead_ns);
    survey->start_up_ns += own->start_up_ns;
    survey->has_devices |= own->has_devices;
    add_each(survey->path_ns, summary);
    add_each(survey->awaited_ns, summary);
    return functions_merge(&diagnosis->functions, summary);
}

static void measure_devices(struct diagnosis *diagnosis, const struct totals *totals,
                            const int64_t *awaited_ns) {
    diagnosis->devices = (int64_t)totals->devices.count;
    vec_each (device, &totals->devices) {
        diagnosis->computing += (double)device->compute_ns / (double)max64(span_ns(diagnosis->range), 1) /
                                (double)diagnosis->devices;
        diagnosis->exposed_ns += device->exposed_ns / diagnosis->devices;
    }
    int64_t total_ns = 0;
    for (uint32_t group = 0; group < diagnosis->trace->groups.count; group++)
        total_ns = sum64(total_ns, awaited_ns[group]);
    for (uint32_t group = 0; group < diagnosis->trace->groups.count; group++)
        if (awaited_ns[group] > part_of_ns(total_ns, MOST_SHARE))
            diagnosis->slow_group = group, diagnosis->slow_ns = awaited_ns[group];
}

bool examination_survey(struct examination *examination) {
    struct diagnosis *diagnosis = examination->diagnosis;
    const struct trace *trace = diagnosis->trace;
    struct survey survey = {diagnosis, allocate(DOINGS + trace->kinds.count, sizeof(int64_t)),
                            allocate(trace->groups.count, sizeof(int64_t))};
    bool ok = survey.path_ns && survey.awaited_ns &&
              slices_run(&diagnosis->slices, (struct slice_pass){summarise, merge, &survey}) &&
              path_shares(trace, survey.path_ns, &diagnosis->shares) && functions_name(&diagnosis->functions);
    if (ok) {
        diagnosis->slices.functions = &diagnosis->functions;
        diagnosis->steady_ns =
            max64(span_ns(diagnosis->range) - survey.path_ns[DOING_UNRECORDED] - survey.start_up_ns, 1);
        if (survey.path_ns[DOING_RUNNABLE] <= part_of_ns(diagnosis->steady_ns, NOTABLE_SHARE))
            diagnosis->poller = NO_ID;
        if (survey.has_devices) measure_devices(diagnosis, examination->totals, survey.awaited_ns);
    }
    free(survey.path_ns);
    free(survey.awaited_ns);
    return ok;
}
