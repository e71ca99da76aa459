#include "analysis/totals/series.h"

#include "model/intervals/walk.h"

/* The buckets are shared among the cores in slices, so that no two add to the same one. */
struct stacking {
    struct series *series;
    const struct trace *trace;
    const uint32_t *layers; /* for each kind; SERIES_LAYERS for one that is not busy */
    const atomic_bool *cancel;
    int64_t slice_buckets;
    atomic_bool failed;
};

/* The buckets between a piece's first and last are only noted at their two ends, in `steps`. */
static void stack_piece(struct grid grid, struct span piece, int64_t *bucket, double *layer_ns,
                        int32_t *steps) {
    struct span first = grid_bucket(grid, *bucket);
    if (piece.start_ns >= first.end_ns || piece.start_ns < first.start_ns)
        first = grid_bucket(grid, *bucket = (piece.start_ns - grid.range.start_ns) / grid.bucket_ns);
    layer_ns[*bucket * SERIES_LAYERS] += (double)(min64(piece.end_ns, first.end_ns) - piece.start_ns);
    if (piece.end_ns <= first.end_ns) return;
    steps[(*bucket + 1) * SERIES_LAYERS]++;
    *bucket = (piece.end_ns - 1 - grid.range.start_ns) / grid.bucket_ns;
    steps[*bucket * SERIES_LAYERS]--;
    layer_ns[*bucket * SERIES_LAYERS] += (double)(piece.end_ns - grid_bucket(grid, *bucket).start_ns);
}

static void stack_slice(void *context, size_t slice, unsigned worker) {
    (void)worker;
    struct stacking *stacking = context;
    const struct trace *trace = stacking->trace;
    struct grid all = stacking->series->grid;
    int64_t first = (int64_t)slice * stacking->slice_buckets,
            count = min64(stacking->slice_buckets, grid_count(all) - first), bucket = 0;
    struct grid grid = {{grid_bucket(all, first).start_ns, grid_bucket(all, first + count - 1).end_ns},
                        all.bucket_ns};
    double *layers_ns = stacking->series->before_ns.at + (first + 1) * SERIES_LAYERS;
    int32_t *steps = allocate((size_t)count * SERIES_LAYERS, sizeof *steps);
    bool ok = steps;
    for (uint32_t lane = 0; ok && lane < trace->lanes.count; lane++) {
        if (!lane_works(&trace->lanes.at[lane])) continue;
        struct walk walk;
        ok = walk_start(&walk, trace, lane, grid.range);
        for (struct interval piece; walk_next(&walk, &piece) && (ok = !cancelled(stacking->cancel));) {
            uint32_t layer = stacking->layers[piece.kind];
            if (layer < SERIES_LAYERS) stack_piece(grid, piece.span, &bucket, layers_ns + layer, steps + layer);
        }
        walk_end(&walk);
    }
    for (int64_t i = SERIES_LAYERS; ok && i < count * SERIES_LAYERS; i++)
        layers_ns[i] += (double)(steps[i] += steps[i - SERIES_LAYERS]) * (double)grid.bucket_ns;
    free(steps);
    if (!ok) stacking->failed = true;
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
    enum { SLICES_A_WORKER = 8, MANY_LANES = 4096 /* each slice goes through all */ };
    *series = (struct series){.grid = grid};
    unsigned workers = trace_workers(trace);
    int64_t count = grid_count(grid);
    uint32_t *layers = choose_layers(series, trace, totals);
    struct stacking stacking = {
        series, trace, layers, cancel,
        count / (workers > 1 ? workers * (trace->lanes.count > MANY_LANES ? 1 : SLICES_A_WORKER) : 1) + 1};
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
