/* layout.h - divides a timeline into its areas, and its chart into strips. The list is for measuring text. */
#ifndef LANEVIEW_VIEW_TIMELINE_LAYOUT_H
#define LANEVIEW_VIEW_TIMELINE_LAYOUT_H

#include "view/timeline/timeline.h"

void layout_divide(struct timeline *timeline, struct box area, const struct draw_list *list,
                   enum purpose purpose);
/* Also settles the scroll. For a document that has a trace. */
void layout_stack(struct timeline *timeline, const struct draw_list *list);

const struct strip *layout_strip_at(const struct layout *layout, int y);
/* Where the lane's row is drawn; NULL if it is out of view. */
const struct strip *layout_strip_of(const struct layout *layout, uint32_t lane, uint32_t row);

#endif
