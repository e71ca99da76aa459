/* scheduler.h - reads inputs on all cores, with the result of one thread.
 *
 * A reader says how an input splits into parts, how a part is parsed, and what is left to join. Parts are
 * parsed on any thread, without the builder, and their intervals go into a batch. They are then joined one at a
 * time, each input's in order. Joining deals with all that is new, rare or wrong: it makes kinds, lanes and
 * warnings. So a part waits until all earlier inputs are closed, unless it needs none of that. Then its batch
 * is stacked, again on any thread. */
#ifndef LANEVIEW_READ_SCHEDULER_H
#define LANEVIEW_READ_SCHEDULER_H

#include "builder/batch.h"
#include "read/reader.h"

struct input_part {
    size_t input, number; /* both count from 0 */
    bool follows_at_once; /* all earlier parts of the input have been joined */
    bool independent;     /* set it if the join need not wait for earlier inputs */
    bool decoded;         /* set by `split` if that has decompressed it */
    struct batch batch;
    void *state; /* the reader's. It is zeroed at first, and is handed on from part to part */
};

enum { MOST_OPEN_FILES = 256 };

enum split {
    SPLIT_PART,
    SPLIT_WAIT, /* ask again when all earlier parts of the input have been joined */
    SPLIT_END
};

/* All functions but `split` may be NULL. */
struct part_reader {
    /* Finds the next part. For one input, one call runs at a time. What can only be read in sequence is parsed
     * here. */
    enum split (*split)(void *context, struct input_part *part);
    void (*parse)(const void *context, struct input_part *part);
    /* These two hold the load's lock. Every input that has been split is closed, in order, even if the load
     * stops. */
    void (*join)(void *context, struct input_part *part);
    void (*close)(void *context, size_t input);
    void (*free_state)(void *context, void *state);
    size_t state_size;
    void *context;

    size_t input_count;
    size_t most_open; /* inputs at a time */
    unsigned workers;
    /* Under MPI, each loader reads some of the inputs. These are their positions among all: see share_position.
     */
    int stage;
    const uint32_t *positions;
};

void schedule_parts(struct load *load, const struct part_reader *reader);

#endif
