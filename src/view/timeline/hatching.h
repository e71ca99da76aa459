/* hatching.h - marks the time that the recorder could not see. */
#ifndef LANEVIEW_VIEW_TIMELINE_HATCHING_H
#define LANEVIEW_VIEW_TIMELINE_HATCHING_H

#include "view/timeline/timeline.h"

void hatching_draw(const struct timeline *timeline, const struct canvas *canvas);

#endif
