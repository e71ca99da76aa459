/* simulated_trace.h - the run as it would be after an edit, as a trace. */
#ifndef LANEVIEW_ANALYSIS_SIMULATION_SIMULATED_TRACE_H
#define LANEVIEW_ANALYSIS_SIMULATION_SIMULATED_TRACE_H

#include "analysis/simulation/simulator.h"

struct spill;

/* It has the threads' intervals and the edges between them, and is stretched to that length: the simulator
 * leaves out what other programs took from the recording. It borrows from the recorded trace. Its blocks go to
 * the spill, if that is not NULL. NULL when out of memory or cancelled. */
struct trace *simulated_trace(const struct edit *edit, int64_t length_ns, const char *change,
                              struct spill *spill, const atomic_bool *cancel);

#endif
