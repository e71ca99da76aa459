/* digest.h - what a comparison needs to know of one run. It owns its texts, so the run can be freed
 * before the next is loaded. */
#ifndef LANEVIEW_ANALYSIS_COMPARE_DIGEST_H
#define LANEVIEW_ANALYSIS_COMPARE_DIGEST_H

#include "analysis/balance/balance.h"
#include "analysis/causes/causes.h"

struct digest_kind {
    const char *name, *label;
    enum class class;
    bool stands_in; /* for time that belongs to no kind */
    bool sampled;   /* its count is not one of calls */
    int64_t count, total_ns, self_ns, covered_ns;
    int64_t path_ns;      /* those of a digest add up to its elapsed time */
    const char *launcher; /* the operator that launches most of a kernel; or NULL */
};

/* Where a lane is, which holds between runs as its thread's id does not. */
struct lane_place {
    int64_t rank, group, position; /* the group counts within the rank, and the lane within the group */
};

struct digest_lane {
    struct lane_place place;
    const char *title;
    int64_t busy_ns;
};

struct digest_cause {
    enum cause_type type;
    const char *kind, *label; /* NULL if it has none */
    int64_t gain_ns;
};

struct digest_device {
    const char *name;
    int64_t compute_ns, exposed_ns, memory_ns, idle_ns;
};

struct digest {
    const char *name;
    bool of_profile;
    bool incomplete; /* a part of the run is missing, so its length is not known */
    bool open_ended; /* see FACT_OPEN_ENDED */
    bool simulated;
    int64_t elapsed_ns, capacity, useful_ns;
    struct efficiency efficiency;
    struct dict kind_ids; /* by name, without what differs from run to run */
    VEC(struct digest_kind) kinds;
    VEC(struct digest_lane) lanes;
    VEC(struct digest_cause) causes;
    VEC(struct digest_device) devices;
    int64_t messages, message_bytes, median_delay_ns;
    char warning[300]; /* about its links; may be empty */
    struct dict texts;
};

/* Of a trace without a filter, or a profile of times. False when out of memory or cancelled; free it either
 * way. */
bool digest_of_trace(struct digest *digest, const struct trace *trace, struct span range,
                     const atomic_bool *cancel);
bool digest_of_profile(struct digest *digest, const struct profile *profile);
void digest_free(struct digest *digest);

/* Makes its times and counts the means of its own and the other's. False when out of memory. */
bool digest_blend(struct digest *digest, const struct digest *other);

/* The place of the lane at that index of lane_order, from that of the one before. */
struct lane_place lane_place_at(const struct trace *trace, size_t index, struct lane_place before);

#endif
