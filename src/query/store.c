#include "query/store.h"

#include "query/module.h"

/* The file gets its name only when it is whole, so it needs no journal. */
bool tables_store(struct query_input *input, const char *path, struct error *error) {
    sqlite3 *database = NULL;
    char *plain = sqlite3_mprintf("%s%s", *path == '/' ? "" : "./", path); /* and no URI */
    int code = plain
                   ? sqlite3_open_v2(plain, &database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, "unix-none")
                   : SQLITE_NOMEM;
    if (!code)
        code = sqlite3_exec(database, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF", NULL, NULL, NULL);
    if (!code) code = module_attach(database, input);
    const struct sql_table *table;
    for (size_t i = 0; !code && (table = query_table(input, i)); i++) {
        char sql[600];
        snprintf(sql, sizeof sql, "CREATE TABLE main.%s(%s); INSERT INTO main.%s SELECT * FROM temp.%s",
                 table->name, table->columns, table->name, table->name);
        code = sqlite3_exec(database, sql, NULL, NULL, NULL);
    }
    sqlite3_close(database);
    sqlite3_free(plain);
    return !code || FAIL(error, "%s", sqlite3_errstr(code));
}
