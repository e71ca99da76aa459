/* naming.h - gives a table's stacks their functions and lines, and leaves out the frames that say nothing of
 * the program. */
#ifndef LANEVIEW_STACKS_NAMING_H
#define LANEVIEW_STACKS_NAMING_H

#include "stacks/stack_table.h"

/* Frames that are no functions. */
#define TRUNCATED_FRAME "(deeper than recorded)"
#define RECORDER_FRAME "(recorder)"
#define OPENMP_FRAME "(OpenMP polling)"

struct event_sink {
    /* The text has the event's `size`. */
    void (*take)(void *context, const struct thread_event *event, const char *text);
    void *context;
};

/* Pads the text, and sets the size. */
void event_sink_put(struct event_sink sink, struct thread_event event, struct slice text);

/* Puts out an ON_STACK for each of the table's stacks, after the functions and frames that it needs. False when
 * out of memory. */
bool stacks_name(struct stack_table *table, struct event_sink sink);

#endif
