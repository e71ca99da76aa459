#include "view/figures/profile_chart.h"

#include <math.h>

#include "base/sort.h"
#include "builder/snapshot.h"

struct entry_total {
    int64_t negated; /* so that the largest comes first */
    size_t entry;
};

typedef VEC(struct entry_total) entry_total_vec;

static const struct schema BARS = {1, {{"calls", COLUMN_NUMBER}}};

struct charting {
    const struct profile *profile;
    struct builder builder;
    uint32_t group;
    int64_vec totals; /* for each timer */
    entry_total_vec order;
};

static void stack_thread(struct charting *charting, const struct profile_thread *thread) {
    const struct profile *profile = charting->profile;
    struct builder *builder = &charting->builder;
    entry_total_vec *order = &charting->order;
    uint32_t lane =
        builder_lane(builder, charting->group, profile_thread_name(thread).text, 0, ROLE_THREAD, &BARS);
    vec_each (entry, &thread->entries)
        if (profile_counts(profile, entry))
            builder_check(builder,
                          vec_push(order, (struct entry_total){-charting->totals.at[entry->timer],
                                                               (uint64_t)(entry - thread->entries.at)}));
    heap_build(order);
    for (int64_t at = 0; order->count; heap_pop(order)) {
        const struct entry *entry = &thread->entries.at[order->at[0].entry];
        const struct timer *timer = &profile->timers.at[entry->timer];
        int64_t length = min64(profile_own_amount(profile, thread, entry), MAX_TIME_NS - at);
        uint32_t kind =
            builder_kind(builder, timer->name, strlen(timer->name),
                         (struct meaning){.class = timer->communication ? CLASS_COMMUNICATION : CLASS_WORK});
        builder_add(builder, lane, (int64_t[MAX_FIELDS]){at, length, kind, (int64_t)fmin(entry->calls, 1e18)});
        at += length;
    }
}

static struct trace *make_chart(struct charting *charting) {
    const struct profile *profile = charting->profile;
    struct builder *builder = &charting->builder;
    about_free(&builder->trace->about);
    if (!about_copy(&builder->trace->about, &profile->about) ||
        !vec_extend(&charting->totals, profile->timers.count))
        return NULL;
    vec_each (thread, &profile->threads)
        vec_each (entry, &thread->entries)
            charting->totals.at[entry->timer] =
                sum64(charting->totals.at[entry->timer], profile_own_amount(profile, thread, entry));
    charting->group = builder_group(builder, "threads", 0, true);
    vec_each (thread, &profile->threads)
        stack_thread(charting, thread);
    if (builder->stopped)
        builder_warn(builder, "%s: %s, so bars are missing", profile->about.title, builder->stopped);
    return builder_finish(builder);
}

bool recording_add_chart(struct recording *recording) {
    if (!recording->profile) return true;
    struct charting charting = {.profile = recording->profile};
    if (builder_init(&charting.builder)) recording->trace = make_chart(&charting);
    builder_free(&charting.builder);
    vec_free(&charting.totals);
    vec_free(&charting.order);
    return recording->trace;
}
