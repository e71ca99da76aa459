/* panel_draw.h - draws the side panel as it has been laid out. */
#ifndef LANEVIEW_VIEW_PANELS_PANEL_DRAW_H
#define LANEVIEW_VIEW_PANELS_PANEL_DRAW_H

#include "view/panels/panel.h"

/* `seen` is the time in view. */
void panel_draw(const struct panel *panel, const struct canvas *canvas, struct span seen);

#endif
