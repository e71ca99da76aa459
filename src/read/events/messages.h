/* messages.h - the messages and collectives of a recording's MPI ranks, which are matched when all parts have
 * been read. */
#ifndef LANEVIEW_READ_EVENTS_MESSAGES_H
#define LANEVIEW_READ_EVENTS_MESSAGES_H

#include "read/events/state.h"

/* From ON_SEND to ON_COMPLETE. */
void mpi_events_take(struct event_timeline *timeline, const struct event_thread *thread,
                     const struct thread_event *event);
/* It frees them. */
void mpi_events_match(struct event_timeline *timeline);

#endif
