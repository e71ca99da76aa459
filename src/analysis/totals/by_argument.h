/* by_argument.h - the intervals' totals for each value of an argument. */
#ifndef LANEVIEW_ANALYSIS_TOTALS_BY_ARGUMENT_H
#define LANEVIEW_ANALYSIS_TOTALS_BY_ARGUMENT_H

#include "model/trace.h"

struct value_total {
    const char *value;
    int64_t count, total_ns;
    uint32_t kind; /* of the first that has it */
    bool mixed;    /* others are of other kinds */
};

struct value_totals {
    VEC(struct value_total) list; /* the largest first */
    struct dict values;
};

/* Totals are inclusive, and clipped to the range. False when out of memory; free them either way. */
bool value_totals_compute(struct value_totals *totals, const struct trace *trace, struct span range,
                          const char *key);
void value_totals_free(struct value_totals *totals);

#endif
