/* neighbours.h - from one interval to the next or the previous. All intervals are in one order: by start, then
 * lane, then row. A direction is 1 or -1. */
#ifndef LANEVIEW_VIEW_DOCUMENT_NEIGHBOURS_H
#define LANEVIEW_VIEW_DOCUMENT_NEIGHBOURS_H

#include "model/intervals/intervals.h"

/* A place just before (or after) everything that starts at that time, to step from. */
struct item item_edge(int64_t time_ns, int direction);

/* These are false if there is none. */
bool neighbour_in_row(const struct trace *trace, const struct item *from, int direction, struct item *item);
bool neighbour_in_trace(const struct trace *trace, const struct item *from, int direction, struct item *item);

#endif
