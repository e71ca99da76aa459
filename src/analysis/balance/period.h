/* period.h - finds what repeats in a run, to take as its iterations. */
#ifndef LANEVIEW_ANALYSIS_BALANCE_PERIOD_H
#define LANEVIEW_ANALYSIS_BALANCE_PERIOD_H

#include "analysis/totals/occurrences.h"
#include "analysis/totals/totals.h"

/* Whether threads meet in calls of this meaning, so that an iteration runs from one to the next. */
bool period_is_synchronisation(struct meaning meaning);

/* The barrier, collective or parallel region that repeats and takes most time; or else the step: the outermost
 * function that repeats, calls others, and fills most of a lane. NO_ID if there is neither. */
uint32_t period_find(const struct trace *trace, const struct totals *totals);

/* Turns each lane's meetings into the stretches from the end of one to the end of the next. False when out of
 * memory. */
bool period_span_synchronisations(struct occurrences *occurrences);

#endif
