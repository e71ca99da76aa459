#include "analysis/simulation/cores.h"

#include <math.h>

/* Threads that poll while there is shared work would be doing that. */
static double rate_of(const struct cores *cores, bool shared) {
    struct thread_set set = cores->set;
    int64_t sharing = (int64_t)cores->goals[1].count, working = (int64_t)cores->goals[0].count + sharing,
            running = working + (sharing ? 0 : cores->spinning),
            helpers = (set.cores ? min64(set.cores, set.threads) : set.threads) - working;
    double rate = set.cores && running > set.cores ? (double)set.cores / (double)running : 1;
    return shared && sharing && helpers > 0 ? rate + (double)helpers / (double)sharing : rate;
}

static void advance(struct cores *cores, int64_t now_ns) {
    for (int shared = 0; shared < 2 && now_ns > cores->now_ns; shared++)
        cores->progress_ns[shared] =
            cores->goals[shared].count
                ? cores->progress_ns[shared] + rate_of(cores, shared) * (double)(now_ns - cores->now_ns)
                : 0;
    cores->now_ns = max64(cores->now_ns, now_ns);
}

static int64_t due_ns(const struct cores *cores, bool shared) {
    if (!cores->goals[shared].count) return INT64_MAX;
    double left_ns =
        ((double)cores->goals[shared].at->time_ns - cores->progress_ns[shared]) / rate_of(cores, shared);
    return min64(cores->now_ns + llround(fmin(fmax(left_ns, 0), 0x1p61)), INT64_C(1) << 61);
}

static void plan(struct cores *cores) {
    cores->due_ns = min64(due_ns(cores, false), due_ns(cores, true));
}

bool cores_add_work(struct cores *cores, int64_t now_ns, size_t thread, int64_t work_ns, bool shared) {
    advance(cores, now_ns);
    bool ok =
        heap_push(&cores->goals[shared],
                  (struct timed_index){llround(fmin(cores->progress_ns[shared], 0x1p61)) + work_ns, thread});
    plan(cores);
    return ok;
}

void cores_add_spinning(struct cores *cores, int64_t now_ns, int count) {
    advance(cores, now_ns);
    cores->spinning += count;
    plan(cores);
}

size_t cores_finish(struct cores *cores) {
    bool shared = due_ns(cores, true) < due_ns(cores, false);
    advance(cores, cores->due_ns);
    size_t thread = cores->goals[shared].at->index;
    heap_pop(&cores->goals[shared]);
    plan(cores);
    return thread;
}

void cores_free(struct cores *cores) {
    vec_free(&cores->goals[0]);
    vec_free(&cores->goals[1]);
}
