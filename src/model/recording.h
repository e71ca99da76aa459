/* recording.h - what an input holds: a trace or a profile. */
#ifndef LANEVIEW_MODEL_RECORDING_H
#define LANEVIEW_MODEL_RECORDING_H

#include "model/profile.h"
#include "model/trace.h"

struct recording {
    struct trace *trace; /* beside a profile, NULL until somebody adds a chart of it */
    struct profile *profile;
};

/* NULL if it holds neither. */
static inline struct about *recording_about(struct recording recording) {
    if (recording.trace) return &recording.trace->about;
    return recording.profile ? &recording.profile->about : NULL;
}

static inline void recording_release(struct recording *recording) {
    trace_release(recording->trace);
    profile_release(recording->profile);
    *recording = (struct recording){0};
}

#endif
