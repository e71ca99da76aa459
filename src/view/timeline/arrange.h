/* arrange.h - the order of the lanes in a chart, and which of them are set aside. */
#ifndef LANEVIEW_VIEW_TIMELINE_ARRANGE_H
#define LANEVIEW_VIEW_TIMELINE_ARRANGE_H

#include "view/timeline/timeline.h"

/* Sets the layout's order and parts. Where the chart is crowded, even threads that count are set aside if they
 * are nearly empty. False when out of memory. */
bool arrange_lanes(struct timeline *timeline, bool crowded);

/* It covers under a hundredth of the run, and under a fiftieth of what the busiest of its group does. */
bool lane_nearly_empty(const struct timeline *timeline, uint32_t lane);

/* How many of the group's lanes stand alone. They come first. */
static inline size_t lanes_alone(const struct timeline *timeline, uint32_t group) {
    const size_t *asides = timeline->layout.parts.at[group].asides;
    return timeline_trace(timeline)->groups.at[group].count - asides[ASIDE_NAMED] - asides[ASIDE_EMPTY];
}

/* Opens whatever the lane is in. */
void arrange_reveal(struct timeline *timeline, uint32_t lane);

#endif
