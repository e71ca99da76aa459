#include "model/profile.h"

#include <math.h>

#include "base/bounds.h"

struct profile *profile_create(void) {
    struct profile *profile = calloc(1, sizeof *profile);
    if (profile) atomic_init(&profile->references, 1);
    return profile;
}

struct profile *profile_retain(const struct profile *profile) {
    struct profile *shared = (struct profile *)profile; /* the count is not part of its value */
    if (shared) shared->references++;
    return shared;
}

void profile_release(struct profile *profile) {
    if (!profile || atomic_fetch_sub(&profile->references, 1) != 1) return;
    vec_each (thread, &profile->threads) {
        vec_free(&thread->entries);
        vec_free(&thread->amounts);
    }
    vec_free(&profile->metrics);
    vec_free(&profile->timers);
    vec_free(&profile->threads);
    about_free(&profile->about);
    free(profile);
}

int64_t profile_own_amount(const struct profile *profile, const struct profile_thread *thread,
                           const struct entry *entry) {
    double amount = profile_amounts(profile, thread, entry, profile->metric).exclusive;
    return (int64_t)fmin(round(amount * (profile_is_timed(profile) ? PROFILE_NS_PER_UNIT : 1)),
                         (double)MAX_TIME_NS);
}

struct label profile_thread_name(const struct profile_thread *thread) {
    if (thread->context)
        return label_printf("rank %d, thread %d.%d", thread->node, thread->context, thread->thread);
    return thread->thread ? label_printf("rank %d, thread %d", thread->node, thread->thread)
                          : label_printf("rank %d", thread->node);
}

const char *timer_last_element(const char *name) {
    for (const char *arrow; (arrow = strstr(name, CALL_PATH_ARROW));)
        name = arrow + strlen(CALL_PATH_ARROW);
    return name;
}
