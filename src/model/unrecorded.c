#include "model/unrecorded.h"

#include "model/storage.h"

bool unrecorded_after(const struct trace *trace, uint32_t group, int64_t time_ns, struct span *stretch) {
    const struct events *events = &trace->storage->events;
    if (group >= events->unrecorded.count) return false;
    const keyed_vec *stored = &events->unrecorded.at[group];
    int64_t shift_ns = group_shift_ns(trace, group);
    size_t index = search_keyed(stored->at, stored->count, max64(time_ns, 0) - shift_ns + 1);
    if (index == stored->count) return false;
    *stretch =
        span_clip(span_shift((struct span){(int64_t)stored->at[index].value, stored->at[index].key}, shift_ns),
                  trace_span(trace));
    return stretch->end_ns > time_ns && span_ns(*stretch);
}

int64_t unrecorded_ns(const struct trace *trace, uint32_t group, struct span window) {
    const struct events *events = &trace->storage->events;
    if (group >= events->unrecorded.count) return 0;
    const keyed_vec *stored = &events->unrecorded.at[group];
    window = span_shift(span_clip(window, trace_span(trace)), -group_shift_ns(trace, group));
    int64_t sum_ns = 0;
    for (size_t i = search_keyed(stored->at, stored->count, window.start_ns + 1);
         i < stored->count && (int64_t)stored->at[i].value < window.end_ns; i++)
        sum_ns += span_ns(span_clip((struct span){(int64_t)stored->at[i].value, stored->at[i].key}, window));
    return sum_ns;
}
