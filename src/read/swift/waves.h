/* waves.h - reads the files of a set side by side, ahead of their turns, into drafts. The builder rests
 * meanwhile. In its turn each file is opened as always, and its reader takes what it can use of the draft. So
 * the result is that of one thread. */
#ifndef LANEVIEW_READ_SWIFT_WAVES_H
#define LANEVIEW_READ_SWIFT_WAVES_H

#include "read/swift/run.h"

struct swift_input {
    struct input *input;
    int64_t rank;
    void *draft; /* NULL if there is none */
    void (*free_draft)(void *draft);
    /* How far it has been read ahead: */
    int64_t line_count, offset, file_bytes;
    bool whole;
};

typedef VEC(struct swift_input) swift_input_vec;

struct wave {
    const struct swift_run *run;
    struct swift_input *inputs;
    size_t count, workers, piece_bytes;
    /* False if what it has made is of no use. */
    bool (*draft)(struct wave *wave, struct swift_input *input, struct lines *lines, unsigned worker);
    void *context;
    atomic_size_t unfinished;
    atomic_bool stopped;
    _Atomic int64_t next_pulse_ns;
    int64_t most_resident_bytes;
};

/* Takes the first of the inputs, and more up to so many bytes for each worker. False if reading those side by
 * side does not pay; `count` is set all the same. */
bool wave_plan(struct wave *wave, const struct swift_run *run, struct swift_input *inputs, size_t count,
               size_t bytes_a_worker);
/* Set `draft` first. */
void wave_run(struct wave *wave);

/* For `draft`: notes that it holds all lines so far. False if it should stop. */
bool wave_advance(struct wave *wave, struct swift_input *input, const struct lines *lines);
/* For a reader that has taken over a draft: passes over its lines. */
void wave_skip(const struct swift_input *input, struct lines *lines);
/* Frees the draft, if there is one. */
void wave_forget(struct swift_input *input);

#endif
