/* status.h - the bar at the bottom; in a figure, a footnote with just what is needed to read it rightly. */
#ifndef LANEVIEW_VIEW_PANELS_STATUS_H
#define LANEVIEW_VIEW_PANELS_STATUS_H

#include "view/panels/frame.h"

void status_draw(const struct frame *frame, const struct canvas *canvas);

#endif
