/* file.h - a trace or a profile as a .lanes file, which is opened by mapping it. docs/lanes-format.md describes
 * the bytes. */
#ifndef LANEVIEW_MODEL_FILE_FILE_H
#define LANEVIEW_MODEL_FILE_FILE_H

#include "base/error.h"
#include "base/output.h"
#include "model/recording.h"

bool lanes_file_begins(const char *bytes, size_t size);

/* The descriptor stays the caller's. It reads the directory alone; see store/mapping.h for the rest. */
bool lanes_file_open(int descriptor, const char *name, struct recording *recording, struct error *error);

/* A file that is being written. A load that is given its `spill` puts its blocks straight there. */
struct packing {
    struct output output;
    struct spill *spill;
    struct spill *first_try; /* where the trace's blocks still lie, if they are being copied to a fresh file */
};

bool packing_begin(struct packing *packing, const char *path, struct error *error);
/* False if a write has failed so far. */
bool packing_check(const struct packing *packing, struct error *error);
/* Of a recording as it was loaded: without a filter, and with its clocks not aligned. */
bool packing_write(struct packing *packing, struct recording recording, struct error *error);
/* Keeps the file if `complete`. Release the recording first. */
bool packing_end(struct packing *packing, bool complete, struct error *error);

#endif
