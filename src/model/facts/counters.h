/* counters.h - values that change over time. A trace has these once its load has ended. */
#ifndef LANEVIEW_MODEL_FACTS_COUNTERS_H
#define LANEVIEW_MODEL_FACTS_COUNTERS_H

#include "model/trace.h"

struct counter_value {
    int64_t time_ns;
    double value;
};

struct counter {
    const char *name;
    uint32_t group;
    bool bytes;
    double low, high;
    size_t value_count;
};

uint32_t counter_count(const struct trace *trace);
const struct counter *counter_at(const struct trace *trace, uint32_t id);

/* Values are in order of time. False if it is lost to damage. */
bool counter_value_at(const struct trace *trace, uint32_t id, size_t index, struct counter_value *value);
/* The index of the first value at or after time_ns. */
size_t counter_seek(const struct trace *trace, uint32_t id, int64_t time_ns);
/* The greatest of the values from first up to, not including, end; -INFINITY if all are lost. */
double counter_peak(const struct trace *trace, uint32_t id, size_t first, size_t end);

#endif
