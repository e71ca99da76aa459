/* unmatched.h - gathers sends and receives without a partner by ranks and cause, and warns of them. */
#ifndef LANEVIEW_BUILDER_UNMATCHED_H
#define LANEVIEW_BUILDER_UNMATCHED_H

#include "builder/builder.h"

/* Zero it and set `builder`. */
struct unmatched_set {
    struct builder *builder;
    struct dict keys;
    int64_t when; /* of what is added next. Entries are listed by their earliest */
    int64_vec whens;
    const char *routine; /* a cause that is no fault of the trace, and gets a note in place of a warning */
};

/* The cause is told apart by its address, and has at most 100 bytes. */
void unmatched_add(struct unmatched_set *set, enum unmatched_type type, int64_t from, int64_t to, int64_t bytes,
                   const char *cause);
/* Under MPI it involves the others, and the first loader gets all entries. */
void unmatched_end(struct unmatched_set *set);

#endif
