/* heights.h - how high the rows of a chart are. */
#ifndef LANEVIEW_VIEW_TIMELINE_HEIGHTS_H
#define LANEVIEW_VIEW_TIMELINE_HEIGHTS_H

#include "view/timeline/timeline.h"

/* Whether the groups are few enough to have headers in a chart of that height. */
bool headers_fit(const struct timeline *timeline, const struct draw_list *list, int chart_px);

struct heights heights_choose(const struct timeline *timeline, const struct draw_list *list,
                              enum purpose purpose);

double row_height_px(const struct timeline *timeline, uint32_t lane, uint32_t row);

static inline size_t rows_shown(const struct timeline *timeline, uint32_t lane) {
    size_t rows = timeline_trace(timeline)->lanes.at[lane].row_count;
    return rows < 2 || timeline->heat || flag_at(&timeline->folded_lanes, lane) ? 1 : rows;
}

#endif
