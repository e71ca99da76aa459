/* printer.h - a thread that does the window's printing, in order. Standard output may be a pipe that nobody
 * reads, or a file on a busy disk, and the window must not wait for either. */
#ifndef LANEVIEW_VIEWER_PRINTER_H
#define LANEVIEW_VIEWER_PRINTER_H

#include "base/threads.h"

/* It begins a struct of the caller's, from malloc. `print` also releases what that refers to. */
struct print_task {
    void (*print)(struct print_task *task, const atomic_bool *cancel);
    struct print_task *next;
};

struct printer {
    pthread_mutex_t lock; /* guards all but the job, and is held for a few assignments only */
    struct print_task *first, *last;
    size_t waiting;
    bool working;
    struct job job;
};

#define IDLE_PRINTER ((struct printer){.lock = PTHREAD_MUTEX_INITIALIZER})

/* Whether so many tasks are waiting that no more should be added. */
bool printer_is_stuck(struct printer *printer);
/* Takes over the task. */
void printer_add(struct printer *printer, struct print_task *task);
/* These two are `say`, and a line of standard output. */
void printer_say(struct printer *printer, const char *format, ...) PRINTF_LIKE(2);
void printer_print(struct printer *printer, const char *line);
/* Whether all has been printed within that time. */
bool printer_finish(struct printer *printer, int wait_ms);

#endif
