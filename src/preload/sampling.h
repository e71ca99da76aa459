/* sampling.h - samples by a timer of each thread's CPU time, where the kernel takes none. */
#ifndef LANEVIEW_PRELOAD_SAMPLING_H
#define LANEVIEW_PRELOAD_SAMPLING_H

#include <stdbool.h>

void sampling_prepare_process(void);
/* `masked` is what sampling_is_masked gave in the thread that made this one. */
void sampling_begin_thread(bool masked);
void sampling_end_thread(void);
bool sampling_is_masked(void);

#endif
