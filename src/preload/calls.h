/* calls.h - records a call that may wait.
 *
 * A thread records some 5,000 calls a second as it enters them, so that a hang shows. Past that it records only
 * those that turn out to take 100 microseconds, and counts the others. A call inside another is not recorded.
 */
#ifndef LANEVIEW_PRELOAD_CALLS_H
#define LANEVIEW_PRELOAD_CALLS_H

#include "preload/marks.h"
#include "preload/process.h"

/* Call call_end only if this is true. The object may be 0. */
bool call_begin(const char *name, enum call_sort sort, uint64_t object);
/* For a wait inside a runtime, which outlasts the function that begins it. */
bool call_begin_detached(const char *name, enum call_sort sort, uint64_t object);

struct call_outcome {
    bool failed;
    bool by_first;   /* the first mark after its start has ended it, and not the last */
    uint64_t object; /* if it has only now become known */
    int64_t child;
    bool for_task; /* the thread goes on with a task, and will wait again */
};

/* Returns when it ended. */
int64_t call_end(struct call_outcome outcome);

/* Notes that the thread takes a chunk of a dynamic loop, if its budget allows; and always that none was left.
 */
void call_note_take(bool got_one);

/* Marks the thread as one that may end a wait for the object, if there is such a wait. */
static inline void call_wake(const volatile void *address, bool process_shared) {
    if (thread_is_recorded() && PEEK(sync_object_of(object_at(address, process_shared))->waiters))
        mark_waker(object_at(address, process_shared), now_ns());
}

/* The body of a wrapper that only waits, and whose `result` tells whether it has failed. */
#define WAIT(type, sort, object, real_call, has_failed)                                                        \
    bool recorded = thread_is_recorded() && call_begin(__func__, sort, object);                                \
    type result = real_call;                                                                                   \
    if (recorded) call_end((struct call_outcome){has_failed});                                                 \
    return result

/* A lock that somebody has waited for is timed for a while. Call these after taking it, with the time if that
 * is known, and before releasing it. */
void lock_note_taken(uint64_t object, int64_t time_ns);
void lock_note_release(uint64_t object);

static inline bool lock_is_watched(uint64_t object) {
    return PEEK(sync_object_of(object)->watched) | PEEK(sync_object_of(object)->waiters);
}

#endif
