/* comparison.h - what differs between two runs. docs/compare.md has the rules. */
#ifndef LANEVIEW_ANALYSIS_COMPARE_COMPARISON_H
#define LANEVIEW_ANALYSIS_COMPARE_COMPARISON_H

#include "analysis/compare/matching.h"
#include "analysis/compare/shift.h"

enum verdict {
    VERDICT_SAME,
    VERDICT_FASTER,
    VERDICT_SLOWER,
    VERDICT_UNKNOWN /* a run is incomplete */,
    VERDICTS
};

extern const char *const VERDICT_NAMES[VERDICTS];

static inline int64_t kind_change_ns(const struct kind_change *change) {
    return change->new.path_ns - change->old.path_ns;
}

/* In these two, NULL stands for a side that lacks it. */
struct cause_change {
    const struct digest_cause *old, *new;
};

struct lane_change {
    const struct digest_lane *old, *new;
};

/* It points into the digests. */
struct comparison {
    const struct digest *old, *new;
    struct shift shift;
    enum verdict verdict;
    kind_change_vec kinds; /* by the size of their change on the path */
    VEC(struct cause_change) causes;
    VEC(struct lane_change) lanes; /* by the size of their change */
};

enum { NOTABLE_PARTS = 1000 }; /* people are not shown less than this part of a run */

static inline bool comparison_is_notable(const struct comparison *comparison, size_t kind) {
    return llabs(kind_change_ns(&comparison->kinds.at[kind])) >=
           max64(comparison->old->elapsed_ns / NOTABLE_PARTS, 1);
}

#define LEAST_CHANGE 0.01 /* between single runs, less is taken for noise */

/* `repeats` is NULL for single runs. False when out of memory; free it either way. */
bool comparison_compute(struct comparison *comparison, const struct digest *old, const struct digest *new,
                        const struct shift *repeats, double least_change);
void comparison_free(struct comparison *comparison);

/* The one sentence: how much faster or slower, and because of what. */
void comparison_tell(const struct comparison *comparison, char *text, size_t size);

#endif
