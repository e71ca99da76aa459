/* kineto.h - what PyTorch's profiler means by its categories and labels. */
#ifndef LANEVIEW_READ_CHROME_KINETO_H
#define LANEVIEW_READ_CHROME_KINETO_H

#include "read/chrome/state.h"

/* Whether the event only marks the time for which the profiler was on. */
bool kineto_is_window(const struct chrome_event *event);

/* The lane for a span: its thread's, which work of a device makes a stream; or one beside that for what merely
 * describes it. */
uint32_t kineto_lane(struct chrome *chrome, uint32_t id, struct slice category);

/* Keeps the correlation by which a call of the runtime and a stream's work belong together. */
void kineto_correlate(struct chrome *chrome, uint32_t lane, const struct chrome_event *event, int64_t time_ns);

/* Names the process's group by its rank and place, and orders it by its rank. */
void kineto_label(struct chrome *chrome, const struct chrome_process *process);

#endif
