/* bars.h - the strips of the chart as texels. A column shows the share that intervals cover as its height,
 * or, in a strip too low for that, as the strength of its colour. */
#ifndef LANEVIEW_VIEW_TIMELINE_BARS_H
#define LANEVIEW_VIEW_TIMELINE_BARS_H

#include "model/intervals/cells.h"
#include "view/timeline/route.h"

void bars_draw(const struct timeline *timeline, const struct canvas *canvas, const struct route *route);

uint32_t length_colour(const struct theme *theme, enum length length);

#endif
