/* packing.h - a .lanes file that is being written. */
#ifndef LANEVIEW_MODEL_FILE_PACKING_H
#define LANEVIEW_MODEL_FILE_PACKING_H

#include "base/output.h"
#include "model/recording.h"
#include "model/share.h"

/* A load that is given the `spill` puts its blocks straight there. For one process, that is the output. A
 * loader has a scratch file, since the numbers of kinds are known only when all have read their
 * shares. */
struct packing {
    const char *path;
    const struct share *share; /* or NULL */
    struct output output;
    struct spill *spill;
    struct spill *first_try; /* where the trace's blocks still lie, if they are being copied to a fresh file */
};

bool packing_begin(struct packing *packing, const char *path, const struct share *share, struct error *error);
/* False if a write has failed so far. */
bool packing_check(const struct packing *packing, struct error *error);
/* Of a recording as it was loaded: without a filter, with its threads not seated and its clocks not aligned. A
 * share is of no more use afterwards. */
bool packing_write(struct packing *packing, struct recording recording, struct error *error);
/* Keeps the file if `complete`. Release the recording first. */
bool packing_end(struct packing *packing, bool complete, struct error *error);

#endif
