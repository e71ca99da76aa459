/* mpiuse.h - the rows of SWIFT's MPI-use reports: one when a request is posted, one when it is complete. */
#ifndef LANEVIEW_READ_SWIFT_MPIUSE_H
#define LANEVIEW_READ_SWIFT_MPIUSE_H

#include "base/scan.h"

enum mpiuse_field {
    MPIUSE_STIC, /* ticks since the rank's step start */
    MPIUSE_ETIC, /* and since its program start */
    MPIUSE_DTIC,
    MPIUSE_STEP,
    MPIUSE_RANK,
    MPIUSE_OTHER,
    MPIUSE_TYPE_NAME,
    MPIUSE_TYPE,
    MPIUSE_SUBTYPE_NAME,
    MPIUSE_SUBTYPE,
    MPIUSE_ACTIVATION,
    MPIUSE_TAG,
    MPIUSE_SIZE,
    MPIUSE_SUM,
    MPIUSE_FIELDS
};

/* A line that has been checked. Converting its numbers costs more than that, so it is left to those who
 * want them. */
struct mpiuse_line {
    struct slice fields[MPIUSE_FIELDS];
    int32_t rank, other;
    bool send, posted;
    bool scanned; /* by the fast path, so it is all printable ASCII */
};

/* Parses a line that is neither blank nor a comment, and is padded by TEXT_PADDING. Returns why it is no
 * row, or NULL. */
const char *mpiuse_parse(struct slice text, struct mpiuse_line *line);
/* A tick just before the step's start is written as a huge unsigned number. */
static inline bool mpiuse_read_number(const struct slice *fields, enum mpiuse_field field, int64_t *value) {
    return slice_integer(fields[field], value) ||
           (field <= MPIUSE_DTIC && slice_unsigned(fields[field], (uint64_t *)value));
}

/* The value of any field but the two names. */
__attribute__((always_inline)) static inline int64_t mpiuse_number(const struct mpiuse_line *line,
                                                                   enum mpiuse_field field) {
    struct slice text = line->fields[field];
    int64_t value = 0;
    if (!line->scanned) return mpiuse_read_number(line->fields, field, &value) ? value : 0;
    if (text.size == 1) return *text.at - '0';
    bool negative = *text.at == '-';
    value = (int64_t)scan_digits(text.at + negative, text.size - negative);
    return negative ? -value : value;
}

struct mpiuse_row {
    int64_t stic, etic, step, tag;
    int64_t bytes; /* without the sign */
    int32_t rank, other, type, subtype;
    bool send, posted;
    uint32_t name;
};

/* A message is a send's posting and a receive's completion. */
static inline bool mpiuse_is_message_end(bool send, bool posted) {
    return send == posted;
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

#endif
