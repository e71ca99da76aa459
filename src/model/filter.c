#include "model/filter.h"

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

static bool filter_block(struct row_writer *writer, struct block *block, const bool_vec *hidden_kinds) {
    size_t kept = 0;
    for (size_t i = 0; i < block->count; i++)
        kept += !flag_at(hidden_kinds, (size_t)block_field(block, FIELD_KIND, i));
    if (kept == block->count)
        return row_writer_flush(writer) && vec_push(&writer->blocks, block) && block_retain(block);
    for (size_t i = 0; kept && i < block->count; i++) {
        if (flag_at(hidden_kinds, (size_t)block_field(block, FIELD_KIND, i))) continue;
        int64_t record[MAX_FIELDS] = {0};
        block_record(block, i, record);
        if (!row_write(writer, record)) return false;
    }
    return true;
}

static bool filter_row(struct row **row, size_t fields, const bool_vec *hidden_kinds,
                       const atomic_bool *cancel) {
    struct row_writer writer = {.fields = fields};
    bool whole = true;
    for (size_t i = 0; whole && i < (*row)->block_count; i++)
        whole = !cancelled(cancel) && filter_block(&writer, (*row)->blocks[i], hidden_kinds);
    struct row *filtered = whole ? row_writer_snapshot(&writer) : NULL;
    row_writer_free(&writer);
    if (!filtered) return false;
    row_release(*row);
    *row = filtered;
    return true;
}

struct trace *trace_filter(const struct trace *trace, const bool_vec *hidden_lanes,
                           const bool_vec *hidden_kinds, const atomic_bool *cancel) {
    struct trace *copy = trace_copy(trace);
    bool whole = copy, by_kind = false;
    for (size_t id = 0; whole && id < copy->kinds.count; id++)
        by_kind |= copy->kinds.at[id].hidden |= flag_at(hidden_kinds, id);
    if (whole) {
        trace_release(copy->parent);
        copy->parent = trace_retain(trace);
    }
    for (size_t id = 0; whole && id < copy->lanes.count; id++) {
        struct lane *lane = &copy->lanes.at[id];
        lane->hidden |= flag_at(hidden_lanes, id);
        if (lane->hidden || !by_kind) continue;
        if (!lane->unfiltered && lane->rows.count > 1) lane->unfiltered = &trace->lanes.at[id];
        lane->kinds = copy->kinds.at;
        vec_each (row, &lane->rows)
            whole = whole && filter_row(row, FIELD_EXTRA + lane->schema->count, hidden_kinds, cancel);
    }
    if (whole && trace_settle(copy)) return copy;
    trace_release(copy);
    return NULL;
}
