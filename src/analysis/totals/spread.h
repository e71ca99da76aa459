/* spread.h - statistics over ranks or threads. */
#ifndef LANEVIEW_ANALYSIS_TOTALS_SPREAD_H
#define LANEVIEW_ANALYSIS_TOTALS_SPREAD_H

#include "base/core.h"

/* The deviation is that of a sample. */
struct spread {
    int64_t count;
    double sum, min, max, mean, squares;
};

void spread_add(struct spread *spread, double value);
double spread_deviation(const struct spread *spread);

#endif
