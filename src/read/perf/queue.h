/* queue.h - puts the records of perf.data in order of time. perf writes each core's in turn, and marks the end
 * of each round; no record is older than the newest of the round before the last. Zero it to begin. */
#ifndef LANEVIEW_READ_PERF_QUEUE_H
#define LANEVIEW_READ_PERF_QUEUE_H

#include "base/slice.h"
#include "base/sort.h"

struct record_queue {
    char_vec bytes, spare;
    timed_index_vec order;
    int64_t newest_ns, settled_ns;
};

/* These are false when out of memory. */
bool record_queue_add(struct record_queue *queue, int64_t time_ns, struct slice record);
/* At the end of a round, or with `all` of the file: passes on those that no later one can precede. */
bool record_queue_flush(struct record_queue *queue, bool all, void (*take)(void *context, struct slice record),
                        void *context);
void record_queue_free(struct record_queue *queue);

#endif
