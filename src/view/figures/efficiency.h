/* efficiency.h - efficiencies as pictures. */
#ifndef LANEVIEW_VIEW_FIGURES_EFFICIENCY_H
#define LANEVIEW_VIEW_FIGURES_EFFICIENCY_H

#include "analysis/balance/balance.h"

#include "draw/colours.h"
#include "draw/list.h"

/* Load balance, communication efficiency and their product for each iteration. */
void chart_iterations(struct draw_list *list, const struct theme *theme, struct box box,
                      const struct balance *balance);

/* A whole picture, for a list that has been begun: each participant's useful time above that chart. */
void chart_balance(struct draw_list *list, const struct theme *theme, const char *title,
                   const struct balance *balance);

#endif
