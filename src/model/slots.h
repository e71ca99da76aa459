/* slots.h - slots and teams, which follow from the lanes' slot numbers and the groups' owners. Hiding changes
 * neither: it only marks a slot as not shown. */
#ifndef LANEVIEW_MODEL_SLOTS_H
#define LANEVIEW_MODEL_SLOTS_H

#include "model/trace.h"

/* For the model, once the lanes' lives are known. False when out of memory. */
bool slots_settle(struct trace *trace);

/* The slot's lanes that may have intervals in the window, and how many they are. O(log n). */
const uint32_t *slot_lanes_in(const struct trace *trace, uint32_t id, struct span window, size_t *count);

static inline uint32_t slot_first_lane(const struct trace *trace, uint32_t slot) {
    return trace->slot_lanes.at[trace->slots.at[slot].first];
}

static inline bool slot_is_device(const struct trace *trace, uint32_t slot) {
    return trace->lanes.at[slot_first_lane(trace, slot)].stream;
}

static inline bool trace_has_devices(const struct trace *trace) {
    return trace->slots.count && slot_is_device(trace, (uint32_t)trace->slots.count - 1);
}

/* Whether several owners have shown slots, so that the run is one of ranks. */
bool trace_has_ranks(const struct trace *trace);

#endif
