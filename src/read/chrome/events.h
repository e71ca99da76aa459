/* events.h - what each event of a Chrome trace adds to the trace. */
#ifndef LANEVIEW_READ_CHROME_EVENTS_H
#define LANEVIEW_READ_CHROME_EVENTS_H

#include "read/chrome/state.h"

/* For chrome_stream; the context is a struct chrome. */
const char *chrome_visit(void *context, const struct chrome_event *event);

/* The two halves of what that does for a flow event that has an id and no scope. The first is for any thread.
 */
void chrome_describe_flow(struct chrome_deferred *flow, const struct chrome_event *event);
void chrome_add_flow(struct chrome *chrome, struct chrome_deferred flow, struct slice id);

#endif
