/* catalogue.h - the files of an input, as one load found them, for later loads of its other steps. Without it,
 * each of those would look into every file again. */
#ifndef LANEVIEW_READ_CATALOGUE_H
#define LANEVIEW_READ_CATALOGUE_H

#include "base/vec.h"

struct catalogued {
    int64_t step; /* -1 if its name has none */
    const char *path;
    const struct format *format;
    int64_t size;
    bool found;
};

/* Zero it. It is valid while the trace that filled it is. */
struct catalogue {
    VEC(struct catalogued) files; /* by step */
    size_t stepless;              /* how many come first */
    size_t dump;                  /* the index of one that has a timeline, if any has */
};

static inline void catalogue_free(struct catalogue *catalogue) {
    vec_free(&catalogue->files);
}

#endif
