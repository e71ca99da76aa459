/* seating.h - works out the capacity of a trace whose threads come and go.
 *
 * A thread exists from its first sign of life to its last. Threads that never exist together take turns on one
 * seat, and so do whole processes that share a clock. A thread that barely runs gets no seat at all. */
#ifndef LANEVIEW_BUILDER_SEATING_H
#define LANEVIEW_BUILDER_SEATING_H

#include "model/trace.h"

/* Of a trace whose threads come and go, and that is not yet shared: sets the groups' parties and the lanes'
 * slots, and settles it again. False when out of memory. */
bool seating_arrange(struct trace *trace);

#endif
