/* storage.h - what lies behind a trace's seal. For model/ and builder/ alone.
 *
 * Times are stored as the reader gave them. Time zero and a group's clock offset are one shift, which the
 * model adds to every answer, so that neither can make it rewrite a block. */
#ifndef LANEVIEW_MODEL_STORAGE_H
#define LANEVIEW_MODEL_STORAGE_H

#include "base/sort.h"
#include "model/facts/facts.h"
#include "model/intervals/sums.h"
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
    VEC(struct zone) zones; /* while the file is written: those of each row in turn */
};

struct stored_lane {
    VEC(struct row *) rows;
    /* Where a filter took kinds from a lane that nests, the lane as it was: the time of a hidden interval must
     * not fall to the one around it. */
    const struct stored_lane *unfiltered;
    const struct lane_digest *digest; /* or NULL */
};

struct storage {
    atomic_uint references;
    VEC(struct stored_lane) lanes;
    struct facts *facts;  /* NULL until the load has ended */
    struct trace *parent; /* that it was filtered from, and that owns the facts; or NULL */
};

static inline const struct facts *facts_of(const struct trace *trace) {
    static const struct facts NONE = {0};
    return trace->storage->facts ? trace->storage->facts : &NONE;
}

static inline int64_t group_shift_ns(const struct trace *trace, uint32_t group) {
    return trace->groups.at[group].offset_ns - trace->zero_ns;
}

static inline int64_t lane_shift_ns(const struct trace *trace, uint32_t lane) {
    return group_shift_ns(trace, trace->lanes.at[lane].group);
}

static inline const struct row *stored_row(const struct trace *trace, uint32_t lane, uint32_t row) {
    return trace->storage->lanes.at[lane].rows.at[row];
}

/* In stored time. `kinds` has a zeroed entry for each, and is left so. False when out of memory; free the
 * digest's kinds either way. */
bool lane_digest(const struct trace *trace, uint32_t lane, struct kind_tally *kinds,
                 struct lane_digest *digest);

/* These two are NULL when out of memory. A copy shares the rows, has no other facts, and is the caller's to
 * change.
 */
struct trace *trace_create(void);
struct trace *trace_copy(const struct trace *trace);

/* Works out counts, order, capacity, time zero and the extent after a change. False when out of memory. */
bool trace_settle(struct trace *trace);

#endif
