/* machine.h - the parts of `make check-machine`. Each adds its rows to one table on standard output. */
#ifndef LANEVIEW_TESTS_MACHINE_MACHINE_H
#define LANEVIEW_TESTS_MACHINE_MACHINE_H

#include <sys/types.h>

#include "../bench/tour.h"

struct machine {
    const char *kit;       /* the folder with the programs in bin/ and the real dumps in data/ */
    const char *results;   /* where pictures go */
    char *const *launcher; /* the words that start a program of the kit, up to a NULL */
    int64_t deadline_ns;
};

void add_row(const char *what, const char *figure, const char *baseline, const char *result);
/* Adds a row that says so if too little time is left for a step that may take that long. */
bool has_time_for(const struct machine *machine, const char *what, int seconds);

/* Loads the input in a window without a display. Ends the program if that fails. */
void open_offscreen(struct app *app, const char *const *path, int width, int height);

/* Starts a program of the kit with its output on that descriptor, or discarded if it is -1. */
pid_t start_program(const struct machine *machine, const char *const *words, int output);
bool has_succeeded(pid_t child);

/* These are false if something is wrong, and not merely slow. */
bool check_pictures(const struct machine *machine);
bool time_frames(const struct machine *machine);
bool time_loads(const struct machine *machine);

#endif
