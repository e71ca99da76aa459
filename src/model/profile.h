/* profile.h - totals for each thread, timer and metric, with no time axis. */
#ifndef LANEVIEW_MODEL_PROFILE_H
#define LANEVIEW_MODEL_PROFILE_H

#include "base/dict.h"
#include "base/units.h"

struct timer {
    const char *name; /* a call path has " => " between its elements */
    bool path;
    bool duplicate; /* it repeats or estimates what other timers hold */
};

struct entry {
    uint32_t timer;
    double calls;
};

struct amounts {
    double exclusive, inclusive;
};

struct profile_thread {
    int32_t node, context, thread;
    VEC(struct entry) entries;   /* only the timers that it ran */
    VEC(struct amounts) amounts; /* for each entry, one for each metric */
};

struct profile {
    text_vec metrics;
    VEC(struct timer) timers;
    VEC(struct profile_thread) threads; /* by node, context and thread */
    size_t user_events;
    size_t metric; /* the one to show */
};

void profile_free(struct profile *profile);

static inline struct amounts profile_amounts(const struct profile *profile, const struct profile_thread *thread,
                                             const struct entry *entry, size_t metric) {
    return thread->amounts.at[(size_t)(entry - thread->entries.at) * profile->metrics.count + metric];
}

/* Whether the entry is part of the thread's time, counted once. */
static inline bool profile_counts(const struct profile *profile, const struct entry *entry) {
    return entry->calls > 0 && !profile->timers.at[entry->timer].path &&
           !profile->timers.at[entry->timer].duplicate;
}

struct label profile_thread_name(const struct profile_thread *thread);

/* The index of the metric of that name, ignoring case; NO_ID if there is none. */
uint32_t profile_find_metric(const struct profile *profile, const char *name);
/* The metric that is wall-clock time; NO_ID if there is none. */
uint32_t profile_time_metric(const struct profile *profile);
/* Whether the metric counts microseconds. */
bool metric_is_time(const char *name);
bool timer_is_mpi(const char *name);

#endif
