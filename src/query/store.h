/* store.h - the tables as an SQLite database that other programs read. */
#ifndef LANEVIEW_QUERY_STORE_H
#define LANEVIEW_QUERY_STORE_H

#include "query/tables.h"

/* Into a file that is empty. The error says only why it could not be written. */
bool tables_store(struct query_input *input, const char *path, struct error *error);

#endif
