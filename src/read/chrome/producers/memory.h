/* memory.h - with profile_memory=True, PyTorch writes an instant "[memory]" for each allocation, with the
 * totals of its device. They become counters of the process that allocates. */
#ifndef LANEVIEW_READ_CHROME_PRODUCERS_MEMORY_H
#define LANEVIEW_READ_CHROME_PRODUCERS_MEMORY_H

#include "read/chrome/state.h"

void memory_note(struct chrome *chrome, uint32_t thread, const struct chrome_event *event, int64_t time_ns);

#endif
