/* seating.h - works out the capacity of a trace whose threads come and go.
 *
 * A thread exists from its first sign of life to its last. Threads that never exist together take turns on one
 * seat, and so do whole processes that share a clock. A thread that barely runs gets no seat at all. */
#ifndef LANEVIEW_BUILDER_SEATING_H
#define LANEVIEW_BUILDER_SEATING_H

#include "model/trace.h"

/* How much of the run the lane covers, as far as seating cares. */
int64_t seating_busy_ns(const struct trace *trace, uint32_t lane);
/* Sets the groups' parties and the lanes' slots, and settles the trace again. `busy_ns` stands in for the
 * lanes' intervals, or is NULL. False when out of memory. */
bool seating_arrange(struct trace *trace, const int64_t *busy_ns);

#endif
