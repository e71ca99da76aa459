#include "read/io/source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/bounds.h"
#include "base/text.h"
#include "read/io/checksums.h"

enum { FIRST_READ = 4096, READ_BYTES = 128 << 10, PIPE_BYTES = 1 << 20, STALL_MS = 20 };

struct decoder {
    ZSTD_DStream *zstd; /* NULL for gzip */
    z_stream gzip;
    bool inside;  /* a frame or member has begun and not ended */
    bool drained; /* no output is waiting */
    int64_t produced;
    size_t taken, size;
    unsigned char input[READ_BYTES];
};

static size_t end_with(struct source *source, const char *problem, const char *detail) {
    if (!source->ended) snprintf(source->damage, sizeof source->damage, "%s%s", problem, detail);
    source->ended = true;
    return 0;
}

static size_t read_file(struct source *source, void *into, size_t room) {
    for (bool stalled = false; !source->ended; stalled = true) {
        if (source->report_progress && !source->report_progress(source->progress_context, source, stalled)) {
            source->stopped = source->ended = true;
            break;
        }
        if (!source->regular && poll(&(struct pollfd){source->descriptor, POLLIN, 0}, 1, STALL_MS) <= 0)
            continue;
        if (source->checksums) checksums_cover(source->checksums, source->descriptor, source->file_bytes, room);
        ssize_t size =
            read(source->descriptor, into, min_size(room, (size_t)(source->end - source->file_bytes)));
        if (size < 0 && (errno == EINTR || errno == EAGAIN)) continue;
        if (size < 0) return end_with(source, "reading failed: ", strerror(errno));
        source->file_bytes += size;
        return (size_t)size;
    }
    return 0;
}

static size_t decode_zstd(struct source *source, struct decoder *decoder, void *into, size_t room) {
    ZSTD_inBuffer in = {decoder->input, decoder->size, decoder->taken};
    ZSTD_outBuffer out = {into, room, 0};
    size_t result = ZSTD_decompressStream(decoder->zstd, &out, &in);
    ZSTD_ErrorCode code = ZSTD_getErrorCode(result);
    if (code == ZSTD_error_memory_allocation)
        end_with(source, "memory ran out", "");
    else if (code == ZSTD_error_frameParameter_windowTooLarge)
        end_with(
            source,
            "its zstd window is longer than the limit of 128 MiB; pipe `zstd -dc --long=31` into `laneview -`",
            "");
    else if (ZSTD_isError(result))
        end_with(source,
                 "the zstd data is damaged, so what was read may be wrong too: ", ZSTD_getErrorName(result));
    if (in.pos != decoder->taken || out.pos) decoder->inside = result != 0;
    decoder->taken = in.pos;
    return out.pos;
}

static size_t decode_gzip(struct source *source, struct decoder *decoder, void *into, size_t room) {
    z_stream *stream = &decoder->gzip;
    /* Tapes and some copying tools pad a file with zeros, and no member begins with one. */
    while (!decoder->inside && decoder->taken < decoder->size && !decoder->input[decoder->taken])
        decoder->taken++;
    stream->next_in = decoder->input + decoder->taken;
    stream->avail_in = (uInt)(decoder->size - decoder->taken);
    stream->next_out = into;
    stream->avail_out = (uInt)room;
    int result = inflate(stream, Z_NO_FLUSH);
    if (result == Z_STREAM_END)
        inflateReset(stream);
    else if (result == Z_MEM_ERROR)
        end_with(source, "memory ran out", "");
    else if (result != Z_OK && result != Z_BUF_ERROR)
        end_with(source, "the gzip data is damaged, so what was read may be wrong too: ",
                 stream->msg ? stream->msg : "no reason given");
    if (result != Z_BUF_ERROR) decoder->inside = result != Z_STREAM_END;
    decoder->taken = decoder->size - stream->avail_in;
    return room - stream->avail_out;
}

static size_t decode(struct source *source, char *into, size_t room) {
    struct decoder *decoder = source->decoder;
    size_t size = 0;
    while (!size && !source->ended) {
        if (decoder->taken == decoder->size && decoder->drained) {
            decoder->taken = 0;
            if (!(decoder->size = read_file(source, decoder->input, sizeof decoder->input)))
                return decoder->inside && !source->growing
                           ? end_with(source, "the compressed data is cut short", "")
                           : 0;
        }
        size = (decoder->zstd ? decode_zstd : decode_gzip)(source, decoder, into, room);
        decoder->drained = size < room;
    }
    decoder->produced += (int64_t)size;
    if (decoder->produced > FREE_GROWTH_BYTES && decoder->produced / MAX_GROWTH > source->file_bytes)
        end_with(
            source,
            "it unpacks to more than 200 times its size, the limit; if it is a real trace, unpack it first",
            "");
    return size;
}

static size_t produce(struct source *source, char *into, size_t room) {
    size_t size =
        source->decoder ? decode(source, into, min_size(room, 1 << 24)) : read_file(source, into, room);
    source->ended |= !size;
    return size;
}

/* Reads the first bytes, and hands them to a decoder if they ask for one. */
static void start(struct source *source) {
    char_vec *buffer = &source->buffer;
    source->started = true;
    for (size_t size = 1; size && buffer->count < 4; buffer->count += size)
        size = read_file(source, buffer->at + buffer->count, FIRST_READ - buffer->count);
    bool gzip = !memcmp(buffer->at, "\x1f\x8b", 2);
    bool zstd = !memcmp(buffer->at, "\x28\xb5\x2f\xfd", 4) || !memcmp(buffer->at, "\x50\x2a\x4d\x18", 4);
    if (!gzip && !zstd) return;
    struct decoder *decoder = source->decoder = calloc(1, sizeof *decoder);
    if (decoder) memcpy(decoder->input, buffer->at, decoder->size = buffer->count);
    buffer->count = 0;
    if (!decoder ||
        (zstd ? !(decoder->zstd = ZSTD_createDStream()) : inflateInit2(&decoder->gzip, 16 + MAX_WBITS) != Z_OK))
        end_with(source, "memory ran out", "");
}

struct source *source_open(const char *path, struct error *error) {
    bool standard = !strcmp(path, "-");
    /* Without O_NONBLOCK, opening a named pipe would wait for its writer where nothing can cancel it. */
    int descriptor =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3) : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    struct source *source = descriptor >= 0 && !fstat(descriptor, &status) ? calloc(1, sizeof *source) : NULL;
    if (!source || !vec_extend(&source->buffer, FIRST_READ + TEXT_PADDING)) {
        error_set(error, "cannot open %s: %s", path, strerror(errno));
        if (descriptor >= 0) close(descriptor);
        free(source);
        return NULL;
    }
    source->buffer.count = 0;
    source->name = standard ? "standard input" : path;
    source->descriptor = descriptor;
    source->end = INT64_MAX;
    source->regular = S_ISREG(status.st_mode);
    source->file_size = source->regular ? status.st_size : 0;
    if (source->regular) source->file_start = lseek(descriptor, 0, SEEK_CUR);
    if (S_ISFIFO(status.st_mode)) fcntl(descriptor, F_SETPIPE_SZ, PIPE_BYTES);
    return source;
}

void source_close(struct source *source) {
    if (!source) return;
    if (source->decoder) {
        ZSTD_freeDStream(source->decoder->zstd);
        inflateEnd(&source->decoder->gzip);
    }
    close(source->descriptor);
    vec_free(&source->buffer);
    free(source->decoder);
    free(source);
}

void source_fill(struct source *source, size_t wanted) {
    char_vec *buffer = &source->buffer;
    if (!source->started) start(source);
    if (source->taken) memmove(buffer->at, buffer->at + source->taken, buffer->count -= source->taken);
    source->taken = 0;
    while (buffer->count < wanted && !source->ended) {
        size_t room = source->offset ? READ_BYTES : FIRST_READ; /* a folder's files are mostly just looked at */
        if (vec_reserve(buffer, buffer->count + room + TEXT_PADDING))
            buffer->count += produce(source, buffer->at + buffer->count, room);
        else
            end_with(source, "memory ran out", "");
    }
    memset(buffer->at + buffer->count, 0, TEXT_PADDING);
}

bool source_skip(struct source *source, uint64_t size) {
    for (size_t available = 1; size && available; size -= min_size(size, available)) {
        source_peek(source, 1, &available);
        source_take(source, min_size(size, available));
    }
    return !size;
}

void source_skip_mark(struct source *source) {
    size_t available;
    if (text_starts(source_peek(source, 3, &available), "\xEF\xBB\xBF")) source_take(source, 3);
}

size_t source_read(struct source *source, char *into, size_t room) {
    if (!source->started) source_fill(source, 1);
    size_t size = min_size(room, source->buffer.count - source->taken);
    memcpy(into, source->buffer.at + source->taken, size);
    source_take(source, size);
    /* Bytes without a line end are of no use to a caller on their own, so a pipe may be waited for. */
    if (size < room && !source->ended && (source->regular || !memchr(into, '\n', size))) {
        size_t more = produce(source, into + size, room - size);
        source->offset += (int64_t)more;
        size += more;
    }
    return size;
}

size_t source_plain_bytes_left(const struct source *source) {
    return source->regular && !source->decoder && !source->ended
               ? (size_t)max64(min64(source->file_size - source->file_start, source->end) - source->offset, 0)
               : 0;
}

size_t source_read_at(const struct source *source, char *into, size_t size, int64_t offset) {
    size = min_size(size, (size_t)max64(source->end - offset, 0));
    if (source->checksums) checksums_cover(source->checksums, source->descriptor, offset, size);
    return (size_t)max64(pread(source->descriptor, into, size, source->file_start + offset), 0);
}

bool source_progress_at(struct source *source, int64_t offset) {
    source->file_bytes = offset;
    if (source->report_progress && !source->report_progress(source->progress_context, source, false))
        source->stopped = source->ended = true;
    return !source->stopped;
}

void source_seek(struct source *source, int64_t offset) {
    source->buffer.count = source->taken = 0;
    memset(source->buffer.at, 0, TEXT_PADDING);
    source->file_bytes = source->offset = offset;
    if (lseek(source->descriptor, source->file_start + offset, SEEK_SET) < 0)
        end_with(source, "reading failed: ", strerror(errno));
}

void source_confine(struct source *source, int64_t offset, int64_t end) {
    source->ended = source->stopped || *source->damage;
    source->end = end;
    source_seek(source, offset);
}

void source_unread(struct source *source, const char *bytes, size_t size) {
    char_vec *buffer = &source->buffer;
    size_t left = buffer->count - source->taken;
    if (!vec_reserve(buffer, left + size + TEXT_PADDING)) {
        end_with(source, "memory ran out", "");
        return;
    }
    memmove(buffer->at + size, buffer->at + source->taken, left);
    memcpy(buffer->at, bytes, size);
    buffer->count = left + size;
    memset(buffer->at + buffer->count, 0, TEXT_PADDING);
    source->taken = 0;
    source->offset -= (int64_t)size;
}
