/* threads.h - loops over all cores, and jobs that run in the background and can be cancelled. */
#ifndef LANEVIEW_BASE_THREADS_H
#define LANEVIEW_BASE_THREADS_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/core.h"

enum { MAX_WORKERS = 1024 };

/* The cores that this process may use, at most MAX_WORKERS. */
unsigned core_count(void);
/* Lowers that, for a process that shares its cores with others. Call it before any thread is started. */
void cores_limit(unsigned most);

/* Calls body for each index below count, on up to `workers` threads, the caller's among them. `worker`
 * tells those threads apart. Where no thread can be started the caller does it all. If one call
 * is abandoned (see recovery.h), so is the loop, once all threads have stopped. */
void parallel_for(size_t count, unsigned workers, void (*body)(void *context, size_t index, unsigned worker),
                  void *context);

/* Long loops poll a flag like this one, which may be NULL. */
static inline bool cancelled(const atomic_bool *cancel) {
    return cancel && atomic_load_explicit(cancel, memory_order_relaxed);
}

/* A callback by which other threads wake the window. */
struct waker {
    void (*wake)(void *context);
    void *context;
};

/* A zeroed job is idle. Only the thread that starts it may call these functions. */
struct job {
    atomic_bool cancel, done;
    bool started;
    bool abandoned; /* see recovery.h; valid once it is done */
    pthread_t thread;
    void (*run)(void *context);
    void *context;
    struct waker waker; /* called once it is done, if set */
    int niceness;
};

/* Runs at a lower priority than the caller, so that it does not hold up a frame. */
bool job_start(struct job *job, void (*run)(void *context), void *context, struct waker waker);
/* The same at its starter's own priority, for a chore that must not fall behind busy cores. */
bool job_start_prompt(struct job *job, void (*run)(void *context), void *context);
/* True once for each job, when it has ended; waits up to wait_ms for that. The job is then idle. */
bool job_collect(struct job *job, int wait_ms);
/* Cancels it and waits for it. */
void job_stop(struct job *job);

int64_t monotonic_ns(void);

#endif
