/* parts.h - a Chrome trace's events on all cores. */
#ifndef LANEVIEW_READ_CHROME_PARTS_H
#define LANEVIEW_READ_CHROME_PARTS_H

#include "read/io/source.h"

/* A chrome_visitor's `read_parts`, whose context is a struct chrome. */
void chrome_read_parts(void *context, struct source *source);

#endif
