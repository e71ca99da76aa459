/* database.h - an SQLite file as untrusted input. Only its plain tables are read: views, triggers and virtual
 * tables are switched off, nothing is written, and a query may take only so many steps for each byte of the
 * file. */
#ifndef LANEVIEW_READ_DATABASE_DATABASE_H
#define LANEVIEW_READ_DATABASE_DATABASE_H

#include "read/reader.h"

struct sqlite3;
#include <limits.h>

struct sqlite3_stmt;

#define SQL_NULL INT64_MIN

struct connection {
    struct sqlite3 *sqlite;
    struct load *load;
    int64_t steps_left;
};

struct database {
    struct load *load;
    const char *name;
    struct connection scans, lookups; /* which go on at once, on two threads */
    void *copy;                       /* of a file that is compressed or a pipe; or NULL */
    size_t size;
    char uri[3 * PATH_MAX + 32];
    int64_t page_bytes, uncounted_bytes; /* the latter are not yet part of the load's progress */
    int64_t skipped;                     /* rows that made no sense */
};

/* False, with the load's error set, if it cannot be read. Close it either way. */
bool database_open(struct database *database, struct load *load, struct input *input);
void database_close(struct database *database);

/* Opens a further connection, and returns SQLite's status. Close it either way. Any thread. */
int database_connect(const struct database *database, struct connection *connection);
/* NULL if that fails. It frees the text, which is SQLite's. */
struct sqlite3_stmt *connection_prepare(const struct connection *connection, char *text);
/* Towards the load's progress. */
void database_count_bytes(struct database *database, int64_t bytes);

/* The names of its plain tables that begin so. They last as long as the trace. */
void database_list_tables(struct database *database, const char *prefix, text_vec *names);
/* Whether that is a plain table with that stored column. */
bool database_has(struct database *database, const char *table, const char *column);
/* The column's name if the table has it; else "NULL". */
const char *database_column(struct database *database, const char *table, const char *column);

enum { MOST_COLUMNS = 16 };

/* A NULL is SQL_NULL, and so is any value but a number. The text is padded. */
struct database_row {
    const int64_t *values;
    struct slice text;
};

struct database_scan {
    const char *table; /* for a warning */
    bool has_text;     /* the last column is text */
    void (*visit)(void *context, struct database_row row);
    void *context;
};

/* Visits the rows of a query, whose format is sqlite3_mprintf's, while the next are read on another core.
 * Damage ends it with a warning. */
void database_scan(struct database *database, struct database_scan scan, const char *format, ...);

/* A column of text by an id. Zero it; the first lookup prepares it. */
struct database_lookup {
    struct sqlite3_stmt *statement;
    bool failed;
};

/* Valid until the next call; `at` is NULL if there is no such row. */
struct slice database_look_up(struct database *database, struct database_lookup *lookup, const char *table,
                              const char *column, const char *key, int64_t id);

#endif
