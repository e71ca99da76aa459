/* process.h - the beginnings and ends of a recorded process and its threads. */
#ifndef LANEVIEW_PRELOAD_PROCESS_H
#define LANEVIEW_PRELOAD_PROCESS_H

#include "preload/events.h"

/* The pid, in a page that a fork leaves empty in the child. */
extern const volatile uint32_t *recorded_pid;

/* Joins the recording, if there is one. It runs before main, or earlier if a library starts a thread. */
void process_join(void);

/* For a thread that the library has not seen begin, or that is all that a fork has left. False if it is not
 * recorded. */
bool thread_adopt(void);

static inline bool thread_is_recorded(void) {
    return shared && !writer.busy && ((writer.pid && writer.pid == *recorded_pid) || thread_adopt());
}

/* `event` has its creation. */
void thread_begin(struct thread_event event, bool masks_samples);
/* Records its name, if that has changed. */
void thread_note_name(void);

/* Before the process ends or runs another program. These do nothing in the child of a vfork. */
void process_note_exit(void);
void process_note_exec(void);
void process_note_mappings(void);

#endif
