/* sides.h - loads the runs that are compared, one after the other, and keeps a digest of each. */
#ifndef LANEVIEW_CLI_SIDES_H
#define LANEVIEW_CLI_SIDES_H

#include "analysis/compare/digest.h"
#include "cli/options.h"

struct side_run {
    struct digest digest; /* its name is the run's, as reports give it */
    const char *path;
};

/* One operand: a run, or a folder of repeats. */
struct side {
    const char *name;
    VEC(struct side_run) runs;
    struct recording recording; /* of a median run, if it is wanted */
};

/* What the sides of one command share. */
struct sides {
    const struct options *options;
    struct about *about; /* gets the runs' warnings and notes, and keeps the names */
    struct side *at;
    size_t count;
};

/* Fills the zeroed side of that index. Free it either way. */
bool side_load(const struct sides *sides, size_t index, bool keeps_recording, struct error *error);
/* Once all are loaded. An open end counts as a cut if any other run has a proper one. Cut runs are left out,
 * with a warning, of each side that has whole ones. False when out of memory. */
bool sides_leave_out_cut_runs(const struct sides *sides);
/* Makes the digest of the side's median run, under the side's name. It takes one of the runs' own to do so. */
bool side_take_median(const struct sides *sides, size_t index, bool keeps_recording, struct digest *median,
                      struct error *error);
void side_free(struct side *side);

/* Says it at once, and keeps it for the report. False when out of memory. */
bool sides_warn(const struct sides *sides, const char *format, ...) PRINTF_LIKE(2);

#endif
