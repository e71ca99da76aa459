/* matrix.h - the bytes that each rank sends to each. */
#ifndef LANEVIEW_VIEW_FIGURES_MATRIX_H
#define LANEVIEW_VIEW_FIGURES_MATRIX_H

#include "analysis/messages.h"
#include "draw/colours.h"
#include "draw/list.h"

/* A whole picture, for a list that has been begun. */
void chart_matrix(struct draw_list *list, const struct theme *theme, const struct trace *trace,
                  const struct messages *messages);

#endif
