#include "analysis/totals/timers.h"

#include "base/bounds.h"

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

struct choice {
    bool_vec timers; /* those chosen */
    bool_vec ran;
};

/* Until they are sorted, the totals' timers are the profile's. */
static bool add_thread(struct profile_totals *totals, const struct profile *profile,
                       const struct profile_thread *thread, bool chosen, struct choice *choice) {
    int64_t all = 0, busy = 0;
    vec_each (entry, &thread->entries) {
        if (chosen) {
            struct amounts amounts = profile_amounts(profile, thread, entry, profile->metric);
            spread_add(&totals->timers.at[entry->timer].exclusive, amounts.exclusive);
            spread_add(&totals->timers.at[entry->timer].inclusive, amounts.inclusive);
            spread_add(&totals->timers.at[entry->timer].calls, entry->calls);
        }
        if (!profile_counts(profile, entry)) continue;
        int64_t amount = min64(profile_own_amount(profile, thread, entry), MAX_TIME_NS - all);
        all += amount;
        totals->flat_timers += !choice->ran.at[entry->timer];
        choice->ran.at[entry->timer] = true;
        if (!chosen || !choice->timers.at[entry->timer]) continue;
        totals->entries++;
        if (!profile->timers.at[entry->timer].communication) busy += amount;
    }
    totals->longest = max64(totals->longest, all);
    return !chosen || vec_push(&totals->threads, (struct thread_totals){thread, busy});
}

static void rank_timers(struct profile_totals *totals, const struct profile *profile, const bool_vec *chosen) {
    int64_t threads = (int64_t)totals->threads.count;
    totals->timers.count = 0;
    for (uint32_t id = 0; id < profile->timers.count; id++) {
        struct timer_totals timer = totals->timers.at[id];
        timer.timer = id;
        timer.threads = timer.calls.count;
        if (!chosen->at[id] || (!timer.threads && threads < (int64_t)profile->threads.count)) continue;
        pad(&timer.exclusive, threads);
        pad(&timer.inclusive, threads);
        pad(&timer.calls, threads);
        totals->timers.at[totals->timers.count++] = timer;
    }
    vec_sort_with(&totals->timers, compare_totals, profile->timers.at);
}

bool profile_totals_compute(struct profile_totals *totals, const struct profile *profile,
                            const struct pattern *threads, const struct pattern *timers) {
    *totals = (struct profile_totals){.entries = 0};
    struct choice choice = {.timers = {0}};
    size_t count = profile->timers.count;
    bool ok = vec_extend(&totals->timers, count) && vec_extend(&choice.timers, count) &&
              vec_extend(&choice.ran, count);
    for (size_t id = 0; ok && id < count; id++)
        choice.timers.at[id] = pattern_matches(timers, profile->timers.at[id].name);
    vec_each (thread, &profile->threads)
        ok = ok && add_thread(totals, profile, thread,
                              pattern_matches(threads, profile_thread_name(thread).text), &choice);
    if (ok) rank_timers(totals, profile, &choice.timers);
    vec_free(&choice.timers);
    vec_free(&choice.ran);
    return ok;
}

void profile_totals_free(struct profile_totals *totals) {
    vec_free(&totals->timers);
    vec_free(&totals->threads);
}
