/* lines.h - text, line by line and field by field, however it was saved: CRLF, byte order marks, tabs. */
#ifndef LANEVIEW_READ_LINES_H
#define LANEVIEW_READ_LINES_H

#include "read/source.h"

/* Bytes that belong to somebody else, not ended by a NUL. */
struct slice {
    const char *at;
    size_t size;
};

static inline bool slice_equal(struct slice a, struct slice b) {
    return a.size == b.size && (!a.size || !memcmp(a.at, b.at, a.size));
}

static inline struct slice slice_of(const char *text) {
    return (struct slice){text, strlen(text)};
}

static inline bool slice_is(struct slice slice, const char *text) {
    return slice_equal(slice, slice_of(text));
}

static inline bool slice_starts(struct slice slice, const char *text) {
    return slice.size >= strlen(text) && !memcmp(slice.at, text, strlen(text));
}

static inline struct slice slice_from(struct slice slice, size_t offset) {
    return (struct slice){slice.at + offset, slice.size - offset};
}

/* What follows the first occurrence of the text; `at` is NULL if there is none. */
struct slice slice_after(struct slice slice, const char *text);
/* Without white space at either end, or a byte order mark in front. */
struct slice slice_trim(struct slice slice);
/* Stores up to `room` fields; returns how many there are. */
size_t slice_split(struct slice line, struct slice *fields, size_t room);
bool slice_integer(struct slice field, int64_t *value);
bool slice_unsigned(struct slice field, uint64_t *value);

/* Cuts the first line, trimmed, off the text. False if the text is empty. */
bool slice_next_line(struct slice *text, struct slice *line);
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

/* Passes over the rest of an overlong line. */
void lines_skip_rest(struct source *source);

#endif
