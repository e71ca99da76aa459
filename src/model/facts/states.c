#include "model/facts/states.h"

#include "model/storage.h"

static const struct table *states_of(const struct trace *trace, uint32_t lane) {
    return table_of(&facts_of(trace)->by_lane[LANE_STATES], lane);
}

size_t state_count(const struct trace *trace, uint32_t lane) {
    return states_of(trace, lane)->count;
}

bool state_at(const struct trace *trace, uint32_t lane, size_t index, struct thread_state *state) {
    int64_t record[MAX_FIELDS] = {0};
    if (!table_get(states_of(trace, lane), index, record)) return false;
    int64_t end_ns = record[STATE_END], length_ns = record[STATE_LENGTH];
    if (!stored_time_is_sound(end_ns) || (uint64_t)length_ns > 2 * MAX_TIME_NS ||
        (uint64_t)record[STATE_TYPE] >= STATE_TYPES || (uint64_t)record[STATE_CPU] > (uint64_t)length_ns)
        return table_reject(states_of(trace, lane), index);
    *state =
        (struct thread_state){span_shift((struct span){end_ns - length_ns, end_ns}, lane_shift_ns(trace, lane)),
                              (enum state_type)record[STATE_TYPE], (uint32_t)record[STATE_CORE] - 1,
                              record[STATE_TYPE] == STATE_RUNNING ? length_ns : record[STATE_CPU]};
    return true;
}

size_t state_seek(const struct trace *trace, uint32_t lane, int64_t time_ns) {
    return table_seek(states_of(trace, lane), time_ns - lane_shift_ns(trace, lane) + 1);
}
