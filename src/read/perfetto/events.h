/* events.h - track events, in their present form and in the one that mirrors Chrome's JSON. */
#ifndef LANEVIEW_READ_PERFETTO_EVENTS_H
#define LANEVIEW_READ_PERFETTO_EVENTS_H

#include "read/perfetto/state.h"

/* The time counts if the packet is `timed`; old events have one of their own. */
void perfetto_take_event(struct perfetto *perfetto, struct sequence *sequence, const struct packet *packet,
                         bool timed, int64_t time_ns);

#endif
