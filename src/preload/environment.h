/* environment.h - the two variables that carry the recording into a new program. The program does not see them:
 * they are taken out when it starts, and put back for each program that it starts. */
#ifndef LANEVIEW_PRELOAD_ENVIRONMENT_H
#define LANEVIEW_PRELOAD_ENVIRONMENT_H

#include <stddef.h>

/* Returns the segment's id; NULL if the process is not meant to be recorded. */
const char *environment_take(void);

/* The bytes that the next two need. */
size_t environment_size(char *const *variables);
size_t environment_command_size(const char *command);
/* These return a copy in `room` that leads to a recorded program; or what they were given. */
char *const *environment_add(char *const *variables, void *room);
const char *environment_wrap_command(const char *command, char *room);

#endif
