/* remote_window.h - a window on this machine whose viewer runs on another. */
#ifndef LANEVIEW_APP_REMOTE_WINDOW_H
#define LANEVIEW_APP_REMOTE_WINDOW_H

#include "app/screen.h"
#include "remote/client.h"
#include "remote/shell.h"
#include <semaphore.h>

struct remote_options {
    const char *rsh, *program;
    struct slice host;
    const char *const *words; /* the command line, for the host to parse */
    size_t word_count;
};

struct remote_window {
    struct screen screen;
    struct shell shell;
    struct client client;
    struct job listener; /* wakes the window when the host has written, */
    sem_t heard;         /* and then waits for this */
    struct job printer;  /* standard output may block, and the window must not */
    struct inbox printing;
    atomic_int errors; /* the shell's descriptor, for the listener */
    uint32_t wake_event;
    int64_t heard_ns, heartbeat_ns, frames;
    bool over; /* by the user's wish, or with `failure` */
    struct error failure;
    bool closed, signalled; /* how the wish came, if not by a key */
};

/* False, with nothing left open, if the host or the display cannot be had. */
bool remote_window_open(struct remote_window *window, const struct remote_options *options,
                        struct screen_options screen, struct error *error);
/* Handles what has happened, waiting up to wait_ms, and draws if need be. */
void remote_window_step(struct remote_window *window, int wait_ms);
/* False if the connection or the host's load has failed. */
bool remote_window_close(struct remote_window *window);

#endif
