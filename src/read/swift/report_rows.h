/* report_rows.h - what any thread can make of the lines of an MPI-use report. */
#ifndef LANEVIEW_READ_SWIFT_REPORT_ROWS_H
#define LANEVIEW_READ_SWIFT_REPORT_ROWS_H

#include "read/swift/run.h"

/* A line that is wrong, or that closes a rank's step. */
struct report_remark {
    size_t rows_before;
    int64_t line;
    const char *problem; /* NULL for the latter, */
    bool has_count;      /* which may state how many requests were posted */
    int64_t count;
};

/* Zero it to begin. */
struct report_rows {
    VEC(struct mpiuse_row) rows; /* their names are ids in `names` */
    VEC(struct report_remark) remarks;
    struct dict names;
    uint32_t recent_names[64]; /* 1 + the one last seen with each subtype's number */
    bool ended;
};

/* Adds the next few thousand lines. False when out of memory. */
bool report_rows_scan(struct report_rows *rows, struct lines *lines);
void report_rows_free(struct report_rows *rows);

#endif
