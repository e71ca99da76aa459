/* ghc_rows.h - the rows that a script makes of a GHC log, for the whole of it or one window. */
#ifndef LANEVIEW_CLI_COMPAT_GHC_ROWS_H
#define LANEVIEW_CLI_COMPAT_GHC_ROWS_H

#include <stdio.h>

#include "analysis/totals/buckets.h"
#include "cli/compat/ghc_script.h"
#include "read/ghc/keys.h"

struct ghc_row {
    const char *name;
    bool heading;
    size_t first, count; /* its keys, in `members` */
    int64_t total_ns;
};

/* Set the first four fields; times count from the trace's time zero. */
struct ghc_rows {
    const struct trace *trace;
    const struct ghc_log *log;
    struct span counted; /* what totals cover */
    struct grid grid;

    VEC(struct ghc_row) rows;
    id_vec members;
    struct dict names;
    struct buckets buckets;
    int64_vec cells; /* of the row last measured: its nanoseconds in each bucket, up to its last cell */
};

/* These are false when out of memory. */
bool ghc_rows_make(struct ghc_rows *rows, const struct script *script);
bool ghc_rows_measure(struct ghc_rows *rows, const struct ghc_row *row);
void ghc_rows_free(struct ghc_rows *rows);

bool ghc_write_totals(FILE *out, struct ghc_rows *rows);
bool ghc_write_timed_text(FILE *out, struct ghc_rows *rows);

struct ghc_look {
    bool milliseconds;
    int64_t tick_every;
    double cell_width, cell_height, border_width;
};

bool ghc_write_timed_svg(FILE *out, struct ghc_rows *rows, const struct ghc_look *look);

#endif
