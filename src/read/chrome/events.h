/* events.h - what each event of a Chrome trace adds to the trace. */
#ifndef LANEVIEW_READ_CHROME_EVENTS_H
#define LANEVIEW_READ_CHROME_EVENTS_H

#include "read/chrome/state.h"

/* For chrome_stream; the context is a struct chrome. */
const char *chrome_visit(void *context, const struct chrome_event *event);

#endif
