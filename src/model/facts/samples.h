/* samples.h - what a thread's stack was at the moments when a sampler looked. A trace has these once its load
 * has ended. */
#ifndef LANEVIEW_MODEL_FACTS_SAMPLES_H
#define LANEVIEW_MODEL_FACTS_SAMPLES_H

#include "model/trace.h"

/* A stack is named by its innermost frame. Stacks share their callers. */
struct stack_frame {
    uint32_t caller; /* an earlier frame, or NO_ID */
    uint32_t kind;
    uint32_t line; /* in the kind's file, that was running; 0 if unknown */
};

struct sample {
    int64_t time_ns;
    int64_t weight_ns; /* the time that it stands for; 0 if unknown */
    uint32_t stack;
};

/* A lane's samples are in order of time. The two that give one are false if it is lost to damage. */
size_t sample_count(const struct trace *trace, uint32_t lane);
bool sample_at(const struct trace *trace, uint32_t lane, size_t index, struct sample *sample);
/* The index of the lane's first sample at or after time_ns. */
size_t sample_seek(const struct trace *trace, uint32_t lane, int64_t time_ns);
bool stack_frame_at(const struct trace *trace, uint32_t id, struct stack_frame *frame);

#endif
