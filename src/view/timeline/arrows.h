/* arrows.h - messages, from send to receive. Those with no end in view are left out. Where there are many, an
 * even sample of them is drawn. */
#ifndef LANEVIEW_VIEW_TIMELINE_ARROWS_H
#define LANEVIEW_VIEW_TIMELINE_ARROWS_H

#include "view/timeline/timeline.h"

/* Once the strips are stacked. False when out of memory. */
bool arrows_lay_out(struct timeline *timeline);
void arrows_draw(const struct timeline *timeline, const struct canvas *canvas);

#endif
