/* kineto.h - what PyTorch's profiler means by its categories and labels. */
#ifndef LANEVIEW_READ_CHROME_KINETO_H
#define LANEVIEW_READ_CHROME_KINETO_H

#include "read/chrome/state.h"

/* Whether the event only marks the time for which the profiler was on. */
bool kineto_is_window(const struct chrome_event *event);

/* Most spans are those of a host thread and have nothing to do with a device, so the next can be spared. */
static inline bool kineto_may_concern(const struct chrome_thread *thread, struct slice category) {
    return !thread->hosts || slice_starts(category, "\"cuda_") || slice_starts(category, "\"gpu_") ||
           slice_starts(category, "\"Runtime");
}

/* The lane for a span: its thread's, which work of a device makes a stream; or one beside that for what merely
 * describes it. */
uint32_t kineto_lane(struct chrome *chrome, uint32_t id, struct slice category);

/* Whether a flow event of that category, unquoted, says only what the numbers in spans' args do. */
static inline bool kineto_repeats(struct slice category, bool has_correlations, bool has_sequence_numbers) {
    return (has_correlations && (slice_is(category, "ac2g") || slice_is(category, "async_cpu_to_gpu"))) ||
           (has_sequence_numbers && (slice_is(category, "fwdbwd") || slice_is(category, "forward_backward")));
}

/* Whether a span of that category is work of a device; and whether it is a host's call of the runtime. */
bool kineto_is_activity(struct slice category);
static inline bool kineto_is_call(struct slice category) {
    return slice_starts(category, "\"cuda_") || slice_is(category, "\"Runtime\"");
}

/* Whether it only notes, on a stream's thread, that a call has waited or an event was recorded. */
static inline bool kineto_is_record(struct slice category) {
    return slice_is(category, "\"cuda_sync\"") || slice_is(category, "\"cuda_event\"");
}

void kineto_end_file(struct chrome *chrome);

/* Names the process's group by its rank and place, and orders it by its rank. */
void kineto_label(struct chrome *chrome, const struct chrome_process *process);

/* Once all files have been read: what follows from their being ranks of one job. */
void kineto_conclude(struct chrome *chrome);

#endif
