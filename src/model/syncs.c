#include "model/syncs.h"

#include "model/storage.h"

size_t sync_count(const struct trace *trace) {
    return trace->storage->events.syncs.count;
}

struct sync sync_at(const struct trace *trace, size_t index) {
    struct sync sync = trace->storage->events.syncs.at[index];
    sync.time_ns += lane_shift_ns(trace, sync.lane);
    return sync;
}
