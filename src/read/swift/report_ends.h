/* report_ends.h - the message ends of one MPI-use report, kept as text with the keys that SWIFT's matcher gives
 * them. Different reports may be read at the same time. */
#ifndef LANEVIEW_READ_SWIFT_REPORT_ENDS_H
#define LANEVIEW_READ_SWIFT_REPORT_ENDS_H

#include <stddef.h>

#include "base/error.h"
#include "base/vec.h"

/* Ends are dealt into shards by the receiving rank, so those of one key are in one shard. */
enum { SHARDS = 32, MOST_ERRORS = 10 };

/* A send's posting or a receive's completion. Its text lies with it, so that one cache miss fetches both. */
struct end {
    int64_t step, stic;
    const struct end *receive; /* these three are for the caller, and start as zero */
    uint32_t sends, receives;
    uint32_t line_size, key_size;
    bool send, scanned; /* as in mpiuse_line */
    char text[];        /* the line and the key, each with a NUL */
};

/* Zero it and set `path`. */
struct report_ends {
    const char *path;
    char_vec bytes;             /* the ends, one after the other */
    VEC(size_t) shards[SHARDS]; /* places in `bytes` */
    bool read;
    struct error error, damage;
    int64_t good, bad, unterminated_line;
    struct {
        int64_t line;
        const char *problem;
    } errors[MOST_ERRORS];
};

static inline size_t end_size(size_t line_size, size_t key_size) {
    const size_t unit = _Alignof(struct end);
    return (offsetof(struct end, text) + line_size + key_size + 2 + unit - 1) / unit * unit;
}

static inline struct end *end_at(const struct report_ends *report, size_t place) {
    return (void *)(report->bytes.at + place);
}

static inline const char *key_of(const struct end *end) {
    return end->text + end->line_size + 1;
}

/* Sets `read`, or else `error`. Prints nothing. */
void report_ends_read(struct report_ends *report);
/* Whether it held something, but not a single row. */
static inline bool report_ends_foreign(const struct report_ends *report) {
    return !report->good && (report->bad || *report->damage.text);
}

/* Says on standard error what was left out. */
void report_ends_warn(const struct report_ends *report);
void report_ends_free(struct report_ends *report);

#endif
