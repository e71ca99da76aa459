/* tasks.h - task dumps: lines of 11 integers for one process or 13 with MPI, each rank under a header row.
 * Releases 0.4 and 0.5 lack the last field of a task. */
#ifndef LANEVIEW_READ_SWIFT_TASKS_H
#define LANEVIEW_READ_SWIFT_TASKS_H

#include "read/swift/run.h"

bool swift_sniff_tasks(const char *bytes, size_t size);
/* The tick rate, if the line is a dump's header; else less than LEAST_TICK_HZ. */
int64_t swift_tasks_tick_hz(struct slice line);

/* Allocates the run's `tasks`. False when out of memory. */
bool swift_prepare_tasks(struct swift_run *run);
void swift_free_tasks(struct swift_run *run);
void swift_keep_tasks(struct checkpoint *checkpoint, struct swift_run *run);
/* Call the second if the first succeeds. False, with the load's error set, if the file is of no use. */
bool swift_read_tasks(struct swift_run *run, struct input *input);
bool swift_end_tasks(struct swift_run *run);

#endif
