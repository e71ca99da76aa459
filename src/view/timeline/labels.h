/* labels.h - the names to the left of the chart, and its scroll bar. */
#ifndef LANEVIEW_VIEW_TIMELINE_LABELS_H
#define LANEVIEW_VIEW_TIMELINE_LABELS_H

#include "view/timeline/timeline.h"

void labels_draw(const struct timeline *timeline, const struct canvas *canvas);

#endif
