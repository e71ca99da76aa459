#include "model/facts/counters.h"

#include <math.h>

#include "model/storage.h"

uint32_t counter_count(const struct trace *trace) {
    return (uint32_t)facts_of(trace)->counters.count;
}

const struct counter *counter_at(const struct trace *trace, uint32_t id) {
    return &trace->storage->facts->counters.at[id].counter;
}

bool counter_value_at(const struct trace *trace, uint32_t id, size_t index, struct counter_value *value) {
    const struct stored_counter *stored = &trace->storage->facts->counters.at[id];
    int64_t record[MAX_FIELDS] = {0};
    if (!table_get(&stored->values, index, record)) return false;
    if (!stored_time_is_sound(record[COUNTER_TIME]) || !isfinite(real_of_field(record[COUNTER_REAL])))
        return table_reject(&stored->values, index);
    *value = (struct counter_value){record[COUNTER_TIME] + group_shift_ns(trace, stored->counter.group),
                                    real_of_field(record[COUNTER_REAL])};
    return true;
}

size_t counter_seek(const struct trace *trace, uint32_t id, int64_t time_ns) {
    const struct stored_counter *stored = &trace->storage->facts->counters.at[id];
    return table_seek(&stored->values, time_ns - group_shift_ns(trace, stored->counter.group));
}

static double real_at(const struct table *table, size_t field, size_t index) {
    const struct block *block = table_locate(table, &index);
    return block ? real_of_field(block_field(block, field, index)) : -INFINITY;
}

double counter_peak(const struct trace *trace, uint32_t id, size_t first, size_t end) {
    const struct stored_counter *stored = &trace->storage->facts->counters.at[id];
    double peak = -INFINITY;
    while (first < end) {
        bool takes_stride =
            first % PEAK_STRIDE == 0 && first + PEAK_STRIDE <= end && first / PEAK_STRIDE < stored->peaks.count;
        double value = takes_stride ? real_at(&stored->peaks, 0, first / PEAK_STRIDE)
                                    : real_at(&stored->values, COUNTER_REAL, first);
        peak = value > peak && value <= stored->counter.high ? value : peak;
        first += takes_stride ? PEAK_STRIDE : 1;
    }
    return peak;
}
