/* labels.h - the names to the left of the chart, and its scroll bar. */
#ifndef LANEVIEW_VIEW_TIMELINE_LABELS_H
#define LANEVIEW_VIEW_TIMELINE_LABELS_H

#include "view/timeline/timeline.h"

/* The width that they need, once the lanes are arranged. */
int labels_width(const struct timeline *timeline, const struct draw_list *list);

/* The same for both of two runs. */
int labels_width_of_pair(const struct timeline *timeline, const struct draw_list *list);
void labels_draw(const struct timeline *timeline, const struct canvas *canvas);

#endif
