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

struct timer_totals *timers_compute(const struct profile *profile) {
    struct timer_totals *totals = allocate(profile->timers.count, sizeof *totals);
    if (!totals) return NULL;
    vec_each (thread, &profile->threads) {
        vec_each (entry, &thread->entries) {
            struct amounts amounts = profile_amounts(profile, thread, entry, profile->metric);
            spread_add(&totals[entry->timer].exclusive, amounts.exclusive);
            spread_add(&totals[entry->timer].inclusive, amounts.inclusive);
            spread_add(&totals[entry->timer].calls, entry->calls);
        }
    }
    for (uint32_t id = 0; id < profile->timers.count; id++) {
        totals[id].timer = id;
        totals[id].threads = totals[id].calls.count;
        pad(&totals[id].exclusive, (int64_t)profile->threads.count);
        pad(&totals[id].inclusive, (int64_t)profile->threads.count);
        pad(&totals[id].calls, (int64_t)profile->threads.count);
    }
    qsort_r(totals, profile->timers.count, sizeof *totals, compare_totals, profile->timers.at);
    return totals;
}
