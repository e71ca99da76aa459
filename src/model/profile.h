/* profile.h - totals for each thread, timer and metric, with no time axis. Once shared it never changes. */
#ifndef LANEVIEW_MODEL_PROFILE_H
#define LANEVIEW_MODEL_PROFILE_H

#include "base/units.h"
#include "model/about.h"

#define CALL_PATH_ARROW " => "

struct timer {
    const char *name; /* a call path has CALL_PATH_ARROW between its elements */
    bool path;
    bool duplicate;     /* it repeats or estimates what other timers hold */
    bool communication; /* it is such a call, or a path that ends in one */
    bool start_up;      /* it starts or ends the run's communication */
    bool iteration;     /* it is one, unless the user names others */
};

/* Of a call path; any other name is its own. */
const char *timer_last_element(const char *name);

struct metric {
    const char *name;
    enum { METRIC_COUNT, METRIC_INSTRUCTIONS, METRIC_TIME } type; /* a time is in microseconds */
    bool wall_clock;                                              /* at most one is */
};

enum { PROFILE_NS_PER_UNIT = 1000 };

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
    atomic_uint references;
    struct about about;
    VEC(struct metric) metrics;
    VEC(struct timer) timers;
    VEC(struct profile_thread) threads; /* by node, context and thread */
    size_t user_events;
    size_t metric; /* the one to show */
    /* In its recorder's terms, what a user can do where: */
    const char *no_iterations_hint, *short_paths_hint;
};

/* NULL when out of memory. */
struct profile *profile_create(void);
struct profile *profile_retain(const struct profile *profile);
void profile_release(struct profile *profile);

static inline struct amounts profile_amounts(const struct profile *profile, const struct profile_thread *thread,
                                             const struct entry *entry, size_t metric) {
    return thread->amounts.at[(size_t)(entry - thread->entries.at) * profile->metrics.count + metric];
}

/* Whether the entry is part of the thread's time, counted once. */
static inline bool profile_counts(const struct profile *profile, const struct entry *entry) {
    return entry->calls > 0 && !profile->timers.at[entry->timer].path &&
           !profile->timers.at[entry->timer].duplicate;
}

/* Whether the metric to show is a time. */
static inline bool profile_is_timed(const struct profile *profile) {
    return profile->metrics.at[profile->metric].type == METRIC_TIME;
}

/* The entry's exclusive amount of that metric as a whole number: nanoseconds, or a count. At most MAX_TIME_NS.
 */
int64_t profile_own_amount(const struct profile *profile, const struct profile_thread *thread,
                           const struct entry *entry);

struct label profile_thread_name(const struct profile_thread *thread);

#endif
