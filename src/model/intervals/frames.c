#include "model/intervals/frames.h"

#include "model/facts/edge_index.h"

static void add_lane(struct frames *frames, const struct trace *trace, uint32_t lane, int64_t time_ns) {
    for (uint32_t row = 0; row < trace->lanes.at[lane].row_count; row++) {
        struct cursor cursor = cursor_seek(trace, lane, row, time_ns);
        struct item item;
        if (!cursor_item(&cursor, &item) || item.span.start_ns > time_ns) {
            if (trace->lanes.at[lane].crossed) continue;
            return;
        }
        if (frames->count == MOST_FRAMES) {
            memmove(frames->at + MOST_FRAMES / 2, frames->at + MOST_FRAMES / 2 + 1,
                    (MOST_FRAMES / 2 - 1) * sizeof item);
            frames->count--;
        }
        frames->at[frames->count++] = item;
    }
}

static uint32_t caller_of(const struct trace *trace, uint32_t lane, int64_t time_ns) {
    enum { LOOKED_AT = 32 };
    struct lane_ends ends = work_edges_to(trace, lane, (struct span){INT64_MIN, time_ns});
    for (size_t place = ends.end; place-- > ends.end - min_size(ends.end - ends.first, LOOKED_AT);) {
        struct edge last = edge_at(trace, WORK_EDGES, lane_ends_edge(ends, place));
        if (last.type == EDGE_BACKWARD || last.type == EDGE_HANDOVER)
            return last.from.lane != lane && span_holds(stall_after(trace, last.from.lane, time_ns), time_ns)
                       ? last.from.lane
                       : NO_ID;
    }
    return NO_ID;
}

void frames_at(struct frames *frames, const struct trace *trace, uint32_t lane, int64_t time_ns) {
    uint32_t caller = caller_of(trace, lane, time_ns);
    frames->count = 0;
    if (caller != NO_ID) add_lane(frames, trace, caller, time_ns);
    add_lane(frames, trace, lane, time_ns);
}

const struct item *frames_innermost(const struct frames *frames, const struct trace *trace, enum part part) {
    for (size_t i = frames->count; i-- > 0;)
        if (kind_meaning(trace, frames->at[i].kind).part == part) return &frames->at[i];
    return NULL;
}

const struct item *frames_outermost(const struct frames *frames, const struct trace *trace, enum part part) {
    for (size_t i = 0; i < frames->count; i++)
        if (kind_meaning(trace, frames->at[i].kind).part == part) return &frames->at[i];
    return NULL;
}

bool frames_of_launch(struct frames *frames, const struct trace *trace, struct edge launch) {
    frames_at(frames, trace, launch.from.lane, launch.from.time_ns);
    return frames->count && frames->at[frames->count - 1].lane == launch.from.lane;
}

bool item_origin(const struct trace *trace, const struct item *item, struct edge *origin) {
    if (trace->lanes.at[item->lane].stream)
        return work_edge_to(trace, item->lane, item->span.start_ns, EDGE_LAUNCH, origin);
    struct item outer = *item;
    /* A node's function lies right inside the frame that evaluates it. */
    return work_edge_to(trace, item->lane, item->span.start_ns, EDGE_BACKWARD, origin) ||
           (item->row && item_near(trace, item->lane, item->row - 1, item->span.start_ns, 0, &outer) &&
            kind_meaning(trace, outer.kind).part == PART_WRAPPER &&
            work_edge_to(trace, item->lane, outer.span.start_ns, EDGE_BACKWARD, origin));
}
