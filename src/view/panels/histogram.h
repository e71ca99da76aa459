/* histogram.h - the durations of the highlighted kind, and its longest intervals. */
#ifndef LANEVIEW_VIEW_PANELS_HISTOGRAM_H
#define LANEVIEW_VIEW_PANELS_HISTOGRAM_H

#include "view/common/canvas.h"
#include "view/document/document.h"

void histogram_draw(const struct document *document, const struct canvas *canvas, struct box box);

#endif
