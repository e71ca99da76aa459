#include "analysis/totals/series.h"

/* The buckets are shared among the cores in slices, so that no two add to the same one. */
struct stacking {
    struct series *series;
    const struct trace *trace;
    const uint32_t *layers; /* for each kind; SERIES_LAYERS for one that is not busy */
    const atomic_bool *cancel;
    int64_t slice_buckets;
    atomic_bool failed;
};

static void stack_bucket(void *context, int64_t bucket, const struct bucket_part *parts, size_t count) {
    double *layers_ns = (double *)context + bucket * SERIES_LAYERS;
    for (size_t i = 0; i < count; i++)
        if (parts[i].key < SERIES_LAYERS) layers_ns[parts[i].key] += (double)parts[i].ns;
}

static void stack_slice(void *context, size_t slice, unsigned worker) {
    (void)worker;
    struct stacking *stacking = context;
    const struct trace *trace = stacking->trace;
    struct grid grid = stacking->series->grid;
    int64_t first = (int64_t)slice * stacking->slice_buckets,
            last = min64(first + stacking->slice_buckets, grid_count(grid)) - 1;
    struct buckets buckets = {
        .trace = trace,
        .grid = {{grid_bucket(grid, first).start_ns, grid_bucket(grid, last).end_ns}, grid.bucket_ns},
        .visit = stack_bucket,
        .context = stacking->series->before_ns.at + (first + 1) * SERIES_LAYERS,
        .keys = stacking->layers,
        .cancel = stacking->cancel};
    for (uint32_t lane = 0; !stacking->failed && lane < trace->lanes.count; lane++)
        if (lane_works(&trace->lanes.at[lane]) && !buckets_visit_lane(&buckets, lane)) stacking->failed = true;
    buckets_free(&buckets);
}

/* NULL when out of memory. */
static uint32_t *choose_layers(struct series *series, const struct trace *trace, const struct totals *totals) {
    uint32_t *layers = keys_by_class(trace);
    if (!layers) return NULL;
    for (size_t kind = 0; kind < trace->kinds.count; kind++)
        layers[kind] = class_busy((enum class)layers[kind]) ? SERIES_LAYERS - 1 : SERIES_LAYERS;
    for (uint32_t layer = 0; layer < SERIES_LAYERS - 1; layer++) {
        uint32_t largest = NO_ID;
        for (uint32_t kind = 0; kind < trace->kinds.count; kind++)
            if (layers[kind] == SERIES_LAYERS - 1 &&
                totals->kinds.at[kind].self_ns > (largest == NO_ID ? 0 : totals->kinds.at[largest].self_ns))
                largest = kind;
        if ((series->kinds[layer] = largest) != NO_ID) layers[largest] = layer;
    }
    return layers;
}

bool series_compute(struct series *series, const struct trace *trace, struct grid grid,
                    const struct totals *totals, const atomic_bool *cancel) {
    enum { SLICES_A_WORKER = 8 };
    *series = (struct series){.grid = grid};
    unsigned workers = trace_workers(trace);
    int64_t count = grid_count(grid);
    uint32_t *layers = choose_layers(series, trace, totals);
    struct stacking stacking = {series, trace, layers, cancel,
                                count / (workers > 1 ? workers * SLICES_A_WORKER : 1) + 1};
    bool ready = layers && vec_extend(&series->before_ns, (size_t)(count + 1) * SERIES_LAYERS);
    if (ready)
        parallel_for((size_t)((count + stacking.slice_buckets - 1) / stacking.slice_buckets), workers,
                     stack_slice, &stacking);
    for (size_t i = SERIES_LAYERS; i < series->before_ns.count; i++)
        series->before_ns.at[i] += series->before_ns.at[i - SERIES_LAYERS];
    free(layers);
    return ready && !stacking.failed;
}

bool series_mean(const struct series *series, struct span span, double threads[SERIES_LAYERS]) {
    struct grid grid = series->grid;
    if (!grid.bucket_ns || span.end_ns <= grid.range.start_ns || span.start_ns >= grid.range.end_ns)
        return false;
    span = span_clip(span, grid.range);
    int64_t first = (span.start_ns - grid.range.start_ns) / grid.bucket_ns,
            last = max64((span.end_ns - 1 - grid.range.start_ns) / grid.bucket_ns, first);
    struct span head = grid_bucket(grid, first), tail = grid_bucket(grid, last);
    double head_share = (double)(head.end_ns - span.start_ns) / (double)span_ns(head),
           tail_share = (double)(span.end_ns - tail.start_ns) / (double)span_ns(tail);
    const double *from_ns = series->before_ns.at + first * SERIES_LAYERS,
                 *to_ns = series->before_ns.at + last * SERIES_LAYERS;
    for (size_t layer = 0, next = SERIES_LAYERS; layer < SERIES_LAYERS; layer++, next++) {
        double head_ns = from_ns[next] - from_ns[layer], tail_ns = to_ns[next] - to_ns[layer];
        threads[layer] = first == last
                             ? head_ns / (double)span_ns(head)
                             : (head_ns * head_share + (to_ns[layer] - from_ns[next]) + tail_ns * tail_share) /
                                   (double)span_ns(span);
    }
    return true;
}
