/* frames.h - a part's functions and stacks as the trace's kinds and stacks. */
#ifndef LANEVIEW_READ_EVENTS_FRAMES_H
#define LANEVIEW_READ_EVENTS_FRAMES_H

#include "read/events/state.h"

/* Takes an ON_FUNCTION, ON_FRAME or ON_STACK. Returns what is wrong with it, or NULL. */
const char *frames_define(struct event_timeline *timeline, const struct thread_event *event, const char *text);
/* The innermost frame of one of the part's stacks, which must be defined. */
uint32_t frame_of_stack(struct event_timeline *timeline, uint32_t stack);

/* A frame that is no function, such as "(blocked)", inside that one. It is a wait, unless it is a wrapper. */
uint32_t frame_named(struct event_timeline *timeline, uint32_t caller, const char *name, enum part part);
/* The innermost function that both stacks are in. */
uint32_t frame_in_common(const struct event_timeline *timeline, uint32_t first, uint32_t second);

#endif
