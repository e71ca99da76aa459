#include "analysis/totals/peaks.h"

#include "base/sort.h"
#include "model/facts/marks.h"

bool peak_find(struct peak *peak, const struct trace *trace, uint32_t counter, struct span range) {
    size_t first = counter_seek(trace, counter, range.start_ns + 1),
           end = counter_seek(trace, counter, range.end_ns + 1);
    struct counter_value last;
    first = counter_seek(trace, counter, range.start_ns) < first ? counter_seek(trace, counter, range.start_ns)
                                                                 : first - (first > 0);
    if (first >= end || !counter_value_at(trace, counter, end - 1, &last)) return false;
    double most = counter_peak(trace, counter, first, end);
    if (!counter_value_at(trace, counter,
                          FIRST_WHERE(i, first, end - 1, counter_peak(trace, counter, first, i + 1) >= most),
                          &peak->first))
        return false;
    peak->last = last.value;
    peak->frames.count = 0;
    const struct trace *whole = trace_unfiltered(trace);
    const struct group *group = &whole->groups.at[counter_at(trace, counter)->group];
    for (size_t i = group->first; i < group->first + group->count && !peak->frames.count; i++) {
        uint32_t lane = whole->lane_order.at[i];
        size_t next = mark_seek(whole, lane, peak->first.time_ns);
        struct mark mark;
        if (next < mark_count(whole, lane) && mark_at(whole, lane, next, &mark) &&
            mark.time_ns == peak->first.time_ns && mark.time_ns >= range.start_ns)
            frames_at(&peak->frames, whole, lane, mark.time_ns);
    }
    peak->first.time_ns = max64(peak->first.time_ns, range.start_ns);
    return true;
}
