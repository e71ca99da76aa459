#include "model/facts/edges.h"

#include "model/facts/edge_records.h"
#include "model/storage.h"

const char *const WORK_EDGE_NAMES[] = {"launch", "event", "sync", "backward", "handover", "return"};

size_t edge_count(const struct trace *trace, enum edge_partition partition) {
    return facts_of(trace)->edges[partition].count;
}

static inline bool end_is_sound(const struct trace *trace, const struct edge_end *end) {
    return end->lane < trace->lanes.count && stored_time_is_sound(end->time_ns) &&
           stored_time_is_sound(end->anchor_ns);
}

static bool is_sound(const struct trace *trace, enum edge_partition partition, const struct edge *edge) {
    if (edge->type >= EDGE_LOST || edge_partition(edge->type) != partition ||
        !end_is_sound(trace, &edge->from) || !end_is_sound(trace, &edge->to))
        return false;
    switch (partition) {
    case MESSAGE_EDGES: return edge->name < trace->about.names->dict.count;
    case UNANSWERED_EDGES: return (uint64_t)edge->peer < trace->groups.count;
    case COLLECTIVE_EDGES: return (uint64_t)edge->operation < collective_count(trace);
    case WORK_EDGES: return stored_time_is_sound(edge->stall_ns);
    default: return true;
    }
}

__attribute__((always_inline)) static inline bool
read_stored(const struct trace *trace, enum edge_partition partition, size_t id, struct edge *edge) {
    const struct table *table = &facts_of(trace)->edges[partition];
    size_t place = id;
    const struct block *block = table_locate(table, &place);
    if (!block) return false;
    int64_t record[EDGE_FIELDS];
#pragma GCC unroll 10
    for (size_t field = 0; field < EDGE_FIELDS; field++)
        record[field] = block_field(block, field, place);
    *edge = edge_of_record(record);
    return !table->mapping || is_sound(trace, partition, edge) || table_reject(table, id);
}

bool stored_edge(const struct trace *trace, enum edge_partition partition, size_t id, struct edge *edge) {
    return read_stored(trace, partition, id, edge);
}

bool stored_edge_end(const struct trace *trace, enum edge_partition partition, size_t id, bool from,
                     struct edge_end *end) {
    const struct table *table = &facts_of(trace)->edges[partition];
    if (table->mapping) { /* a file's edges are checked whole */
        struct edge edge;
        return stored_edge(trace, partition, id, &edge) && (*end = from ? edge.from : edge.to, true);
    }
    const struct block *block = table_locate(table, &id);
    if (!block) return false;
    end->lane =
        (uint32_t)(block_field(block, EDGE_TO_LANE, id) + (from ? block_field(block, EDGE_FROM_LANE, id) : 0));
    end->time_ns = block_field(block, EDGE_TO_TIME, id) + (from ? block_field(block, EDGE_FROM_TIME, id) : 0);
    end->anchor_ns = end->time_ns + block_field(block, from ? EDGE_FROM_ANCHOR : EDGE_TO_ANCHOR, id);
    return true;
}

static inline void shift(const struct trace *trace, struct edge_end *end) {
    end->group = trace->lanes.at[end->lane].group;
    end->time_ns += group_shift_ns(trace, end->group);
    end->anchor_ns += group_shift_ns(trace, end->group);
}

__attribute__((always_inline)) static inline bool
read_edge(const struct trace *trace, enum edge_partition partition, size_t id, struct edge *edge) {
    if (!read_stored(trace, partition, id, edge)) return false;
    shift(trace, &edge->from);
    shift(trace, &edge->to);
    return true;
}

struct edge edge_at(const struct trace *trace, enum edge_partition partition, size_t id) {
    struct edge edge;
    return id < edge_count(trace, partition) && read_edge(trace, partition, id, &edge)
               ? edge
               : (struct edge){.type = EDGE_LOST};
}

bool edge_next(const struct trace *trace, enum edge_partition partition, size_t *id, struct edge *edge) {
    for (; *id < edge_count(trace, partition); ++*id)
        if (read_edge(trace, partition, *id, edge)) return true;
    return false;
}

bool edge_is_shown(const struct trace *trace, const struct edge *edge) {
    return edge->type != EDGE_LOST && !trace->lanes.at[edge->from.lane].hidden &&
           !trace->lanes.at[edge->to.lane].hidden;
}

bool edge_in_range(const struct trace *trace, const struct edge *edge, struct span range) {
    return min64(edge->from.time_ns, edge->to.time_ns) <= range.end_ns &&
           max64(edge->from.time_ns, edge->to.time_ns) >= range.start_ns && edge_is_shown(trace, edge);
}

uint32_t collective_count(const struct trace *trace) {
    return facts_of(trace)->collective_count;
}

struct span stall_after(const struct trace *trace, uint32_t lane, int64_t time_ns) {
    const struct table *stalls = table_of(&facts_of(trace)->by_lane[LANE_STALLS], lane);
    if (!stalls->count) return NO_TIME;
    int64_t shift_ns = lane_shift_ns(trace, lane), record[MAX_FIELDS] = {0};
    for (size_t next = table_seek(stalls, time_ns - shift_ns + 1); next < stalls->count; next++)
        if (table_get(stalls, next, record) && stored_time_is_sound(record[STALL_END]) &&
            stored_time_is_sound(record[STALL_LENGTH]) && record[STALL_LENGTH] > 0 &&
            record[STALL_END] + shift_ns > time_ns)
            return span_shift((struct span){record[STALL_END] - record[STALL_LENGTH], record[STALL_END]},
                              shift_ns);
    return NO_TIME;
}
