/* savings.h - how much time a change takes off one lane, up to each moment. */
#ifndef LANEVIEW_ANALYSIS_CAUSES_SAVINGS_H
#define LANEVIEW_ANALYSIS_CAUSES_SAVINGS_H

#include <math.h>

#include "analysis/causes/replay.h"
#include "model/links/stints.h"

struct savings {
    const struct links *links;
    const struct change *change;
    uint32_t lane;
    bool failed;
    int64_t before_ns; /* saved before the present piece */
    struct span piece;
    int64_t piece_ns; /* and in it */
    size_t call;      /* the next of a pool */
    struct stints stints;
    bool walks;
    double *rests; /* for each level of the stack */
    uint32_t last_kind;
    bool in_run;
};

void savings_start(struct savings *savings, const struct links *links, const struct change *change,
                   uint32_t lane);
/* Times must not go back. */
int64_t savings_until(struct savings *savings, int64_t time_ns);
/* False if memory ran out. */
bool savings_end(struct savings *savings);

static inline int64_t saved_ns(int64_t length_ns, double rest) {
    return llround(fmax((double)length_ns * (1 - rest), -0x1p60));
}

/* What a fix for pools takes off one call. */
int64_t pool_call_gain_ns(const struct pool_call *call, size_t threads, enum fix fix);

static inline bool is_work_of(const struct trace *trace, uint32_t owner, uint32_t kind) {
    return kind == NO_ID ? kind_meaning(trace, owner).class == CLASS_WORK : owner == kind;
}

/* Whether a stint ends a run of work, as a wait does. */
static inline bool stint_waits(const struct links *links, const struct stint *stint) {
    return stint->type == STINT_GAP ? span_ns(stint->interval.span) >= links->least_gap_ns
                                    : stint->call.kind != NO_ID;
}

#endif
