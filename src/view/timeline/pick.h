/* pick.h - what is under the pointer. */
#ifndef LANEVIEW_VIEW_TIMELINE_PICK_H
#define LANEVIEW_VIEW_TIMELINE_PICK_H

#include "view/timeline/timeline.h"

struct selection timeline_pick(const struct timeline *timeline, int x, int y);

#endif
