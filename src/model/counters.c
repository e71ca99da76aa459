#include "model/counters.h"

#include <math.h>

#include "model/storage.h"

uint32_t counter_count(const struct trace *trace) {
    return (uint32_t)trace->storage->events.counters.count;
}

const struct counter *counter_at(const struct trace *trace, uint32_t id) {
    return &trace->storage->events.counters.at[id].counter;
}

struct sample counter_sample(const struct trace *trace, uint32_t id, size_t index) {
    const struct stored_counter *stored = &trace->storage->events.counters.at[id];
    struct keyed sample = stored->samples.at[index];
    return (struct sample){sample.key + group_shift_ns(trace, stored->counter.group), sample_value(sample)};
}

size_t counter_seek(const struct trace *trace, uint32_t id, int64_t time_ns) {
    const struct stored_counter *stored = &trace->storage->events.counters.at[id];
    return search_keyed(stored->samples.at, stored->samples.count,
                        time_ns - group_shift_ns(trace, stored->counter.group));
}

double counter_peak(const struct trace *trace, uint32_t id, size_t first, size_t end) {
    const struct stored_counter *stored = &trace->storage->events.counters.at[id];
    double peak = -INFINITY;
    while (first < end) {
        bool whole = first % PEAK_STRIDE == 0 && first + PEAK_STRIDE <= end;
        double value = whole ? stored->peaks.at[first / PEAK_STRIDE] : sample_value(stored->samples.at[first]);
        peak = value > peak ? value : peak;
        first += whole ? PEAK_STRIDE : 1;
    }
    return peak;
}
