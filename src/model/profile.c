#include "model/profile.h"

#include <strings.h>

#include "base/text.h"

static const char *const WALL_CLOCKS[] = {"TIME", "GET_TIME_OF_DAY", "P_WALL_CLOCK_TIME", "LINUX_TIMERS"};

void profile_free(struct profile *profile) {
    if (!profile) return;
    vec_each (thread, &profile->threads) {
        vec_free(&thread->entries);
        vec_free(&thread->amounts);
    }
    vec_free(&profile->metrics);
    vec_free(&profile->timers);
    vec_free(&profile->threads);
    free(profile);
}

struct label profile_thread_name(const struct profile_thread *thread) {
    if (thread->context)
        return label_printf("rank %d, thread %d.%d", thread->node, thread->context, thread->thread);
    return thread->thread ? label_printf("rank %d, thread %d", thread->node, thread->thread)
                          : label_printf("rank %d", thread->node);
}

uint32_t profile_find_metric(const struct profile *profile, const char *name) {
    for (uint32_t i = 0; i < profile->metrics.count; i++)
        if (!strcasecmp(profile->metrics.at[i], name)) return i;
    return NO_ID;
}

uint32_t profile_time_metric(const struct profile *profile) {
    uint32_t metric = NO_ID;
    for (size_t i = 0; metric == NO_ID && i < COUNT_OF(WALL_CLOCKS); i++)
        metric = profile_find_metric(profile, WALL_CLOCKS[i]);
    return metric;
}

bool metric_is_time(const char *name) {
    for (size_t i = 0; i < COUNT_OF(WALL_CLOCKS); i++)
        if (!strcasecmp(name, WALL_CLOCKS[i])) return true;
    return !strcasecmp(name, "CPU_TIME");
}

bool timer_is_mpi(const char *name) {
    return text_starts(name, "MPI_") || !strcmp(name, "MPI Collective Sync");
}
