/* overlays.h - what is drawn over the bars: the selection, a range, a finding, and the tooltip. */
#ifndef LANEVIEW_VIEW_TIMELINE_OVERLAYS_H
#define LANEVIEW_VIEW_TIMELINE_OVERLAYS_H

#include "view/timeline/timeline.h"

/* `zoom_box` is one that is being dragged, or NULL. */
void overlays_draw(const struct timeline *timeline, const struct canvas *canvas, const struct box *zoom_box);
/* It stays above bottom_y. */
void tooltip_draw(const struct timeline *timeline, const struct canvas *canvas,
                  const struct selection *selection, int bottom_y);

#endif
