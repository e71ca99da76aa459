/* arguments.h - an interval's further columns as the `args` of an exported span. */
#ifndef LANEVIEW_REPORT_ARGUMENTS_H
#define LANEVIEW_REPORT_ARGUMENTS_H

#include <stdio.h>

#include "model/trace.h"

/* Writes `,"args":{...}`, or nothing if the item has none. */
void arguments_write(FILE *out, const struct trace *trace, const struct item *item);

#endif
