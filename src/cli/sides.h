/* sides.h - loads the runs that are compared, one after the other, and keeps a digest of each. */
#ifndef LANEVIEW_CLI_SIDES_H
#define LANEVIEW_CLI_SIDES_H

#include "analysis/compare/digest.h"
#include "cli/options.h"

/* One operand: a run, or a folder of repeats. */
struct side {
    struct digest digest;            /* of the median */
    int64_vec elapsed_ns, chosen_ns; /* of each run; the latter is the time of the kinds that --kinds matches */
    struct recording recording;      /* of a median run, if it is wanted */
    bool any_chosen;
};

/* Adds the runs' warnings, notes and files to `about`, under the side's name. Free the side either way. */
bool side_load(struct side *side, const struct options *options, size_t index, bool keeps, struct about *about,
               struct error *error);
void side_free(struct side *side);

#endif
