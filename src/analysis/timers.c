#include "analysis/timers.h"

#include "model/profile.h"

/* Adds zeros until it has `count` values. */
static void pad(struct spread *spread, int64_t count) {
    if (spread->count == count) return;
    double had = (double)spread->count, zeros = (double)(count - spread->count);
    spread->squares += spread->mean * spread->mean * had * zeros / (double)count;
    spread->mean = spread->sum / (double)count;
    spread->min = 0;
    spread->count = count;
}

static int compare_totals(const void *a, const void *b, void *context) {
    const struct timer *timers = context;
    const struct timer_totals *first = a, *second = b;
    double difference = second->exclusive.sum - first->exclusive.sum;
    return difference != 0 ? (difference > 0) - (difference < 0)
                           : strcmp(timers[first->timer].name, timers[second->timer].name);
}

bool timers_compute(timers_vec *timers, const struct trace *trace, const struct pattern *names) {
    const struct profile *profile = trace->annex->profile;
    *timers = (timers_vec){0};
    if (!vec_extend(timers, profile->timers.count)) return false;
    int64_t threads = 0;
    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct profile_thread *thread = &profile->threads.at[i];
        if (i < trace->lanes.count && trace->lanes.at[i].hidden) continue;
        threads++;
        vec_each (entry, &thread->entries) {
            struct amounts amounts = profile_amounts(profile, thread, entry, profile->metric);
            spread_add(&timers->at[entry->timer].exclusive, amounts.exclusive);
            spread_add(&timers->at[entry->timer].inclusive, amounts.inclusive);
            spread_add(&timers->at[entry->timer].calls, entry->calls);
        }
    }
    timers->count = 0;
    for (uint32_t id = 0; id < profile->timers.count; id++) {
        struct timer_totals totals = timers->at[id];
        totals.timer = id;
        totals.threads = totals.calls.count;
        if (!pattern_matches(names, profile->timers.at[id].name) ||
            (!totals.threads && threads < (int64_t)profile->threads.count))
            continue;
        pad(&totals.exclusive, threads);
        pad(&totals.inclusive, threads);
        pad(&totals.calls, threads);
        timers->at[timers->count++] = totals;
    }
    if (timers->count)
        qsort_r(timers->at, timers->count, sizeof *timers->at, compare_totals, profile->timers.at);
    return true;
}
