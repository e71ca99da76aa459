/* steps.h - chooses a step of a run, and the files that belong to it. */
#ifndef LANEVIEW_READ_SWIFT_STEPS_H
#define LANEVIEW_READ_SWIFT_STEPS_H

#include "read/swift/run.h"

/* The number after a word in the file's name; -1 if there is none. */
int64_t swift_number_in_name(const struct input *input, const char *word);
/* Leaves the files of one step in the load's inputs, those that name it first. Sets `one_step` and `tick_hz`.
 */
bool swift_choose_step(struct swift_run *run);

#endif
