/* counters.h - values that change over time. A trace has these once its load has ended. */
#ifndef LANEVIEW_MODEL_COUNTERS_H
#define LANEVIEW_MODEL_COUNTERS_H

#include "model/trace.h"

struct sample {
    int64_t time_ns;
    double value;
};

struct counter {
    const char *name;
    uint32_t group;
    bool bytes;
    double low, high;
    size_t sample_count;
};

uint32_t counter_count(const struct trace *trace);
const struct counter *counter_at(const struct trace *trace, uint32_t id);

/* Samples are in order of time. */
struct sample counter_sample(const struct trace *trace, uint32_t id, size_t index);
/* The index of the first sample at or after time_ns. */
size_t counter_seek(const struct trace *trace, uint32_t id, int64_t time_ns);
/* The greatest value of the samples from first up to, not including, end. */
double counter_peak(const struct trace *trace, uint32_t id, size_t first, size_t end);

#endif
