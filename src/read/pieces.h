/* pieces.h - parses text on all cores. It is cut into pieces of whole records. Any thread reads a piece and
 * parses it, and turns what it can into intervals by itself, going by what its slot has learnt from earlier
 * pieces. The pieces are then committed one at a time, in order, which deals with the rest: all that is new,
 * rare or wrong. So the result is that of one thread. */
#ifndef LANEVIEW_READ_PIECES_H
#define LANEVIEW_READ_PIECES_H

#include "builder/batch.h"
#include "read/io/lines.h"
#include "read/reader.h"

struct piece_parser {
    size_t state_size; /* each slot has a state, zeroed at first, that outlasts its pieces */
    /* The first place from there on at which a record seems to begin, or NULL. It may look back PIECE_CONTEXT
     * bytes. For lines, the function itself is NULL. */
    const char *(*next_start)(const void *context, const char *from, const char *end);
    /* Any thread; must not touch the builder. The text is padded. Returns how much of it was taken. Less than
     * all ends the run, and leaves the rest in the source. */
    size_t (*parse)(const void *context, void *state, struct slice text, struct batch *batch);
    /* These run one at a time, with the load's lock held. `offset` is the text's in the source. */
    void (*commit)(void *context, void *state, struct slice text, int64_t offset, struct batch *batch);
    void (*learn)(void *context, void *state);
    void (*finish)(void *context, void *state);
    void *context;
};

enum { PIECE_CONTEXT = 64 };

size_t pieces_size(const struct load *load);

/* Reads records until the source ends, or one is irregular. Lines never are: for them it leaves `unterminated`
 * as lines_next would, and gives an overlong one as OVERLONG_LINE. */
void pieces_read(struct load *load, struct lines *lines, const struct piece_parser *parser);

#endif
