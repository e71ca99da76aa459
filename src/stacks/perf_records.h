/* perf_records.h - the kernel's perf records, as they lie in its buffers and in perf.data, turned into thread
 * events. */
#ifndef LANEVIEW_STACKS_PERF_RECORDS_H
#define LANEVIEW_STACKS_PERF_RECORDS_H

#include <linux/perf_event.h>

#include "stacks/naming.h"

/* The mask of the user's registers that a stack is unwound with: bx, bp, sp and ip. */
#define PERF_UNWIND_REGISTERS (1U << 1 | 1U << 6 | 1U << 7 | 1U << 8)

/* A record begins with its header, and has the size that this gives. */

/* 0 if it has none. */
int64_t perf_record_time(const struct perf_event_attr *attributes, struct slice record);
/* The id of the event that it is from, or 0. */
uint64_t perf_record_id(const struct perf_event_attr *attributes, struct slice record);
/* Call it in order of time. It passes over records that say nothing of threads or code. `ahead_ns` is added to
 * its time. False if it is too short. */
bool perf_record_take(const struct perf_event_attr *attributes, struct slice record, int64_t ahead_ns,
                      struct stack_table *stacks, struct event_sink sink);

#endif
