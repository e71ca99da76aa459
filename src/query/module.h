/* module.h - the tables as SQLite's virtual tables. */
#ifndef LANEVIEW_QUERY_MODULE_H
#define LANEVIEW_QUERY_MODULE_H

#include <sqlite3.h>

#include "query/query.h"

/* Makes those that the input has in the database's schema `temp`. The input must outlive it. Returns SQLite's
 * code. */
int module_attach(sqlite3 *database, struct query_input *input);

#endif
