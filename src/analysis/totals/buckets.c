#include "analysis/totals/buckets.h"

#include "model/intervals/walk.h"

static void flush(struct buckets *buckets, int64_t bucket) {
    if (buckets->parts.count) buckets->visit(buckets->context, bucket, buckets->parts.at, buckets->parts.count);
    buckets->parts.count = 0;
}

static inline void add(struct buckets *buckets, uint32_t key, int64_t ns) {
    uint32_t *index = &buckets->part_of_key.at[key];
    if (*index >= buckets->parts.count || buckets->parts.at[*index].key != key) {
        *index = (uint32_t)buckets->parts.count++;
        buckets->parts.at[*index] = (struct bucket_part){key, 0};
    }
    buckets->parts.at[*index].ns += ns;
}

bool buckets_visit_lane(struct buckets *buckets, uint32_t lane) {
    size_t keys = buckets->trace->kinds.count + 16;
    struct grid grid = buckets->grid;
    struct walk walk;
    if (!vec_extend(&buckets->part_of_key, keys) || !vec_reserve(&buckets->parts, keys) ||
        !walk_start(&walk, buckets->trace, lane, grid.range))
        return false;
    int64_t bucket = -1, edge_ns = grid.range.start_ns;
    for (struct interval piece; walk_next(&walk, &piece) && !cancelled(buckets->cancel);) {
        uint32_t key = buckets->keys ? buckets->keys[piece.kind] : piece.kind;
        for (int64_t at_ns = piece.span.start_ns; at_ns < piece.span.end_ns; at_ns = edge_ns) {
            if (at_ns >= edge_ns) {
                flush(buckets, bucket);
                bucket = at_ns == edge_ns ? bucket + 1 : (at_ns - grid.range.start_ns) / grid.bucket_ns;
                edge_ns = grid_bucket(grid, bucket).end_ns;
            }
            add(buckets, key, min64(piece.span.end_ns, edge_ns) - at_ns);
        }
    }
    flush(buckets, bucket);
    walk_end(&walk);
    return !cancelled(buckets->cancel);
}

void buckets_free(struct buckets *buckets) {
    vec_free(&buckets->part_of_key);
    vec_free(&buckets->parts);
}

uint32_t *keys_by_class(const struct trace *trace) {
    uint32_t *keys = allocate(trace->kinds.count, sizeof *keys);
    for (size_t kind = 0; keys && kind < trace->kinds.count; kind++)
        keys[kind] = trace->kinds.at[kind].meaning.class;
    return keys;
}

struct heating {
    struct grid grid;
    struct heat_cell **cells;
    bool failed;
};

static void heat_bucket(void *context, int64_t bucket, const struct bucket_part *parts, size_t count) {
    struct heating *heating = context;
    if (!*heating->cells)
        *heating->cells = allocate((size_t)grid_count(heating->grid), sizeof(struct heat_cell));
    heating->failed |= !*heating->cells;
    if (!*heating->cells) return;
    const struct bucket_part *largest = parts;
    int64_t covered_ns = 0;
    for (size_t i = 0; i < count; i++) {
        covered_ns += parts[i].ns;
        if (parts[i].ns > largest->ns) largest = &parts[i];
    }
    (*heating->cells)[bucket] = (struct heat_cell){
        largest->key, (float)((double)covered_ns / (double)span_ns(grid_bucket(heating->grid, bucket)))};
}

bool heat_compute(struct heat *heat, const struct trace *trace, struct grid grid, bool by_class,
                  const atomic_bool *cancel) {
    *heat = (struct heat){.grid = grid, .by_class = by_class};
    struct heating heating = {.grid = grid};
    uint32_t *keys = by_class ? keys_by_class(trace) : NULL;
    struct buckets buckets = {.trace = trace,
                              .grid = grid,
                              .visit = heat_bucket,
                              .context = &heating,
                              .keys = keys,
                              .cancel = cancel};
    bool ok = (keys || !by_class) && vec_extend(&heat->lanes, trace->lanes.count);
    for (size_t i = 0; ok && i < trace->lane_order.count; i++) {
        heating.cells = &heat->lanes.at[trace->lane_order.at[i]];
        ok = buckets_visit_lane(&buckets, trace->lane_order.at[i]) && !heating.failed;
    }
    buckets_free(&buckets);
    free(keys);
    return ok;
}

void heat_free(struct heat *heat) {
    vec_each (cells, &heat->lanes)
        free(*cells);
    vec_free(&heat->lanes);
}
