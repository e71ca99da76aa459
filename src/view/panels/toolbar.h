/* toolbar.h - the labelled controls above the chart. */
#ifndef LANEVIEW_VIEW_PANELS_TOOLBAR_H
#define LANEVIEW_VIEW_PANELS_TOOLBAR_H

#include "view/panels/frame.h"

void toolbar_draw(const struct frame *frame, const struct canvas *canvas);

#endif
