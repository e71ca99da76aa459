/* ruler.h - the time axis, its grid, and the marks at the start and the end of the run. */
#ifndef LANEVIEW_VIEW_TIMELINE_RULER_H
#define LANEVIEW_VIEW_TIMELINE_RULER_H

#include "view/timeline/timeline.h"

void ruler_draw(const struct timeline *timeline, const struct canvas *canvas);
/* Over all that is drawn in them. */
void ruler_draw_folds(const struct timeline *timeline, const struct canvas *canvas);
void ruler_draw_ends(const struct timeline *timeline, const struct canvas *canvas);

#endif
