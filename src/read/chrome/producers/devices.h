/* devices.h - works out from what PyTorch's profiler logged of a file's streams and calls, who launched what
 * and who waited for it. Calls are numbered in the order in which they were made, and the work that a call
 * queues bears its number. */
#ifndef LANEVIEW_READ_CHROME_DEVICES_H
#define LANEVIEW_READ_CHROME_DEVICES_H

#include "read/chrome/state.h"

/* Notes a span that has args: work on a stream, a call of the runtime, or a record of what a call waited for.
 */
void devices_note(struct chrome *chrome, uint32_t thread, uint32_t lane, const struct chrome_event *event,
                  struct interval interval);

/* Adds the dependencies of the file that has been read, as far as they begin in that span, and forgets its
 * notes. */
void devices_end_cycle(struct chrome *chrome, struct span good);

#endif
