/* causes.h - what to fix first. What the critical path holds more of than the average thread does is a suspect;
 * each suspect's fix is replayed, and those that gain enough are causes. docs/causes.md has the rules. */
#ifndef LANEVIEW_ANALYSIS_CAUSES_CAUSES_H
#define LANEVIEW_ANALYSIS_CAUSES_CAUSES_H

#include "analysis/causes/findings.h"
#include "analysis/causes/path.h"

enum cause_type {
    CAUSE_IMBALANCE,
    CAUSE_SERIAL,
    CAUSE_LOCK,
    CAUSE_TRANSFER,
    CAUSE_HOST,
    CAUSE_GRANULARITY,
    CAUSE_RUNTIME,
    CAUSE_GAP,
    CAUSE_START_UP,
    CAUSE_TYPES
};

extern const char *const CAUSE_NAMES[CAUSE_TYPES];

enum { CAUSE_TEXT_BYTES = 900 };

struct cause {
    enum cause_type type;
    const char *kind, *label; /* the function, call or message, whole and for display; NULL for a gap */
    id_vec lanes;             /* where the path meets it, the culprit first */
    int64_t path_ns, gain_ns;
    int64_t lost_ns;             /* the thread time that the fix would free; or that start-up takes */
    bool inferred;               /* the path came to it by links that were not recorded */
    struct span span;            /* its longest case; or all of them, where they are most of that stretch */
    uint32_t span_lane;          /* of that case; NO_ID for all of them */
    char text[CAUSE_TEXT_BYTES]; /* what is wrong, the fix, and its gain */
    struct label fix;            /* in a few words */
};

struct diagnosis {
    struct links *links;
    struct path path;
    VEC(struct cause) causes; /* greatest gain first, and start-up last */
    path_share_vec shares;
    int64_t unexplained_ns; /* of the path: waits and gaps that neither a link nor a cause explains */
    int64_t idle_ns;        /* of the mean thread that could work, without start-up and unrecorded time */
    int64_t devices;
    double computing;         /* the mean share of the range in which they do */
    struct findings findings; /* the symptoms */
};

/* For the range of the totals, on a trace without a filter. False when out of memory or cancelled; free it
 * either way. */
bool diagnosis_compute(struct diagnosis *diagnosis, const struct trace *trace, const struct totals *totals,
                       const atomic_bool *cancel);
void diagnosis_free(struct diagnosis *diagnosis);

/* Whether there is a cause beside start-up. */
static inline bool diagnosis_has_fix(const struct diagnosis *diagnosis) {
    return diagnosis->causes.count && diagnosis->causes.at[0].type != CAUSE_START_UP;
}

/* Says why there is no such cause, or what the causes leave unexplained; may be empty. */
void diagnosis_tell_doubt(const struct diagnosis *diagnosis, char *text, size_t size);
/* Says how busy the devices are, and which is slow. There must be some. */
void diagnosis_tell_devices(const struct diagnosis *diagnosis, char *text, size_t size);
/* Says in a sentence what makes up the path. */
void diagnosis_tell_path(const struct diagnosis *diagnosis, char *text, size_t size);

#endif
