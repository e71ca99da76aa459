/* shell.h - names of the form HOST:PATH, and starting laneview on that host through the user's ssh. */
#ifndef LANEVIEW_REMOTE_SHELL_H
#define LANEVIEW_REMOTE_SHELL_H

#include "base/error.h"
#include "remote/wire.h"
#include <stdio.h>
#include <sys/types.h>

/* The length of the HOST in HOST:PATH; 0 if the name has another form, or a local file bears it. */
size_t remote_host_length(const char *name);

struct shell {
    char host[256];
    pid_t child;
    int in, out, errors;      /* the child's; `in` never blocks */
    struct inbox inbox, said; /* what has come from the last two */
};

/* Returns once laneview has answered there. No path is part of the remote command line. Close it either way. */
bool shell_open(struct shell *shell, const char *rsh, const char *program, struct slice host,
                struct error *error);

/* Passes on, as text, what the child has written to standard error. */
void shell_relay_errors(struct shell *shell);

/* Tells the child that nothing more will come. */
void shell_hang_up(struct shell *shell);

/* Ends the child, by force if need be. Returns its exit status, or -1. */
int shell_close(struct shell *shell);

/* Prints each whole line of the inbox as text, or with `all` its rest too. */
void print_lines(struct inbox *inbox, FILE *out, bool all);

#endif
