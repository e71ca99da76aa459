/* labels.h - the names of SWIFT's task types and subtypes, whose numbers change with nearly every release. */
#ifndef LANEVIEW_READ_SWIFT_LABELS_H
#define LANEVIEW_READ_SWIFT_LABELS_H

#include "read/reader.h"

enum { LABEL_TYPE, LABEL_SUBTYPE, MAX_LABELS = 1024 };

struct labels {
    const char *names[2][MAX_LABELS]; /* NULL where a number has no name */
    bool guessed;
};

/* From the release that the options name, or the label files beside the dump, or else, with a warning,
 * the newest release. False if the options name an unknown one. */
bool labels_find(struct labels *labels, struct load *load, const char *dump_path);
/* Changes when the files of labels beside the dump do. */
uint64_t labels_signature(const char *dump_path);

#endif
