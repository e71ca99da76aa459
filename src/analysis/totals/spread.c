#include "analysis/totals/spread.h"

#include <math.h>

void spread_add(struct spread *spread, double value) {
    double step = value - spread->mean;
    spread->min = spread->count ? fmin(spread->min, value) : value;
    spread->max = spread->count ? fmax(spread->max, value) : value;
    spread->sum += value;
    spread->mean += step / (double)++spread->count;
    spread->squares += step * (value - spread->mean);
}

double spread_deviation(const struct spread *spread) {
    return spread->count > 1 ? sqrt(spread->squares / (double)(spread->count - 1)) : 0;
}
