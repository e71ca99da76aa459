/* states.h - whether a thread had a core, as far as the recorder could tell. A trace has these once its load
 * has ended. How many cores there were is a group's `cores`. */
#ifndef LANEVIEW_MODEL_FACTS_STATES_H
#define LANEVIEW_MODEL_FACTS_STATES_H

#include "model/trace.h"

/* Files hold these by number. */
enum state_type {
    STATE_RUNNING,
    STATE_RUNNABLE, /* it waited for a core */
    STATE_BLOCKED,
    STATE_UNKNOWN, /* only its CPU time is known */
    STATE_TYPES
};

struct thread_state {
    struct span span;
    enum state_type type;
    uint32_t core;  /* that it ran on; NO_ID if unknown */
    int64_t cpu_ns; /* all of the span if it was running, and none if it was runnable or blocked */
};

/* A lane's states are in order of time, and do not overlap. */
size_t state_count(const struct trace *trace, uint32_t lane);
/* False if it is lost to damage. */
bool state_at(const struct trace *trace, uint32_t lane, size_t index, struct thread_state *state);
/* The index of the lane's first state that ends after time_ns. */
size_t state_seek(const struct trace *trace, uint32_t lane, int64_t time_ns);

#endif
