/* waits.h - a thread's recorded calls, its samples inside and outside them, and who ended each wait. */
#ifndef LANEVIEW_READ_EVENTS_WAITS_H
#define LANEVIEW_READ_EVENTS_WAITS_H

#include "read/events/state.h"

/* The event's times are the trace's by now; an `other_ns` that it lacks is INT64_MIN. */
void waits_take_sample(struct event_timeline *timeline, struct event_thread *thread,
                       const struct thread_event *event);
void waits_enter(struct event_timeline *timeline, struct event_thread *thread,
                 const struct thread_event *event);
void waits_name_object(struct event_timeline *timeline, const struct thread_event *event, const char *text);
void waits_leave(struct event_timeline *timeline, struct event_thread *thread,
                 const struct thread_event *event);
void waits_release(struct event_timeline *timeline, struct event_thread *thread,
                   const struct thread_event *event);

/* Finishes its call, its bars and its states. */
void waits_end_thread(struct event_timeline *timeline, struct event_thread *thread, int64_t time_ns);

#endif
