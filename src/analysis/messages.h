/* messages.h - who talks to whom, how much, and how long it takes. */
#ifndef LANEVIEW_ANALYSIS_MESSAGES_H
#define LANEVIEW_ANALYSIS_MESSAGES_H

#include "base/pattern.h"
#include "model/facts/edges.h"

struct traffic {
    uint32_t from, to; /* groups, in a pair's */
    uint32_t name;     /* in a subtype's */
    int64_t count, bytes;
    int64_t min_ns, median_ns, p95_ns, max_ns; /* of the delays */
    double mean_ns;
    int64_t seen; /* while it is computed */
};

enum { SLOWEST_KEPT = 100 };

struct messages {
    struct traffic all;
    VEC(struct traffic) pairs;    /* by the ranks' order */
    VEC(struct traffic) subtypes; /* most messages first */
    id_vec slowest;               /* indices into the trace's messages */
    int64_t negative;
    int64_t launches;     /* of work on devices, which are no traffic */
    bool whole;           /* the range is the whole trace */
    int64_t unmatched[3]; /* by enum unmatched_type; for the whole trace */
};

/* Decides once for each subtype whether it matches. Zero it and set the first two; a NULL pattern takes all. */
struct subtype_choice {
    const struct trace *trace;
    const struct pattern *pattern;
    char_vec known; /* for each name: 0, or 1 + whether it matches */
};

bool subtype_chosen(struct subtype_choice *choice, uint32_t name);

/* `subtypes` may be NULL. False when out of memory or cancelled. Free it either way. */
bool messages_compute(struct messages *messages, const struct trace *trace, struct span range,
                      const struct pattern *subtypes, const atomic_bool *cancel);
void messages_free(struct messages *messages);

#endif
