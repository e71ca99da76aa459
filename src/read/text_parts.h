/* text_parts.h - splits text into parts of whole records, for the scheduler. A parser takes the records whose
 * names and lanes its state has learnt from earlier parts, and leaves the rest for the join. */
#ifndef LANEVIEW_READ_TEXT_PARTS_H
#define LANEVIEW_READ_TEXT_PARTS_H

#include "read/io/lines.h"
#include "read/scheduler.h"

enum { LOOK_BACK_BYTES = 64 };

struct text_part {
    struct slice
        text;       /* padded. `parse` may shorten it, which ends the input and leaves the rest in its source */
    int64_t offset; /* in the source */
    struct input_part *part;
    void *state; /* the parser's */
};

/* `context` is the input's. */
struct text_parser {
    size_t state_size;
    /* The first place from there on at which a record seems to begin, or NULL. It may look back
     * LOOK_BACK_BYTES. For lines, the function itself is NULL. */
    const char *(*next_start)(const void *context, const char *from, const char *end);
    void (*parse)(const void *context, struct text_part *part);
    /* These two hold the load's lock. A state learns after each join, and before it is used for another input.
     */
    void (*join)(void *context, struct text_part *part);
    void (*learn)(void *context, void *state);
    void (*free_state)(void *state);
};

struct text_input {
    struct lines *lines; /* NULL if it cannot be read */
    void *context;
};

struct text_inputs {
    size_t count;
    int64_t bytes; /* of all; INT64_MAX for a pipe or if any is compressed */
    /* Both hold the load's lock. The second may be NULL. */
    struct text_input (*open)(void *context, size_t input);
    void (*close)(void *context, size_t input);
    void *context;
    int stage; /* see part_reader */
    const uint32_t *positions;
};

/* These read records until a source ends, or one is irregular. Lines never are: for them they leave
 * `unterminated` as lines_next would, and give an overlong one as OVERLONG_LINE. */
void text_parts_read_all(struct load *load, const struct text_parser *parser, const struct text_inputs *inputs);
void text_parts_read(struct load *load, const struct text_parser *parser, struct text_input input);

/* How many threads that much text is worth. */
size_t text_parts_workers(const struct load *load, int64_t bytes);
/* What one source adds to `bytes`. */
int64_t text_parts_bytes(const struct source *source);

#endif
