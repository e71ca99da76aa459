/* capacity.h - works out the capacity of a trace whose threads come and go.
 *
 * A thread exists from its first sign of life to its last. Threads that never exist together take turns on one
 * slot, and so do whole processes that share a clock. A thread that barely runs gets no slot at all. */
#ifndef LANEVIEW_BUILDER_CAPACITY_H
#define LANEVIEW_BUILDER_CAPACITY_H

#include "model/trace.h"

/* Of a trace whose threads come and go, and that is not yet shared: sets the groups' owners and the lanes'
 * slots, and settles it again. False when out of memory. */
bool capacity_assign(struct trace *trace);

#endif
