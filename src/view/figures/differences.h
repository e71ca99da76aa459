/* differences.h - a comparison as a picture. */
#ifndef LANEVIEW_VIEW_FIGURES_DIFFERENCES_H
#define LANEVIEW_VIEW_FIGURES_DIFFERENCES_H

#include "analysis/compare/scaling.h"
#include "draw/colours.h"
#include "draw/list.h"

/* These fill a list that has been begun. Each kind's change on the critical path, as a bar to the left or
 * right. */
void chart_changes(struct draw_list *list, const struct theme *theme, const struct comparison *comparison);
/* Speed-up and the efficiency factors against the number of threads. */
void chart_scaling(struct draw_list *list, const struct theme *theme, struct scaling scaling);

#endif
