#include "read/chrome/producers/gaps.h"

#include "model/intervals/intervals.h"

struct span gap_around(const struct trace *trace, uint32_t lane, int64_t time_ns) {
    int64_t origin_ns = trace->groups.at[trace->lanes.at[lane].group].offset_ns - trace->zero_ns;
    struct span silence = {INT64_MIN, INT64_MAX};
    for (uint32_t row = 0; row < trace->lanes.at[lane].row_count; row++) {
        struct cursor cursor = cursor_seek(trace, lane, row, time_ns + origin_ns + 1);
        struct interval near;
        if (cursor_peek(&cursor, &near)) {
            struct span next = span_shift(near.span, -origin_ns);
            silence.end_ns = min64(silence.end_ns, next.start_ns > time_ns ? next.start_ns : next.end_ns);
            if (next.start_ns <= time_ns) silence.start_ns = max64(silence.start_ns, next.start_ns);
        }
        if (cursor_previous(&cursor) && cursor_peek(&cursor, &near))
            silence.start_ns = max64(silence.start_ns, near.span.end_ns - origin_ns);
    }
    return silence;
}
