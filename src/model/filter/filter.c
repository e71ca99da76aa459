#include "model/filter/filter.h"

#include "model/storage.h"

bool trace_mark_unmatched(const struct trace *trace, const struct pattern *lanes, const struct pattern *kinds,
                          bool_vec *hidden_lanes, bool_vec *hidden_kinds) {
    if (!vec_extend(hidden_lanes, trace->lanes.count) || !vec_extend(hidden_kinds, trace->kinds.count))
        return false;
    for (size_t id = 0; lanes && id < trace->lanes.count; id++)
        hidden_lanes->at[id] = !pattern_matches(lanes, trace->lanes.at[id].title);
    for (size_t id = 0; kinds && id < trace->kinds.count; id++)
        hidden_kinds->at[id] = !pattern_matches(kinds, trace->kinds.at[id].name);
    return true;
}

struct filtering {
    struct trace *copy; /* whose kinds are marked */
    const struct trace *trace;
    struct filter filter;
    const atomic_bool *cancel;
    bool_vec hidden; /* for each kind */
    struct criteria criteria;
    atomic_bool failed;
};

struct choosing {
    const struct filtering *filtering;
    uint32_t lane, row;
};

static bool keeps(const struct choosing *choosing, const struct block *block, size_t index) {
    const struct filtering *filtering = choosing->filtering;
    struct interval interval = block_interval(block, index);
    struct item item = {choosing->lane, choosing->row, interval.kind,
                        span_shift(interval.span, lane_shift_ns(filtering->trace, choosing->lane))};
    for (size_t field = FIELD_EXTRA; field < block->fields; field++)
        item.values[field - FIELD_EXTRA] = block_field(block, field, index);
    return filtering->filter.keeps(filtering->filter.context, &item);
}

static bool choose(void *context, const struct block *block, struct mask *mask) {
    const struct choosing *choosing = context;
    const struct filtering *filtering = choosing->filtering;
    int64_t kinds[BLOCK_INTERVALS];
    block_column(block, FIELD_KIND, kinds);
    for (size_t first = 0; first < block->count; first += 64) {
        uint64_t hidden = 0;
        for (size_t i = first; i < min_size(block->count, first + 64); i++)
            hidden |= (uint64_t)filtering->hidden.at[kinds[i]] << (i - first);
        mask->words[first / 64] &= ~hidden;
    }
    for (size_t i = 0; filtering->filter.keeps && i < block->count; i++)
        if (mask_has(mask, i) && !keeps(choosing, block, i)) mask->words[i / 64] &= ~(UINT64_C(1) << i % 64);
    return !cancelled(filtering->cancel);
}

static void filter_lane(void *context, size_t id, unsigned worker) {
    (void)worker;
    struct filtering *filtering = context;
    struct stored_lane *stored = &filtering->copy->storage->lanes.at[id];
    if (filtering->copy->lanes.at[id].hidden) return;
    if (!stored->unfiltered && stored->rows.count > 1)
        stored->unfiltered = &filtering->trace->storage->lanes.at[id];
    stored->digest = NULL;
    int64_t end_ns = filtering->filter.until_ns
                         ? filtering->filter.until_ns - lane_shift_ns(filtering->trace, (uint32_t)id)
                         : INT64_MAX;
    for (uint32_t i = 0; i < stored->rows.count && !filtering->failed; i++) {
        struct row *row = row_filter(stored->rows.at[i], &filtering->criteria, end_ns, choose,
                                     &(struct choosing){filtering, (uint32_t)id, i});
        if (!row) {
            filtering->failed = true;
            return;
        }
        row_release(stored->rows.at[i]);
        stored->rows.at[i] = row;
    }
}

struct trace *trace_filter(const struct trace *trace, struct filter filter, const atomic_bool *cancel) {
    struct trace *copy = trace_copy(trace);
    if (!copy) return NULL;
    struct filtering filtering = {copy, trace, filter, cancel};
    copy->storage->parent = trace_retain(trace);
    copy->storage->facts = trace->storage->facts;
    filtering.failed = !vec_extend(&filtering.hidden, copy->kinds.count);
    for (size_t id = 0; id < filtering.hidden.count; id++)
        filtering.hidden.at[id] = copy->kinds.at[id].hidden |=
            filter.hidden_kinds && flag_at(filter.hidden_kinds, id);
    for (size_t id = 0; id < copy->lanes.count; id++)
        copy->lanes.at[id].hidden |= filter.hidden_lanes && flag_at(filter.hidden_lanes, id);
    filtering.criteria = criteria_of_shown(&filtering.hidden, filter.least_ns);
    if (filter.keeps || flag_any(&filtering.hidden))
        parallel_for(copy->lanes.count, filter.keeps ? 1 : trace_workers(trace), filter_lane, &filtering);
    vec_free(&filtering.hidden);
    if (filtering.failed || !trace_settle(copy)) {
        trace_release(copy);
        return NULL;
    }
    for (size_t id = 0; id < copy->lanes.count; id++)
        copy->lanes.at[id].thinned |=
            copy->lanes.at[id].row_count > 1 && copy->lanes.at[id].count < trace->lanes.at[id].count;
    return copy;
}
