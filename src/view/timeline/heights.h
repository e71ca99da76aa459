/* heights.h - how a chart shares out its height. */
#ifndef LANEVIEW_VIEW_TIMELINE_HEIGHTS_H
#define LANEVIEW_VIEW_TIMELINE_HEIGHTS_H

#include "view/common/canvas.h"
#include "view/timeline/timeline.h"

/* Arranges the lanes, and sets the layout's heights. False when out of memory. */
bool heights_choose(struct timeline *timeline, const struct draw_list *list, enum purpose purpose);

/* How a lane is shown, unless it is part of a band. `in_aside` is for one whose aside has been opened. */
struct lane_place_px lane_shape(const struct timeline *timeline, uint32_t lane, bool in_aside);

/* Whether the group's counters are one band, until that is opened. */
static inline bool counters_set_aside(const struct timeline *timeline, uint32_t group) {
    return timeline->layout.heights.counters_aside &&
           timeline->layout.parts.at[group].asides[ASIDE_COUNTERS] > 2;
}

#endif
