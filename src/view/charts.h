/* charts.h - pictures that are not timelines. */
#ifndef LANEVIEW_VIEW_CHARTS_H
#define LANEVIEW_VIEW_CHARTS_H

#include "analysis/balance.h"
#include "analysis/messages.h"
#include "view/colours.h"
#include "view/draw.h"

/* Load balance, communication efficiency and their product for each iteration. */
void chart_iterations(struct draw_list *list, const struct theme *theme, struct box box,
                      const struct balance *balance);

/* Whole pictures, for a list that has been begun: each participant's useful time above that chart; and the
 * bytes that each rank sends to each. */
void chart_balance(struct draw_list *list, const struct theme *theme, const char *title,
                   const struct balance *balance);
void chart_matrix(struct draw_list *list, const struct theme *theme, const struct trace *trace,
                  const struct messages *messages);

#endif
