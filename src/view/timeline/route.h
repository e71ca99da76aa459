/* route.h - the critical path over the bars, with all else dimmed. It costs a search for each column. */
#ifndef LANEVIEW_VIEW_TIMELINE_ROUTE_H
#define LANEVIEW_VIEW_TIMELINE_ROUTE_H

#include "view/timeline/timeline.h"

void route_draw(const struct timeline *timeline, const struct canvas *canvas);

#endif
