#include "model/facts/edge_index.h"

#include "base/sort.h"
#include "model/facts/edge_records.h"
#include "model/storage.h"

struct indexing {
    const struct trace *trace;
    enum edge_partition partition;
    bool (*keeps)(void *context, const struct edge *edge);
    void *context;
    const atomic_bool *cancel;
    VEC(timed_index_vec) ends; /* for each lane: the time, and the edge */
    bool has_anchors;
};

static bool gather(struct indexing *indexing, enum end_order order) {
    const struct trace *trace = indexing->trace;
    bool enough = true;
    struct edge edge;
    struct edge_end end;
    for (size_t id = 0; enough && id < edge_count(trace, indexing->partition); id++) {
        if (cancelled(indexing->cancel)) return false;
        if (!stored_edge_end(trace, indexing->partition, id, order == BY_FROM_TIME || order == BY_FROM_ANCHOR,
                             &end) ||
            (indexing->keeps && !(stored_edge(trace, indexing->partition, id, &edge) &&
                                  indexing->keeps(indexing->context, &edge))))
            continue;
        indexing->has_anchors |= end.anchor_ns != end.time_ns;
        enough = vec_extend(&indexing->ends, (size_t)end.lane + 1) &&
                 vec_push(&indexing->ends.at[end.lane],
                          (struct timed_index){order < BY_FROM_ANCHOR ? end.time_ns : end.anchor_ns, id});
    }
    return enough;
}

static void fill_ends(const void *context, size_t first, size_t count, int64_t *records) {
    const struct timed_index *ends = context;
    for (size_t i = 0; i < count; i++, records += END_FIELDS) {
        records[END_TIME] = ends[first + i].time_ns;
        records[END_EDGE] = (int64_t)ends[first + i].index;
    }
}

static bool index_by(struct indexing *indexing, enum end_order order, table_vec *tables) {
    bool enough = gather(indexing, order) && vec_extend(tables, indexing->ends.count);
    for (size_t lane = 0; lane < indexing->ends.count; lane++) {
        timed_index_vec *ends = &indexing->ends.at[lane];
        enough = enough && sort_pairs(ends->at, ends->count) &&
                 table_fill(&tables->at[lane], END_FIELDS, ends->count, 1, fill_ends, ends->at);
        vec_free(ends);
    }
    vec_free(&indexing->ends);
    return enough;
}

struct edge_index *edge_index_create(const struct trace *trace, enum edge_partition partition,
                                     bool (*keeps)(void *, const struct edge *), void *context,
                                     const atomic_bool *cancel) {
    struct edge_index *index = allocate(1, sizeof *index);
    struct indexing indexing = {trace, partition, keeps, context, cancel};
    bool enough = index;
    for (enum end_order order = 0; enough && order < (indexing.has_anchors ? END_ORDERS : BY_FROM_ANCHOR);
         order++)
        enough = index_by(&indexing, order, &index->by_lane[order]);
    if (enough) index->has_anchors = indexing.has_anchors;
    if (enough) return index;
    edge_index_free(index);
    return NULL;
}

void edge_index_free(struct edge_index *index) {
    for (size_t order = 0; index && order < END_ORDERS; order++)
        tables_free(&index->by_lane[order]);
    free(index);
}

/* Threads that come at once each make one, so that none waits for a thread that may be cancelled. */
const struct edge_index *trace_edge_index(const struct trace *trace, enum edge_partition partition,
                                          const atomic_bool *cancel) {
    static const struct edge_index EMPTY = {0};
    if (!edge_count(trace, partition)) return &EMPTY;
    _Atomic(struct edge_index *) *kept = &trace->storage->facts->indices[partition];
    struct edge_index *first = *kept,
                      *made = first ? NULL : edge_index_create(trace, partition, NULL, NULL, cancel);
    if (!made) return first;
    if (atomic_compare_exchange_strong(kept, &first, made)) return made;
    edge_index_free(made);
    return first;
}

struct lane_ends ends_within(const struct edge_index *index, const struct trace *trace, enum end_order order,
                             uint32_t lane, struct span span) {
    if (!index) return (struct lane_ends){NULL, 0, 0};
    const struct table *table =
        table_of(&index->by_lane[index->has_anchors ? order : order % BY_FROM_ANCHOR], lane);
    span = span_shift(span_clip(span, (struct span){-STORED_TIME_NS, STORED_TIME_NS}),
                      -lane_shift_ns(trace, lane));
    size_t first = table_seek(table, span.start_ns);
    return (struct lane_ends){table, first, max_size(first, table_seek(table, span.end_ns + 1))};
}

uint32_t lane_ends_edge(struct lane_ends ends, size_t place) {
    const struct block *block = table_locate(ends.table, &place);
    return block ? (uint32_t)block_field(block, END_EDGE, place) : NO_ID;
}

static struct lane_ends work_ends(const struct trace *trace, enum end_order order, uint32_t lane,
                                  struct span span) {
    return ends_within(facts_of(trace)->indices[WORK_EDGES], trace, order, lane, span);
}

struct lane_ends work_edges_to(const struct trace *trace, uint32_t lane, struct span span) {
    return work_ends(trace, BY_TO_TIME, lane, span);
}

bool work_edge_to(const struct trace *trace, uint32_t lane, int64_t time_ns, enum edge_type type,
                  struct edge *found) {
    struct lane_ends ends = work_edges_to(trace, lane, (struct span){time_ns, time_ns});
    for (size_t place = ends.first; place < ends.end; place++)
        if ((*found = edge_at(trace, WORK_EDGES, lane_ends_edge(ends, place))).type == type) return true;
    return false;
}

size_t work_edges_from(const struct trace *trace, uint32_t lane, struct span span, struct edge *found,
                       size_t room) {
    span.end_ns = max64(span.end_ns - 1, span.start_ns);
    struct lane_ends ends = work_ends(trace, BY_FROM_TIME, lane, span);
    size_t count = 0;
    for (size_t place = ends.first; place < ends.end && count < room; place++) {
        found[count] = edge_at(trace, WORK_EDGES, lane_ends_edge(ends, place));
        count += found[count].type == EDGE_LAUNCH || found[count].type == EDGE_BACKWARD;
    }
    return count;
}
