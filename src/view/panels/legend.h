/* legend.h - what the colours mean: under a figure, or in the status bar where they are not those of the side
 * panel's kinds. */
#ifndef LANEVIEW_VIEW_PANELS_LEGEND_H
#define LANEVIEW_VIEW_PANELS_LEGEND_H

#include "view/timeline/timeline.h"

enum { LEGEND_ROW_PX = 20 };

/* The height that a figure's legend needs at that width. */
int legend_height(const struct timeline *timeline, const struct draw_list *list, int width);
void legend_draw(const struct timeline *timeline, const struct canvas *canvas, struct box area);

/* Takes its room from the right of the bar. */
void legend_draw_in_bar(enum colouring colouring, const struct canvas *canvas, struct box *bar);

#endif
