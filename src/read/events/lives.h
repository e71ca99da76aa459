/* lives.h - the beginnings, names and ends of a recording's processes and threads. The kernel and the library
 * may both tell of one. A thread has no lane until it has an event with a time, since perf lists all that
 * existed when it began. */
#ifndef LANEVIEW_READ_EVENTS_LIVES_H
#define LANEVIEW_READ_EVENTS_LIVES_H

#include "read/events/state.h"

/* The event's thread, new if need be; NULL if it has ended, or memory has run out. */
struct event_thread *lives_find(struct event_timeline *timeline, const struct thread_event *event);
/* Gives it a lane, unless it has one. False when out of memory. */
bool lives_begin(struct event_timeline *timeline, struct event_thread *thread,
                 const struct thread_event *event);
/* Of an ON_PROCESS or ON_NAME. */
void lives_name(struct event_timeline *timeline, struct event_thread *thread, const struct thread_event *event,
                const char *text);

void lives_end_thread(struct event_timeline *timeline, struct event_thread *thread, int64_t time_ns);
/* Ends the threads that a process has left, but for `survivor`. Returns the last to end, or NULL. */
const struct event_thread *lives_end_threads(struct event_timeline *timeline, uint32_t process, int64_t time_ns,
                                             const struct event_thread *survivor);

/* At the end of all parts: names the groups and lanes. */
void lives_label(struct event_timeline *timeline);

#endif
