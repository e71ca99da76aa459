#include "read/swift/mpiuse.h"

#include "base/bounds.h"
#include "read/io/lines.h"

/* The fast path, for rows as SWIFT writes them; false for any other. */
static bool scan_row(struct slice text, struct slice *fields) {
    const char *at = scan_integers(text.at, MPIUSE_TYPE_NAME, NULL, fields);
    if (!at || *at != ' ') return false;
#pragma GCC unroll 3
    for (enum mpiuse_field field = MPIUSE_TYPE_NAME; field < MPIUSE_SUBTYPE; field++) {
        size_t size = field == MPIUSE_TYPE ? scan_count_digits8(at + 1) : scan_count_graphic(at + 1);
        fields[field] = (struct slice){at + 1, size};
        at += size + 1;
        if (!size || *at != ' ') return false;
    }
    return scan_integers(at + 1, MPIUSE_FIELDS - MPIUSE_SUBTYPE, NULL, &fields[MPIUSE_SUBTYPE]) ==
           text.at + text.size;
}

static const char *split_row(struct slice text, struct slice *fields) {
    if (slice_is(text, OVERLONG_LINE)) return OVERLONG_CAUSE;
    if (slice_split(text, fields, MPIUSE_FIELDS) != MPIUSE_FIELDS)
        return "it does not have the 14 fields of a row";
    int64_t value;
    for (enum mpiuse_field field = 0; field < MPIUSE_FIELDS; field++)
        if (field != MPIUSE_TYPE_NAME && field != MPIUSE_SUBTYPE_NAME &&
            !mpiuse_read_number(fields, field, &value))
            return "a field that should be an integer is not";
    return NULL;
}

const char *mpiuse_parse(struct slice text, struct mpiuse_line *line) {
    line->scanned = scan_row(text, line->fields);
    const char *problem = line->scanned ? NULL : split_row(text, line->fields);
    if (problem) return problem;
    struct slice type = line->fields[MPIUSE_TYPE_NAME];
    line->send = *type.at == 's';
    if (type.size != 4 || load32(type.at) != load32(line->send ? "send" : "recv"))
        return "it is neither a send nor a recv";
    int64_t rank = mpiuse_number(line, MPIUSE_RANK), other = mpiuse_number(line, MPIUSE_OTHER),
            activation = mpiuse_number(line, MPIUSE_ACTIVATION);
    if ((uint64_t)rank >= MAX_RANKS || (uint64_t)other >= MAX_RANKS)
        return "a rank is outside the limit of 0 to 4,194,303";
    if ((uint64_t)activation > 1) return "its activation is neither 0 nor 1";
    line->rank = (int32_t)rank;
    line->other = (int32_t)other;
    line->posted = activation;
    return NULL;
}
