/* scheduling.h - draws what a recorder saw of each thread: a line along the top of its lane for whether it had
 * a core, and a notch in its bars at each sample. */
#ifndef LANEVIEW_VIEW_TIMELINE_SCHEDULING_H
#define LANEVIEW_VIEW_TIMELINE_SCHEDULING_H

#include "view/timeline/timeline.h"

void scheduling_draw(const struct timeline *timeline, const struct canvas *canvas);

#endif
