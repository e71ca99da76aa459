/* conditions.h - what an interval must meet, apart from its name and place, to be listed or found. */
#ifndef LANEVIEW_MODEL_FILTER_CONDITIONS_H
#define LANEVIEW_MODEL_FILTER_CONDITIONS_H

#include "base/pattern.h"
#include "base/slice.h"
#include "model/intervals/intervals.h"

struct condition {
    char key[128]; /* an argument's name, in any case and with _ for a blank */
    struct pattern *value;
};

/* Zeroed, they are met by all. One thread at a time. */
struct conditions {
    bool timed;
    int64_t longer_ns;
    VEC(struct condition) where;
};

/* Takes over the pattern. False when out of memory. */
bool conditions_add(struct conditions *conditions, struct slice key, struct pattern *value);
void conditions_free(struct conditions *conditions);

static inline bool conditions_any(const struct conditions *conditions) {
    return conditions->timed || conditions->where.count;
}

static inline int64_t conditions_least_ns(const struct conditions *conditions) {
    return conditions->timed ? conditions->longer_ns : 0;
}

bool conditions_met(const struct conditions *conditions, const struct trace *trace, const struct item *item);

/* See pattern_check. */
bool conditions_check(const struct conditions *conditions, struct error *error);

#endif
