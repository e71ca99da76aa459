/* teams.h - seats and teams, which follow from the lanes' slots and the groups' parties. Hiding changes
 * neither: it only marks a seat as not shown. */
#ifndef LANEVIEW_MODEL_TEAMS_H
#define LANEVIEW_MODEL_TEAMS_H

#include "model/trace.h"

/* For the model, once the lanes' lives are known. False when out of memory. */
bool teams_settle(struct trace *trace);

/* The seat's lanes that may have intervals in the window, and how many they are. O(log n). */
const uint32_t *seat_lanes_in(const struct trace *trace, uint32_t id, struct span window, size_t *count);

static inline uint32_t seat_first_lane(const struct trace *trace, uint32_t seat) {
    return trace->seat_lanes.at[trace->seats.at[seat].first];
}

static inline bool seat_is_device(const struct trace *trace, uint32_t seat) {
    return trace->lanes.at[seat_first_lane(trace, seat)].stream;
}

static inline bool trace_has_devices(const struct trace *trace) {
    return trace->seats.count && seat_is_device(trace, (uint32_t)trace->seats.count - 1);
}

/* Whether several parties have shown seats, so that the run is one of ranks. */
bool trace_has_ranks(const struct trace *trace);

#endif
