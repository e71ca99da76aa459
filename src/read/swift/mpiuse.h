/* mpiuse.h - the rows of SWIFT's MPI-use reports: one when a request is posted, one when it is complete. */
#ifndef LANEVIEW_READ_SWIFT_MPIUSE_H
#define LANEVIEW_READ_SWIFT_MPIUSE_H

#include "read/lines.h"

struct mpiuse_row {
    int64_t stic, etic; /* ticks since the rank's step start, and since its program start */
    int64_t step, tag;
    int64_t bytes; /* without the sign */
    int32_t rank, other, type, subtype;
    bool send, posted;
    uint32_t name; /* for the caller to fill in */
};

enum { MPIUSE_FIELDS = 14, MPIUSE_SUBTYPE_NAME = 8 };

/* Parses a line that is neither blank nor a comment. Returns why it is no row, or NULL. */
const char *mpiuse_parse(struct slice line, struct slice fields[MPIUSE_FIELDS], struct mpiuse_row *row);

/* A message is a send's posting and a receive's completion. */
static inline bool mpiuse_is_message_end(const struct mpiuse_row *row) {
    return row->send == row->posted;
}

/* What the two ends of a message agree on. */
struct mpiuse_key {
    int64_t step, from, to, subtype, tag, bytes;
};

static inline struct mpiuse_key mpiuse_key(const struct mpiuse_row *row) {
    return (struct mpiuse_key){row->step,
                               row->send ? row->rank : row->other,
                               row->send ? row->other : row->rank,
                               row->subtype,
                               row->tag,
                               row->bytes};
}

/* The fast path of mpiuse_parse, for rows as SWIFT writes them; false for any other. Both need the line
 * padded by SOURCE_PADDING. */
bool mpiuse_scan(struct slice line, struct slice fields[MPIUSE_FIELDS], int64_t values[MPIUSE_FIELDS]);

#endif
