#include "model/filter.h"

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
    const struct trace *trace; /* whose kinds are marked */
    struct filter filter;
    uint32_t lane, row;
};

static bool keeps(const struct filtering *filtering, const struct block *block, size_t index) {
    if (filtering->trace->kinds.at[block_field(block, FIELD_KIND, index)].hidden) return false;
    if (!filtering->filter.keeps) return true;
    struct interval interval = block_interval(block, index);
    struct item item = {filtering->lane, filtering->row, interval.kind,
                        span_shift(interval.span, lane_shift_ns(filtering->trace, filtering->lane))};
    for (size_t field = FIELD_EXTRA; field < block->fields; field++)
        item.values[field - FIELD_EXTRA] = block_field(block, field, index);
    return filtering->filter.keeps(filtering->filter.context, &item);
}

static bool filter_block(struct record_list *list, struct block *block, const struct filtering *filtering) {
    bool flags[BLOCK_INTERVALS];
    size_t kept = 0;
    for (size_t i = 0; i < block->count; i++)
        kept += flags[i] = keeps(filtering, block, i);
    if (kept == block->count) return record_list_share(list, block);
    for (size_t i = 0; kept && i < block->count; i++) {
        if (!flags[i]) continue;
        int64_t record[MAX_FIELDS] = {0};
        block_record(block, i, record);
        if (!record_list_add(list, record)) return false;
    }
    return true;
}

static bool filter_row(struct row **row, size_t fields, const struct filtering *filtering,
                       const atomic_bool *cancel) {
    struct record_list list = {.fields = fields, .indexed = true};
    bool whole = true;
    for (size_t i = 0; whole && i < (*row)->block_count; i++)
        whole = !cancelled(cancel) && filter_block(&list, (*row)->blocks[i], filtering);
    struct row *filtered = whole ? row_create(&list) : NULL;
    record_list_free(&list);
    if (!filtered) return false;
    row_release(*row);
    *row = filtered;
    return true;
}

struct trace *trace_filter(const struct trace *trace, struct filter filter, const atomic_bool *cancel) {
    struct trace *copy = trace_copy(trace);
    bool whole = copy, by_kind = filter.keeps;
    for (size_t id = 0; whole && id < copy->kinds.count; id++)
        by_kind |= copy->kinds.at[id].hidden |= filter.hidden_kinds && flag_at(filter.hidden_kinds, id);
    if (whole) {
        copy->storage->parent = trace_retain(trace);
        copy->storage->events = trace->storage->events;
    }
    for (size_t id = 0; whole && id < copy->lanes.count; id++) {
        struct lane *lane = &copy->lanes.at[id];
        lane->hidden |= filter.hidden_lanes && flag_at(filter.hidden_lanes, id);
        if (lane->hidden || !by_kind) continue;
        struct stored_lane *stored = &copy->storage->lanes.at[id];
        if (!stored->unfiltered && stored->rows.count > 1) stored->unfiltered = &trace->storage->lanes.at[id];
        vec_each (row, &stored->rows)
            whole = whole && filter_row(row, FIELD_EXTRA + lane->schema->count,
                                        &(struct filtering){copy, filter, (uint32_t)id,
                                                            (uint32_t)(row - stored->rows.at)},
                                        cancel);
    }
    if (!whole || !trace_settle(copy)) {
        trace_release(copy);
        return NULL;
    }
    for (size_t id = 0; id < copy->lanes.count; id++)
        copy->lanes.at[id].thinned |=
            copy->lanes.at[id].row_count > 1 && copy->lanes.at[id].count < trace->lanes.at[id].count;
    return copy;
}
