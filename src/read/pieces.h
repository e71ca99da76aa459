/* pieces.h - parses lines on all cores. The text is cut into pieces of whole lines; any thread parses a
 * piece into one record a line, and the pieces are then committed one at a time, in order. */
#ifndef LANEVIEW_READ_PIECES_H
#define LANEVIEW_READ_PIECES_H

#include "read/io/lines.h"
#include "read/reader.h"

/* A piece's records were last touched by another core, so a parser does well to fetch this many ahead. */
enum { PIECE_LOOK_AHEAD = 12 };

struct line_parser {
    size_t record_size;
    /* Parses lines from *text on until `end` or `room` records, and moves *text. The text ends in a line
     * end and is padded. Any thread; must not touch the builder. Returns the number of records. */
    size_t (*parse)(const void *context, const char **text, const char *end, void *records, size_t room);
    /* May point into the text. Runs with the load's lock held. */
    void (*commit)(void *context, void *records, size_t count, int64_t first_line);
    void *context;
};

/* Reads the rest of the lines, and leaves `number` and `unterminated` as lines_next would. */
void pieces_read(struct load *load, struct lines *lines, const struct line_parser *parser);

#endif
