/* edge_records.h - an edge as a record of its table. For model/ and builder/ alone. Most fields are
 * differences, so that they are constant, and take no room, for the types that have no use for them. */
#ifndef LANEVIEW_MODEL_FACTS_EDGE_RECORDS_H
#define LANEVIEW_MODEL_FACTS_EDGE_RECORDS_H

#include "model/facts/edges.h"

enum {
    EDGE_TO_LANE,
    EDGE_TO_TIME,
    EDGE_TYPE,      /* with the flow and the three flags in the bits from 8 on */
    EDGE_FROM_LANE, /* less the lane that it leads to; likewise its time */
    EDGE_FROM_TIME,
    EDGE_TO_ANCHOR, /* less the time of that end */
    EDGE_FROM_ANCHOR,
    EDGE_OBJECT_ID,
    EDGE_AMOUNT,
    EDGE_NAME,
    EDGE_FIELDS
};

static inline void edge_to_record(const struct edge *edge, int64_t *record) {
    record[EDGE_TO_LANE] = edge->to.lane;
    record[EDGE_TO_TIME] = edge->to.time_ns;
    record[EDGE_TYPE] = edge->type | edge->flow << 8 |
                        (unsigned)(edge->root << 10 | edge->blocking << 11 | edge->inferred << 12);
    record[EDGE_FROM_LANE] = (int64_t)edge->from.lane - edge->to.lane;
    record[EDGE_FROM_TIME] = edge->from.time_ns - edge->to.time_ns;
    record[EDGE_TO_ANCHOR] = edge->to.anchor_ns - edge->to.time_ns;
    record[EDGE_FROM_ANCHOR] = edge->from.anchor_ns - edge->from.time_ns;
    record[EDGE_OBJECT_ID] = edge->object;
    record[EDGE_AMOUNT] = edge->bytes;
    record[EDGE_NAME] = edge->name;
}

/* A file may hold anything, so the sums wrap. */
static inline struct edge edge_of_record(const int64_t *signed_record) {
    const uint64_t *record = (const uint64_t *)signed_record;
    uint64_t type = record[EDGE_TYPE], to_ns = record[EDGE_TO_TIME], from_ns = to_ns + record[EDGE_FROM_TIME];
    return (struct edge){
        .type = (enum edge_type)(type & 0xFF),
        .from = {(int64_t)from_ns, (int64_t)(from_ns + record[EDGE_FROM_ANCHOR]),
                 (uint32_t)(record[EDGE_TO_LANE] + record[EDGE_FROM_LANE]), 0},
        .to = {(int64_t)to_ns, (int64_t)(to_ns + record[EDGE_TO_ANCHOR]), (uint32_t)record[EDGE_TO_LANE], 0},
        .object = signed_record[EDGE_OBJECT_ID],
        .bytes = signed_record[EDGE_AMOUNT],
        .name = (uint32_t)record[EDGE_NAME],
        .flow = (enum flow)(type >> 8 & 3),
        .root = type >> 10 & 1,
        .blocking = type >> 11 & 1,
        .inferred = type >> 12 & 1};
}

/* In stored time, and without the groups. False if it is lost. */
bool stored_edge(const struct trace *trace, enum edge_partition partition, size_t id, struct edge *edge);
/* The same for one end, which takes a third of the time. */
bool stored_edge_end(const struct trace *trace, enum edge_partition partition, size_t id, bool from,
                     struct edge_end *end);

#endif
