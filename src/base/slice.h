/* slice.h - stretches of text, and their fields. */
#ifndef LANEVIEW_BASE_SLICE_H
#define LANEVIEW_BASE_SLICE_H

#include "base/core.h"

/* Zero bytes that follow a padded text, so that scanners may read past its end. */
enum { TEXT_PADDING = 128 };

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
/* Of a command line, the base name of its program. The rest may hold secrets. */
struct slice slice_program(struct slice command);
/* Takes what stands before the first separator, or all, off the text. */
struct slice slice_take_field(struct slice *text, const char *separator);
/* Without a byte order mark in front. */
struct slice slice_without_mark(struct slice slice);
/* Without white space at either end, or a byte order mark in front. */
struct slice slice_trim(struct slice slice);
/* Stores up to `room` fields; returns how many there are. */
size_t slice_split(struct slice line, struct slice *fields, size_t room);
bool slice_integer(struct slice field, int64_t *value);
bool slice_unsigned(struct slice field, uint64_t *value);

/* Cuts the first line, trimmed, off the text. False if the text is empty. */
bool slice_next_line(struct slice *text, struct slice *line);

#endif
