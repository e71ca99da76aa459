/* lines.h - text, line by line and field by field, however it was saved: CRLF, byte order marks, tabs. */
#ifndef LANEVIEW_READ_IO_LINES_H
#define LANEVIEW_READ_IO_LINES_H

#include "read/io/source.h"

/* Whether one of the first few lines of a file passes the test. */
bool first_lines_have(const char *bytes, size_t size, bool (*test)(struct slice line));

/* Zero it and set `source`. */
struct lines {
    struct source *source;
    int64_t number;    /* of the line last returned, from 1 */
    bool unterminated; /* it was the last, and had no line end */
    size_t taken;
};

/* A line of more than MAX_LINE_BYTES is given as this, which no format accepts. */
#define OVERLONG_LINE "\1"
#define OVERLONG_CAUSE "it is longer than the limit of 1 MiB"

/* The next line without its line end or a byte order mark, padded like a source's bytes. It stays valid until
 * the next call. */
bool lines_next(struct lines *lines, struct slice *line);
/* Puts the last line back. */
void lines_undo(struct lines *lines);

/* Fills `text` with about `size` bytes of whole lines as they were saved, padded, and does not count them. It
 * is left empty at the end of the source. False when out of memory. */
bool lines_take_many(struct lines *lines, char_vec *text, size_t size);

/* Passes over the rest of an overlong line. */
void lines_skip_rest(struct source *source);

#endif
