/* tracks.h - the overview of the whole run, the busy threads, and counters. */
#ifndef LANEVIEW_VIEW_TIMELINE_TRACKS_H
#define LANEVIEW_VIEW_TIMELINE_TRACKS_H

#include "view/timeline/timeline.h"

void tracks_draw(const struct timeline *timeline, const struct canvas *canvas);
void tracks_draw_counter(const struct timeline *timeline, const struct theme *theme, const struct strip *strip,
                         uint32_t *texels);

#endif
