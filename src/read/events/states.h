/* states.h - whether a thread ran, waited for a core or was blocked. The kernel's switches say so exactly.
 * Without them, a thread's clock says how long it was off its core since its last event, and its counts of
 * switches say why. */
#ifndef LANEVIEW_READ_EVENTS_STATES_H
#define LANEVIEW_READ_EVENTS_STATES_H

#include "read/events/state.h"

/* For any event with a switch or a clock. It notes the thread's sleeps, and whether its call has had one.
 * `woken_ns` is when its wait was ended, or INT64_MIN. */
void states_take(struct event_timeline *timeline, struct event_thread *thread, const struct thread_event *event,
                 int64_t woken_ns);
void states_end(struct event_timeline *timeline, struct event_thread *thread, int64_t time_ns);

#endif
