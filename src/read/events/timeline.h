/* timeline.h - makes a trace of thread events, which come in order of time: those of `laneview record`, or of
 * perf.data. */
#ifndef LANEVIEW_READ_EVENTS_TIMELINE_H
#define LANEVIEW_READ_EVENTS_TIMELINE_H

#include "base/thread_event.h"
#include "builder/builder.h"

struct event_timeline;

/* NULL, with the builder stopped, when out of memory. */
struct event_timeline *event_timeline_begin(struct builder *builder);
/* An ON_HOST begins each part. The text is the event's `size`. Returns what is wrong with the event, or NULL.
 */
const char *event_timeline_add(struct event_timeline *timeline, const struct thread_event *given,
                               const char *text);
/* It frees the timeline. Returns the HOST_ flags that some part lacks. */
unsigned event_timeline_end(struct event_timeline *timeline);

#endif
