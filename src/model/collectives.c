#include "model/collectives.h"

#include "model/storage.h"

uint32_t collective_count(const struct trace *trace) {
    return trace->storage->events.collective_count;
}

size_t participation_count(const struct trace *trace) {
    return trace->storage->events.participations.count;
}

struct participation participation_at(const struct trace *trace, size_t index) {
    struct participation participation = trace->storage->events.participations.at[index];
    participation.span = span_shift(participation.span, lane_shift_ns(trace, participation.lane));
    return participation;
}
