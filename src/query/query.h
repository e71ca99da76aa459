/* query.h - one SQL statement over a trace or a profile. It can only read. Any thread. */
#ifndef LANEVIEW_QUERY_QUERY_H
#define LANEVIEW_QUERY_QUERY_H

#include "query/tables.h"

/* Zero it, and set the first four members of its input. */
struct query {
    struct query_input input;
    struct sqlite3 *database;
    struct sqlite3_stmt *statement;
    bool refused; /* it would have done more than read */
};

/* The index-th of the tables that the input has; NULL past the last. */
const struct sql_table *query_table(const struct query_input *input, size_t index);

/* Adds its name and its columns to the text. */
void sql_table_tell(const struct sql_table *table, char *text, size_t size);

/* An error names the place of the mistake, and the tables or columns that exist. Close the query either way. */
bool query_prepare(struct query *query, const char *sql, struct error *error);
/* Streams the result into the table "rows". Rows with a lane and a time have targets. */
bool query_report(struct query *query, struct report *report, struct error *error);
void query_close(struct query *query);

#endif
