#include "model/marks.h"

#include "model/storage.h"

size_t mark_count(const struct trace *trace, uint32_t lane) {
    const struct events *events = &trace->storage->events;
    return lane < events->marks.count ? events->marks.at[lane].count : 0;
}

struct mark mark_at(const struct trace *trace, uint32_t lane, size_t index) {
    struct keyed stored = trace->storage->events.marks.at[lane].at[index];
    return (struct mark){stored.key + lane_shift_ns(trace, lane), lane, (uint32_t)stored.value};
}

size_t mark_seek(const struct trace *trace, uint32_t lane, int64_t time_ns) {
    size_t count = mark_count(trace, lane);
    return count ? search_keyed(trace->storage->events.marks.at[lane].at, count,
                                time_ns - lane_shift_ns(trace, lane))
                 : 0;
}
