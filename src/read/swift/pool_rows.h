/* pool_rows.h - the rows of a threadpool dump, and what any thread can make of a part of them. */
#ifndef LANEVIEW_READ_SWIFT_POOL_ROWS_H
#define LANEVIEW_READ_SWIFT_POOL_ROWS_H

#include "builder/batch.h"
#include "read/swift/run.h"

enum { FIELD_SIZE = FIELD_EXTRA + 1, POOL_FIELDS };

/* Problems that are no fault, told apart by their address. */
extern const char NOT_A_ROW[], ANOTHER_HEADER[];

struct pool_line {
    int64_t record[POOL_FIELDS]; /* the kind's place holds the start tick until the line is joined */
    const char *problem;
    struct slice name;
    uint32_t index; /* in its part */
    int32_t thread; /* -1 for a whole call */
};

/* The elements of one function's whole calls and of its chunks. SWIFT counts them modulo 2^32. */
struct elements {
    uint32_t called, in_chunks;
};

struct kind_elements {
    uint32_t kind;
    struct elements elements;
};

/* What a parser has learnt, has added up in its part, and has left for the join. */
struct pool_parser {
    struct dict names;
    id_vec kinds, lanes; /* as the run's and the pool's; there are no lanes before the origin is known */
    const struct pool *pool;
    size_t lanes_made;
    uint64_t origin_ns, least_tick;
    VEC(struct kind_elements) elements;
    VEC(struct pool_line) left;
    id_vec held_back; /* the threads that have a row among those, as places in `lanes` */
    uint32_t line_count;
};

/* The number after a key of the header's Python dictionary, which is parsed and never run; 0 if absent. */
int64_t pool_header_value(struct slice line, const char *key);
/* False if the line is not the one with that dictionary. */
bool pool_read_header(struct slice line, int64_t *threads, int64_t *hz);

/* What there is no memory for is simply not learnt. */
void pool_parser_learn_names(struct pool_parser *parser, const struct dict *names, const id_vec *kinds);
void pool_parser_free(void *state);

/* Gives the thread, the size and the two ticks of a trimmed line. Returns why it is no row, or NULL. */
const char *pool_split(struct slice text, struct slice *name, int64_t *values);
/* The same, and then its record. */
const char *pool_parse_line(const struct tick_clock *clock, struct slice text, struct pool_line *line);
void pool_parse_part(struct tick_clock clock, struct pool_parser *parser, struct slice text,
                     struct batch *batch);

#endif
