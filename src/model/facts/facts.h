/* facts.h - the tables of all that has a time but is no interval, and their fields. For model/ and builder/
 * alone. Times are as the reader gave them. Files hold these records as they are. */
#ifndef LANEVIEW_MODEL_FACTS_FACTS_H
#define LANEVIEW_MODEL_FACTS_FACTS_H

#include "base/bounds.h"
#include "model/facts/counters.h"
#include "model/facts/edge_index.h"
#include "store/table.h"

#define STORED_TIME_NS (4 * MAX_TIME_NS)

static inline bool stored_time_is_sound(int64_t time_ns) {
    return time_ns >= -STORED_TIME_NS && time_ns <= STORED_TIME_NS;
}

/* With its bytes turned round, since round numbers end in zeros, which then take no room. */
static inline int64_t field_of_real(double real) {
    return (int64_t)__builtin_bswap64(load64(&real));
}

static inline double real_of_field(int64_t field) {
    uint64_t bits = __builtin_bswap64((uint64_t)field);
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

/* Each lane has one of each, in order of its first field. Stalls are worked out from the edges. */
enum lane_table { LANE_MARKS, LANE_SAMPLES, LANE_STATES, LANE_STALLS, LANE_TABLES };
extern const size_t LANE_TABLE_FIELDS[LANE_TABLES];

enum { MARK_TIME, MARK_NAME, MARK_FIELDS };
enum { SAMPLE_TIME, SAMPLE_WEIGHT, SAMPLE_STACK, SAMPLE_FIELDS };
/* The core is 1 + its number, or 0. The CPU time is 0 unless the type is STATE_UNKNOWN. */
enum { STATE_END, STATE_LENGTH, STATE_TYPE, STATE_CORE, STATE_CPU, STATE_FIELDS };
enum { STALL_END, STALL_LENGTH, STALL_FIELDS };
/* The caller is given by how far before the frame it lies; 0 for none. */
enum { FRAME_CALLER, FRAME_KIND, FRAME_LINE, FRAME_FIELDS };
enum { COUNTER_TIME, COUNTER_REAL, COUNTER_FIELDS };
enum { END_TIME, END_EDGE, END_FIELDS };

enum { PEAK_STRIDE = 64 };

struct stored_counter {
    struct counter counter;
    struct table values;
    struct table peaks; /* the greatest of every PEAK_STRIDE values */
};

struct edge_index {
    table_vec by_lane[END_ORDERS];
    bool has_anchors; /* else they equal the times, and have no tables */
};

/* For each group, apart and in order. */
typedef VEC(span_vec) group_stretches;

/* A trace and those that are filtered from it share these. */
struct facts {
    struct table edges[EDGE_PARTITIONS];
    _Atomic(struct edge_index *) indices[EDGE_PARTITIONS];
    uint32_t collective_count;
    table_vec by_lane[LANE_TABLES];
    struct table stacks;
    VEC(struct stored_counter) counters;
    group_stretches unrecorded;
};

void facts_free(struct facts *facts);

/* Facts as they come in, in any order. Zero it to begin. Functions that add are false when out of memory. */
struct fact_lists {
    struct record_list edges[EDGE_PARTITIONS];
    struct table filled_messages; /* in place of that list, if they were made all at once */
    uint32_t collective_count;
    VEC(struct record_list) by_lane[LANE_STALLS];
    struct dict stack_ids; /* whose keys are the frames */
    VEC(struct counter) counters;
    VEC(struct record_list) values; /* for each of those */
    group_stretches unrecorded;
};

bool fact_lists_add_edge(struct fact_lists *lists, const struct edge *edge);
bool fact_lists_add(struct fact_lists *lists, enum lane_table table, uint32_t lane, const int64_t *record);
bool fact_lists_add_counter(struct fact_lists *lists, struct counter counter);
/* Fills `copy`, which shares the blocks. Free it whether this succeeds or not. */
bool fact_lists_copy(struct fact_lists *copy, const struct fact_lists *lists);
void fact_lists_free(struct fact_lists *lists);

/* Sorts them into the tables of a trace that has none yet, and empties the lists. False if memory ran out, so
 * that some are left out. */
bool trace_take_facts(struct trace *trace, struct fact_lists *lists);

#endif
