/* pane_draw.h - draws the details pane as it was laid out. */
#ifndef LANEVIEW_VIEW_PANELS_PANE_DRAW_H
#define LANEVIEW_VIEW_PANELS_PANE_DRAW_H

#include "view/panels/pane.h"

void pane_draw(const struct pane *pane, const struct canvas *canvas);

#endif
