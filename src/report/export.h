/* export.h - a timeline as Chrome trace JSON, which Perfetto opens. What that format cannot say (roles,
 * classes, idle lanes, the extent) goes into metadata that other viewers pass over and laneview reads back. */
#ifndef LANEVIEW_REPORT_EXPORT_H
#define LANEVIEW_REPORT_EXPORT_H

#include <stdio.h>

#include "model/trace.h"

/* Intervals are clipped to the range. False when out of memory. */
bool export_chrome(FILE *out, const struct trace *trace, struct span range);

#endif
