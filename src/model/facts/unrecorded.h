/* unrecorded.h - time in which the recorder could not see what a group did. It is neither work nor idle. A
 * trace has this once its load has ended. */
#ifndef LANEVIEW_MODEL_FACTS_UNRECORDED_H
#define LANEVIEW_MODEL_FACTS_UNRECORDED_H

#include "model/trace.h"

/* The group's first unrecorded stretch that ends after time_ns, within the trace's span. False if there is
 * none. */
bool unrecorded_after(const struct trace *trace, uint32_t group, int64_t time_ns, struct span *stretch);

/* How much of the window is unrecorded for the group. Linear in its stretches there. */
int64_t unrecorded_ns(const struct trace *trace, uint32_t group, struct span window);

#endif
