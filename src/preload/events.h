/* events.h - a thread's way into the shared memory. All of it may be used in a signal handler. */
#ifndef LANEVIEW_PRELOAD_EVENTS_H
#define LANEVIEW_PRELOAD_EVENTS_H

#include <time.h>

#include "base/shared_events.h"
#include "preload/wrap.h"

struct event_writer {
    uint32_t pid, tid;  /* as of when the thread was begun */
    uint32_t chunk;     /* 1 + the one that it has, or 0 */
    volatile bool busy; /* with an event, which a signal handler must not disturb */
    uintptr_t stack_low, stack_top;
    int64_t last_ns;
    int64_t clock_ns, cpu_ns; /* when its CPU time was last read, and what it was */
    long sleeps, preemptions;
};

extern struct shared_events *shared; /* NULL if this process is not recorded */
extern THREAD_LOCAL struct event_writer writer;

static inline int64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* Sets the event's time and clock. It costs a system call, and two if the thread has been off its core. */
void event_read_clock(struct thread_event *event);

/* These set its pid and tid, and its time if that is 0. The text may be NULL. */
void event_write(struct thread_event *event, const char *text);
/* With the stack as the registers have it; or as it is here, if their `sp` is 0. Returns the bytes copied. */
size_t event_write_stack(struct thread_event *event, struct stack_copy *registers);

void event_release_chunk(void);

#endif
