/* tasks.h - OpenMP's threads run tasks while they wait. Such a wait is recorded as one before each task, and
 * one after the last. */
#ifndef LANEVIEW_PRELOAD_TASKS_H
#define LANEVIEW_PRELOAD_TASKS_H

#include <stdbool.h>
#include <stdint.h>

typedef void (*body_function)(void *);

/* A wait in the runtime. It has no name if there is none. */
struct team_wait {
    const char *name;
    const void *team; /* NULL if it is for the thread's own tasks */
};

bool team_is_awaited(void);
void team_wait_begin(struct team_wait wait);
/* `object` is what has ended it, if that is not the team; or 0. */
void team_wait_end(uint64_t object);

/* Call it before a task is made, and when one is done: either may end another thread's wait. */
void task_note_progress(void);
/* Ends the thread's wait, and returns it, to begin it again afterwards. */
struct team_wait task_begin(void);
/* A function that runs that body between the two. It is the body itself past 4,096 different ones. */
body_function task_body_for(body_function body);

#endif
