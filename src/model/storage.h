/* storage.h - what lies behind a trace's seal. For model/ and builder/ alone.
 *
 * Times are stored as the reader gave them. Time zero and a group's clock offset are one shift, which the
 * model adds to every answer, so that neither can make it rewrite a block. */
#ifndef LANEVIEW_MODEL_STORAGE_H
#define LANEVIEW_MODEL_STORAGE_H

#include "base/sort.h"
#include "model/collectives.h"
#include "model/counters.h"
#include "model/dependencies.h"
#include "model/messages.h"
#include "model/sums.h"
#include "model/syncs.h"
#include "store/row.h"

struct kind_digest {
    uint32_t kind;
    struct sum sum;
    int64_t self_ns, covered_ns;
};

/* What lane_sum finds in a whole lane, as a file has it ready. */
struct lane_digest {
    struct span covered;
    struct sum between, dead; /* the latter as lane_dead_gaps has it */
    VEC(struct kind_digest) kinds;
};

struct stored_lane {
    VEC(struct row *) rows;
    /* Where a filter took kinds from a lane that nests, the lane as it was: the time of a hidden interval must
     * not fall to the one around it. */
    const struct stored_lane *unfiltered;
    const struct lane_digest *digest; /* or NULL */
};

enum { PEAK_STRIDE = 64 };

struct stored_counter {
    struct counter counter;
    keyed_vec samples; /* the time, and the bits of the value */
    VEC(double) peaks; /* the greatest of every PEAK_STRIDE samples */
};

static inline double sample_value(struct keyed sample) {
    double value;
    memcpy(&value, &sample.value, sizeof value);
    return value;
}

/* All that has a time but is no interval. */
struct events {
    VEC(struct message) messages;
    VEC(struct unanswered) unanswered;
    VEC(struct participation) participations;
    uint32_t collective_count;
    VEC(keyed_vec) marks; /* for each lane: the time, and the id of a name */
    VEC(struct stored_counter) counters;
    VEC(struct sync) syncs;
    VEC(struct dependency) dependencies;
    id_vec sources;            /* the dependencies by the lane and time that they lead from */
    VEC(keyed_vec) stalls;     /* for each lane, apart and in order: the end, and the start */
    VEC(keyed_vec) unrecorded; /* for each group, apart and in order: the end, and the start */
};

struct storage {
    atomic_uint references;
    VEC(struct stored_lane) lanes;
    struct events events;
    struct trace *parent; /* that it was filtered from, and that owns the events; or NULL */
};

static inline int64_t group_shift_ns(const struct trace *trace, uint32_t group) {
    return trace->groups.at[group].offset_ns - trace->zero_ns;
}

static inline int64_t lane_shift_ns(const struct trace *trace, uint32_t lane) {
    return group_shift_ns(trace, trace->lanes.at[lane].group);
}

static inline const struct row *stored_row(const struct trace *trace, uint32_t lane, uint32_t row) {
    return trace->storage->lanes.at[lane].rows.at[row];
}

/* Sorts them and builds their indices. False if memory ran out, so that some are left out. */
bool events_index(struct events *events);
/* Copies events that have no indices yet into empty ones. False when out of memory. */
bool events_copy(struct events *copy, const struct events *events);

/* In stored time. `kinds` has a zeroed entry for each, and is left so. False when out of memory; free the
 * digest's kinds either way. */
bool lane_digest(const struct trace *trace, uint32_t lane, struct kind_tally *kinds,
                 struct lane_digest *digest);

/* These two are NULL when out of memory. A copy shares the rows, has no events, and is the caller's to change.
 */
struct trace *trace_create(void);
struct trace *trace_copy(const struct trace *trace);

/* Works out counts, order, capacity, time zero and the extent after a change. False when out of memory. */
bool trace_settle(struct trace *trace);

#endif
