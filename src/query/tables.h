/* tables.h - the model as tables of rows, which module.h lays under SQLite. docs/queries.md says what their
 * columns mean. */
#ifndef LANEVIEW_QUERY_TABLES_H
#define LANEVIEW_QUERY_TABLES_H

#include "analysis/causes/path.h"
#include "base/sort.h"
#include "model/facts/edge_index.h"
#include "model/intervals/intervals.h"
#include "model/profile.h"
#include "report/report.h"

/* Finds a lane or a kind by its name. */
struct name_index {
    struct dict names;
    id_vec ids;   /* for each name; NO_ID if several have it */
    bool inexact; /* some name is not its own alone, or is no UTF-8 */
};

/* What the tables are of. Set the first four or five, and zero the rest, which is worked out when it is first
 * needed.
 */
struct query_input {
    const struct trace *trace;     /* NULL just to check a statement */
    const struct profile *profile; /* that the trace is the chart of; or NULL */
    struct span range;
    const atomic_bool *cancel;
    const struct path *path; /* of that range, if it is at hand */

    struct name_index lanes, kinds;
    id_vec kinds_by_name;
    int64_vec first_rows; /* for each lane, how many rows those before it have */
    VEC(struct lane_segment) segments;
    bool indexed, has_segments;
};

/* False when out of memory. */
bool query_input_index(struct query_input *input);
void query_input_free(struct query_input *input);

/* False if none has that name. The id is NO_ID if the index cannot tell. */
bool name_index_find(const struct name_index *index, const char *name, uint32_t *id);

enum row_order { IN_ANY_ORDER, IN_ORDER_OF_START, IN_ORDER_OF_KIND };

struct found_interval {
    struct cursor cursor;
    struct interval interval;
};

/* A pass over a table. It may give rows that lie outside its bounds, since SQLite checks each. */
struct table_pass {
    struct query_input *input;
    uint32_t lane, kind; /* NO_ID for any */
    struct span window;  /* within the input's range */
    enum row_order order;

    bool started, failed;
    size_t part, index, end; /* mostly a lane, and a place in it */
    int64_t row_id;          /* the same for a row in every pass */
    struct value values[10]; /* of the row, in a table without `value` */
    struct lane_ends ends;
    size_t kinds_done;

    struct found_interval found;
    VEC(struct found_interval) rows;
    timed_index_vec heap;

    FILE *stream; /* for a text that is made when it is asked for */
    char *text;
    size_t text_size;
};

/* Returns the stream, emptied; and then what has been written to it. Memory that runs out fails the pass. */
FILE *pass_begin_text(struct table_pass *pass);
struct value pass_end_text(struct table_pass *pass);
void pass_free(struct table_pass *pass);

static inline int64_t row_id_of(size_t part, uint64_t index) {
    return (int64_t)(part << 38 | index);
}

struct sql_table {
    const char *name;
    const char *columns; /* as CREATE TABLE has them */
    /* 1 + the number of the column; 0 if conditions on it are left to SQLite. A moment has one for both times.
     */
    int lane_column, kind_column, start_column, end_column;
    enum { OF_TRACES, OF_PROFILES, OF_BOTH } of;
    bool (*next)(struct table_pass *pass);                      /* false after the last row */
    struct value (*value)(struct table_pass *pass, int column); /* or NULL */
};

extern const struct sql_table INTERVALS_TABLE, LANES_TABLE, KINDS_TABLE, MESSAGES_TABLE, MARKS_TABLE,
    COUNTERS_TABLE, SAMPLES_TABLE, STATES_TABLE, PATH_TABLE, TIMERS_TABLE;

#endif
