/* histogram.h - the durations of the highlighted kind, and its longest intervals. */
#ifndef LANEVIEW_VIEW_PANELS_HISTOGRAM_H
#define LANEVIEW_VIEW_PANELS_HISTOGRAM_H

#include "view/common/canvas.h"
#include "view/document/document.h"

/* The bars and their axis. The bar that holds `marked_ns` stands out, unless that is negative. */
void histogram_draw_bins(const struct document *document, const struct canvas *canvas, struct box box,
                         const struct answer *answer, int64_t marked_ns);

void histogram_draw(const struct document *document, const struct canvas *canvas, struct box box);

#endif
