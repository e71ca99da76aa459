/* shares.h - a run among the loaders. Each has a range of ranks, and reads their files and their rows
 * of the task dump. A reader that is alone has all. */
#ifndef LANEVIEW_READ_SWIFT_SHARES_H
#define LANEVIEW_READ_SWIFT_SHARES_H

#include "read/swift/run.h"

/* Before any rank has been made: one that the run has. */
void swift_expect_rank(struct swift_run *run, int64_t rank);

/* Confines the rest of a task dump to the loader's rows, with their line numbers. False if that cannot be done,
 * since the dump is compressed or its ranks are not in order; the loader must then pick its rows from all. If
 * it can, `hz` gets the tick rate of the last header before those rows, where there is one. */
bool swift_seek_own_rows(struct swift_run *run, struct lines *lines, size_t width, int64_t *hz);

/* A file's complaints, where each loader has read some of its lines. Zero it and set `complaints`. */
struct shared_errors {
    struct input_errors errors;
    VEC(struct held_error {
        int64_t line;
        char cause[120];
    })
    held;
};

void shared_error_add(struct shared_errors *shared, int64_t line, const char *cause);
/* Leaves the complaints, and the lines' number and end, as one reader of the whole file would have them. */
void swift_join_lines(struct shared_errors *shared, struct lines *lines);

/* Once all files have been read: adds the other loaders' ranks to the run, all in the order of one reader. */
void swift_meet_ranks(struct swift_run *run);

#endif
