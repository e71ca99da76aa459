/* frames.h - what a thread was in the middle of at one moment. O(log n) for each level. */
#ifndef LANEVIEW_MODEL_INTERVALS_FRAMES_H
#define LANEVIEW_MODEL_INTERVALS_FRAMES_H

#include "model/facts/edges.h"
#include "model/intervals/intervals.h"

enum { MOST_FRAMES = 96 };

/* The outermost first. Where there are more, those in the middle are left out. */
struct frames {
    size_t count;
    struct item at[MOST_FRAMES];
};

/* Where the lane works for a thread that waits for it meanwhile, that thread's frames come before its own. */
void frames_at(struct frames *frames, const struct trace *trace, uint32_t lane, int64_t time_ns);

/* The innermost or outermost with that part; NULL if there is none. */
const struct item *frames_innermost(const struct frames *frames, const struct trace *trace, enum part part);
const struct item *frames_outermost(const struct frames *frames, const struct trace *trace, enum part part);

/* The launch of a stream's work; or the operator whose gradient it is. */
bool item_origin(const struct trace *trace, const struct item *item, struct edge *origin);

/* The frames of the launch of a stream's work, down to its call. False if none was recorded. */
bool frames_of_launch(struct frames *frames, const struct trace *trace, struct edge launch);

/* How long the work was queued after that call had returned. */
static inline int64_t frames_delay_ns(const struct frames *frames, struct edge launch) {
    return max64(launch.to.time_ns - frames->at[frames->count - 1].span.end_ns, 0);
}

#endif
