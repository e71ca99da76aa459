/* toolbar.h - the labelled controls above the chart. */
#ifndef LANEVIEW_VIEW_PANELS_TOOLBAR_H
#define LANEVIEW_VIEW_PANELS_TOOLBAR_H

#include "view/panels/frame.h"

/* Takes its room from that end of the bar. It is left out if there is none. */
void button_draw(const struct canvas *canvas, struct box *bar, enum align end, const char *label,
                 enum action action, bool lit);

void toolbar_draw(const struct frame *frame, const struct canvas *canvas);

#endif
