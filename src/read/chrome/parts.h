/* parts.h - a Chrome trace's events on all cores. A plain span of a thread, a name and a shape of args that
 * have been seen before becomes an interval at once. Any other event is only taken apart there, and visited in
 * its turn. */
#ifndef LANEVIEW_READ_CHROME_PARTS_H
#define LANEVIEW_READ_CHROME_PARTS_H

#include "read/chrome/stream.h"

/* A chrome_visitor's `hurry`, whose context is a struct chrome. */
void chrome_read_parts(void *context, struct source *source, struct chrome_progress *progress);

#endif
