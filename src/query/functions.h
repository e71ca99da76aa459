/* functions.h - what SQL needs for traces beyond SQLite's own functions. */
#ifndef LANEVIEW_QUERY_FUNCTIONS_H
#define LANEVIEW_QUERY_FUNCTIONS_H

#include <sqlite3.h>

#include "base/threads.h"

#define SQL_FUNCTION_NAMES "median, percentile, overlap_ns, union_ns and regexp"

/* Returns SQLite's code. */
int sql_functions_add(sqlite3 *database, const atomic_bool *cancel);

#endif
