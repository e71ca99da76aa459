/* causes.h - what to fix first. Whatever the critical path holds is a candidate; the fixes of the largest are
 * simulated, and those that gain enough are causes. docs/causes.md has the rules. */
#ifndef LANEVIEW_ANALYSIS_CAUSES_CAUSES_H
#define LANEVIEW_ANALYSIS_CAUSES_CAUSES_H

#include "analysis/causes/assumptions.h"
#include "analysis/causes/findings.h"
#include "analysis/causes/slices.h"
#include "analysis/causes/source_lines.h"
#include "analysis/simulation/prediction.h"

extern const char *const CAUSE_NAMES[CAUSE_TYPES];

enum { CAUSE_TEXT_BYTES = 1200 };

/* A function, a call or a message. */
struct subject {
    const char *name, *label; /* whole, and for display; NULL if there is none */
    const char *file;         /* or NULL */
    uint32_t line;            /* or 0 */
};

struct cause {
    enum cause_type type;
    struct subject subject;
    uint32_t kind; /* of the subject; or NO_ID */
    struct source_lines lines;
    struct fix fix;
    struct gain gain;
    id_vec lanes; /* where the path meets it, the culprit first */
    int64_t path_ns;
    int64_t lost_ns;             /* the thread time that the fix would free; or that start-up takes */
    bool inferred;               /* the path came to it by dependencies that were not recorded */
    struct span span;            /* its longest case; or all of them, where they are most of that stretch */
    uint32_t span_lane;          /* of that case; NO_ID for all of them */
    char text[CAUSE_TEXT_BYTES]; /* what is wrong, the fix, and its gain */
    struct label remedy;         /* the fix in a few words */
};

/* What it would gain if its own time were halved. */
struct hot_spot {
    struct subject subject;
    uint32_t kind;
    int64_t gain_ns;
};

struct diagnosis {
    const struct trace *trace;
    struct span range;
    struct span steady; /* the range without start-up and shutdown */
    struct slices slices;
    struct functions functions;
    struct graph_census census;
    VEC(struct cause) causes;       /* greatest gain first, and start-up last */
    VEC(struct hot_spot) hot_spots; /* greatest gain first */
    path_share_vec shares;
    int64_t steady_ns;      /* what shares are of: the range without start-up, shutdown and unrecorded time */
    int64_t work_ns;        /* of all threads in that time, on their cores */
    int64_t unexplained_ns; /* of the path: waits and gaps that neither a dependency nor a cause explains */
    int64_t disturbed_ns;   /* how much longer the range took than its simulation */
    uint32_t poller;        /* the call that polls most, if the path waits for cores; else NO_ID */
    uint32_t slow_group;    /* with devices: the rank that is last in collectives for most of the time that is
                               waited in them, or NO_ID; */
    int64_t slow_ns;        /* and that time */
    int64_t devices,
        exposed_ns;   /* the latter is communication beside which a device does not compute, as a mean */
    double computing; /* the mean share of the range in which they compute */
    struct findings findings; /* the symptoms */
};

/* For the range of the totals, on a trace without a filter. False when out of memory or cancelled; free it
 * either way. It must not be moved. Of several loaders, only the first gets the words. */
bool diagnosis_compute(struct diagnosis *diagnosis, const struct trace *trace, const struct totals *totals,
                       struct slice_options options);
void diagnosis_free(struct diagnosis *diagnosis);

/* Whether there is a cause beside start-up. */
static inline bool diagnosis_has_fix(const struct diagnosis *diagnosis) {
    return diagnosis->causes.count && diagnosis->causes.at[0].type != CAUSE_START_UP;
}

/* What is less is no cause. */
static inline int64_t diagnosis_least_gain_ns(const struct diagnosis *diagnosis) {
    return max64(part_of_ns(diagnosis->steady_ns, NOTABLE_SHARE), 1);
}

static inline double diagnosis_share(const struct diagnosis *diagnosis, int64_t part_ns) {
    return (double)part_ns / (double)diagnosis->steady_ns;
}

#endif
