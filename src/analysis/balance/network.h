/* network.h - the gain if communication took no time, by which `balance` tells transfer from waiting. */
#ifndef LANEVIEW_ANALYSIS_BALANCE_NETWORK_H
#define LANEVIEW_ANALYSIS_BALANCE_NETWORK_H

#include "analysis/totals/totals.h"

/* For the range of the totals, on a trace without a filter. False when out of memory. */
bool predict_ideal_network(const struct trace *trace, const struct totals *totals, int64_t *gain_ns);

#endif
