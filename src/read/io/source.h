/* source.h - the bytes of a file or pipe, decompressed if they are gzip or zstd. One thread at a time. */
#ifndef LANEVIEW_READ_IO_SOURCE_H
#define LANEVIEW_READ_IO_SOURCE_H

#include "base/error.h"
#include "base/slice.h"
#include "base/vec.h"

struct checksums;
struct decoder;

struct source {
    const char *name;
    int64_t offset;     /* of the next byte, in the decompressed stream */
    int64_t file_bytes; /* taken from the file so far */
    int64_t file_start; /* where in the file it began, as standard input may anywhere */
    int64_t file_size;  /* when it was opened; 0 for a pipe */
    int64_t end;        /* the offset at which a file that is not compressed is taken to end */
    bool growing;       /* it is being written, so a last line without its end is not there yet */
    bool ended;
    bool stopped;     /* by `report_progress`: the end is not the file's */
    char damage[200]; /* why it ended early, if it did */

    /* Called before each read, and every few milliseconds while a pipe is silent. False ends the source. */
    bool (*report_progress)(void *context, struct source *source, bool stalled);
    void *progress_context;

    struct checksums *checksums; /* if set, they cover all that is read */

    int descriptor;
    bool regular, started;
    struct decoder *decoder;
    char_vec buffer;
    size_t taken; /* of the buffer */
};

/* "-" is standard input. */
struct source *source_open(const char *path, struct error *error);
void source_close(struct source *source);

void source_fill(struct source *source, size_t wanted);

/* The next bytes, padded, without taking them: at least `wanted` unless the source ends first. They stay valid
 * until the next peek or read. */
static inline const char *source_peek(struct source *source, size_t wanted, size_t *available) {
    if (source->buffer.count - source->taken < wanted) source_fill(source, wanted);
    *available = source->buffer.count - source->taken;
    return source->buffer.at + source->taken;
}

/* Takes bytes that were peeked at. */
static inline void source_take(struct source *source, size_t size) {
    source->taken += size;
    source->offset += (int64_t)size;
}

/* Passes over any number of bytes. False if the source ends first. */
bool source_skip(struct source *source, uint64_t size);
/* Passes over a UTF-8 byte order mark, if one is next. */
void source_skip_mark(struct source *source);

/* Takes what is ready, waiting only if nothing is. 0 at the end. */
size_t source_read(struct source *source, char *into, size_t room);
/* How much is left of a file that is not compressed; 0 for any other source. The next three are for such a
 * file. */
size_t source_plain_bytes_left(const struct source *source);
/* Any thread. It moves nothing, and gives less than `size` only at the end or a fault. */
size_t source_read_at(const struct source *source, char *into, size_t size, int64_t offset);
/* Calls `report_progress` as a read at that offset would. */
bool source_progress_at(struct source *source, int64_t offset);
void source_seek(struct source *source, int64_t offset);
/* Makes it give those bytes alone, even if it has come to its end. */
void source_confine(struct source *source, int64_t offset, int64_t end);

/* Gives back the last bytes of a read. */
void source_unread(struct source *source, const char *bytes, size_t size);

#endif
