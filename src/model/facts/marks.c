#include "model/facts/marks.h"

#include "model/storage.h"

static const struct table *marks_of(const struct trace *trace, uint32_t lane) {
    return table_of(&facts_of(trace)->by_lane[LANE_MARKS], lane);
}

size_t mark_count(const struct trace *trace, uint32_t lane) {
    return marks_of(trace, lane)->count;
}

bool mark_at(const struct trace *trace, uint32_t lane, size_t index, struct mark *mark) {
    int64_t record[MAX_FIELDS] = {0};
    if (!table_get(marks_of(trace, lane), index, record)) return false;
    if (!stored_time_is_sound(record[MARK_TIME]) ||
        (uint64_t)record[MARK_NAME] >= trace->about.names->dict.count)
        return table_reject(marks_of(trace, lane), index);
    *mark = (struct mark){record[MARK_TIME] + lane_shift_ns(trace, lane), lane, (uint32_t)record[MARK_NAME]};
    return true;
}

size_t mark_seek(const struct trace *trace, uint32_t lane, int64_t time_ns) {
    return table_seek(marks_of(trace, lane), time_ns - lane_shift_ns(trace, lane));
}
