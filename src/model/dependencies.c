#include "model/dependencies.h"

#include "model/storage.h"

const char *const DEPENDENCY_NAMES[DEPENDENCY_TYPES] = {"launch",   "event",    "sync",
                                                        "backward", "handover", "return"};

size_t dependency_count(const struct trace *trace) {
    return trace->storage->events.dependencies.count;
}

struct dependency dependency_at(const struct trace *trace, size_t index) {
    struct dependency dependency = trace->storage->events.dependencies.at[index];
    dependency.from_ns += lane_shift_ns(trace, dependency.from);
    dependency.to_ns += lane_shift_ns(trace, dependency.to);
    return dependency;
}

size_t dependency_seek(const struct trace *trace, uint32_t lane, int64_t time_ns) {
    const struct dependency *all = trace->storage->events.dependencies.at;
    int64_t own_ns = time_ns - lane_shift_ns(trace, lane);
    return FIRST_WHERE(i, 0, dependency_count(trace),
                       all[i].to != lane ? all[i].to > lane : all[i].to_ns >= own_ns);
}

bool dependency_to(const struct trace *trace, uint32_t lane, int64_t time_ns, enum dependency_type type,
                   struct dependency *found) {
    for (size_t i = dependency_seek(trace, lane, time_ns); i < dependency_count(trace); i++) {
        *found = dependency_at(trace, i);
        if (found->to != lane || found->to_ns != time_ns) break;
        if (found->type == type) return true;
    }
    return false;
}

struct span stall_after(const struct trace *trace, uint32_t lane, int64_t time_ns) {
    const struct events *events = &trace->storage->events;
    if (lane >= events->stalls.count) return NO_TIME;
    const keyed_vec *stalls = &events->stalls.at[lane];
    int64_t shift_ns = lane_shift_ns(trace, lane);
    size_t next = search_keyed(stalls->at, stalls->count, time_ns - shift_ns + 1);
    return next == stalls->count
               ? NO_TIME
               : span_shift((struct span){(int64_t)stalls->at[next].value, stalls->at[next].key}, shift_ns);
}

size_t dependencies_from(const struct trace *trace, uint32_t lane, struct span span, struct dependency *found,
                         size_t room) {
    const struct dependency *all = trace->storage->events.dependencies.at;
    const id_vec *order = &trace->storage->events.sources;
    int64_t own_ns = span.start_ns - lane_shift_ns(trace, lane);
    size_t count = 0, next = FIRST_WHERE(i, 0, order->count,
                                         all[order->at[i]].from != lane ? all[order->at[i]].from > lane
                                                                        : all[order->at[i]].from_ns >= own_ns);
    for (; next < order->count && count < room; next++) {
        found[count] = dependency_at(trace, order->at[next]);
        if (found[count].from != lane || found[count].from_ns >= max64(span.end_ns, span.start_ns + 1)) break;
        count += found[count].type == DEPENDENCY_LAUNCH || found[count].type == DEPENDENCY_BACKWARD;
    }
    return count;
}
