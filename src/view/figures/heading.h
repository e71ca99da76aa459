/* heading.h - the bar that a figure begins with. */
#ifndef LANEVIEW_VIEW_FIGURES_HEADING_H
#define LANEVIEW_VIEW_FIGURES_HEADING_H

#include "draw/colours.h"
#include "draw/list.h"

/* Returns the rest of the picture. */
struct box draw_heading(struct draw_list *list, const struct theme *theme, const char *title,
                        const char *words);

#endif
