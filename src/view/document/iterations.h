/* iterations.h - the stretches that [ and ] step through. */
#ifndef LANEVIEW_VIEW_DOCUMENT_ITERATIONS_H
#define LANEVIEW_VIEW_DOCUMENT_ITERATIONS_H

#include "base/threads.h"
#include "model/trace.h"

/* By start: the intervals of that kind, unless it is NO_ID; else the steps that the program has marked; else
 * the iterations of `balance`. False when out of memory or cancelled. */
bool iterations_find(span_vec *found, const struct trace *trace, uint32_t kind, const atomic_bool *cancel);

#endif
