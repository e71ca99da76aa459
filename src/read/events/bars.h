/* bars.h - turns a thread's samples and waits into nested intervals.
 *
 * A wait has exact ends. Between two samples, the stack changes halfway. Next to a wait, a sample covers half
 * its period or up to the wait, whichever is less. What it loses in that way goes to the next stretch after the
 * same wait that no sample covers. So each function's time stays that of its samples, even if it runs only for
 * a moment before or after a wait. */
#ifndef LANEVIEW_READ_EVENTS_BARS_H
#define LANEVIEW_READ_EVENTS_BARS_H

#include "read/events/state.h"

void bars_add_sample(struct event_timeline *timeline, struct event_thread *thread, struct sample sample);
/* Finishes the work before that time, at which the thread is in that frame, if it is known. */
void bars_finish_work(struct event_timeline *timeline, struct event_thread *thread, int64_t time_ns,
                      uint32_t frame);
/* These two show a frame from where the bars so far end. `object` is 1 + a name, or 0. */
void bars_show(struct event_timeline *timeline, struct event_thread *thread, uint32_t frame, int64_t until_ns);
void bars_show_wait(struct event_timeline *timeline, struct event_thread *thread, uint32_t frame,
                    int64_t until_ns, uint32_t object);

#endif
