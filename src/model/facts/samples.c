#include "model/facts/samples.h"

#include "model/storage.h"

static const struct table *samples_of(const struct trace *trace, uint32_t lane) {
    return table_of(&facts_of(trace)->by_lane[LANE_SAMPLES], lane);
}

size_t sample_count(const struct trace *trace, uint32_t lane) {
    return samples_of(trace, lane)->count;
}

bool sample_at(const struct trace *trace, uint32_t lane, size_t index, struct sample *sample) {
    int64_t record[MAX_FIELDS] = {0};
    if (!table_get(samples_of(trace, lane), index, record)) return false;
    if (!stored_time_is_sound(record[SAMPLE_TIME]) || (uint64_t)record[SAMPLE_WEIGHT] > MAX_TIME_NS ||
        (uint64_t)record[SAMPLE_STACK] >= facts_of(trace)->stacks.count)
        return table_reject(samples_of(trace, lane), index);
    *sample = (struct sample){record[SAMPLE_TIME] + lane_shift_ns(trace, lane), record[SAMPLE_WEIGHT],
                              (uint32_t)record[SAMPLE_STACK]};
    return true;
}

size_t sample_seek(const struct trace *trace, uint32_t lane, int64_t time_ns) {
    return table_seek(samples_of(trace, lane), time_ns - lane_shift_ns(trace, lane));
}

bool stack_frame_at(const struct trace *trace, uint32_t id, struct stack_frame *frame) {
    const struct table *stacks = &facts_of(trace)->stacks;
    int64_t record[MAX_FIELDS] = {0};
    if (id >= stacks->count || !table_get(stacks, id, record)) return false;
    if ((uint64_t)record[FRAME_CALLER] > id || (uint64_t)record[FRAME_KIND] >= trace->kinds.count)
        return table_reject(stacks, id);
    *frame = (struct stack_frame){record[FRAME_CALLER] ? id - (uint32_t)record[FRAME_CALLER] : NO_ID,
                                  (uint32_t)record[FRAME_KIND], (uint32_t)record[FRAME_LINE]};
    return true;
}
