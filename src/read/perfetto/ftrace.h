/* ftrace.h - the kernel's events: who ran on each core, who woke whom, and programs' marks. Each core has
 * bundles of its own, so they are put in order at the end. */
#ifndef LANEVIEW_READ_PERFETTO_FTRACE_H
#define LANEVIEW_READ_PERFETTO_FTRACE_H

#include "read/perfetto/state.h"

void ftrace_take_bundle(struct perfetto *perfetto, struct slice bundle);
/* Gives the threads their states, and the edges of their wake-ups. */
void ftrace_finish(struct perfetto *perfetto);

#endif
