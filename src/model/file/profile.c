/* profile.c - a profile in a file's directory. */
#include <math.h>

#include "model/file/sections.h"

static void code_measure(struct codec *codec, double *real) {
    code_real(codec, real);
    codec->damaged |= !(*real >= 0 && *real < 1e200);
}

static void code_thread(struct codec *codec, const struct profile *profile, struct profile_thread *thread) {
    CODE(codec, thread->node, INT32_MIN, INT32_MAX);
    CODE(codec, thread->context, INT32_MIN, INT32_MAX);
    CODE(codec, thread->thread, INT32_MIN, INT32_MAX);
    code_each (entry, codec, &thread->entries, SIZE_MAX) {
        CODE_ID(codec, entry->timer, profile->timers.count);
        code_measure(codec, &entry->calls);
    }
    code_each (amounts, codec, &thread->amounts, SIZE_MAX) {
        code_measure(codec, &amounts->exclusive);
        code_measure(codec, &amounts->inclusive);
    }
    codec->damaged |= thread->amounts.count != thread->entries.count * profile->metrics.count;
}

void code_profile(struct codec *codec, struct profile *profile) {
    code_each (metric, codec, &profile->metrics, SIZE_MAX) {
        code_text(codec, &metric->name);
        CODE(codec, metric->type, METRIC_COUNT, METRIC_TIME);
        CODE_FLAG(codec, metric->wall_clock);
    }
    code_each (timer, codec, &profile->timers, NO_ID) {
        code_text(codec, &timer->name);
        bool *flags[] = {&timer->path, &timer->duplicate, &timer->communication, &timer->start_up,
                         &timer->iteration};
        for (size_t i = 0; i < COUNT_OF(flags); i++)
            CODE_FLAG(codec, *flags[i]);
    }
    code_each (thread, codec, &profile->threads, SIZE_MAX)
        code_thread(codec, profile, thread);
    CODE_AMOUNT(codec, profile->user_events);
    CODE_ID(codec, profile->metric, profile->metrics.count);
    code_text(codec, &profile->no_iterations_hint);
    code_text(codec, &profile->short_paths_hint);
}
