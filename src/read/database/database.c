#include "read/database/database.h"

#include <errno.h>
#include <limits.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/text.h"

enum { STEPS_A_CHECK = 100000, STEPS_A_BYTE = 200 };

/* Pages that point at each other can make a small file seem to have rows without end. */
static int check_progress(void *context) {
    struct connection *connection = context;
    return (connection->steps_left -= STEPS_A_CHECK) < 0 || cancelled(connection->load->observer->cancel);
}

/* A writable schema is what lets SQLite read a file that is shorter than its header says. */
int database_connect(const struct database *database, struct connection *connection) {
    static const int SETTINGS[][2] = {{SQLITE_DBCONFIG_ENABLE_VIEW, 0},
                                      {SQLITE_DBCONFIG_ENABLE_TRIGGER, 0},
                                      {SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0},
                                      {SQLITE_DBCONFIG_DQS_DML, 0},
                                      {SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1}};
    *connection = (struct connection){NULL, database->load,
                                      STEPS_A_BYTE * (int64_t)database->size + 100 * (int64_t)STEPS_A_CHECK};
    int status = sqlite3_open_v2(database->uri, &connection->sqlite,
                                 SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
    sqlite3 *sqlite = connection->sqlite;
    for (size_t i = 0; !status && i < COUNT_OF(SETTINGS); i++)
        status = sqlite3_db_config(sqlite, SETTINGS[i][0], SETTINGS[i][1], NULL);
    if (!status) status = sqlite3_drop_modules(sqlite, NULL);
    if (!status)
        sqlite3_progress_handler(sqlite, STEPS_A_CHECK, check_progress, connection),
            sqlite3_limit(sqlite, SQLITE_LIMIT_LENGTH, MAX_EVENT_BYTES);
    if (!status && database->copy)
        status = sqlite3_deserialize(sqlite, "main", database->copy, (int64_t)database->size,
                                     (int64_t)database->size, SQLITE_DESERIALIZE_READONLY);
    if (!status) status = sqlite3_exec(sqlite, "SELECT count(*) FROM sqlite_master", NULL, NULL, NULL);
    return status;
}

/* SQLite needs to seek. The copy is marked as having no write-ahead log. */
static bool copy_to_file(struct database *database, struct source *source) {
    FILE *file = tmpfile();
    bool written = file;
    for (size_t size = 1; written && size; source_take(source, size), database->size += size) {
        const char *bytes = source_peek(source, 1, &size);
        written = fwrite(bytes, 1, size, file) == size;
    }
    written = written && !fseek(file, 18, SEEK_SET) && fwrite("\1\1", 2, 1, file) && !fflush(file);
    void *copy = written ? mmap(NULL, database->size, PROT_READ, MAP_SHARED, fileno(file), 0) : MAP_FAILED;
    if (copy == MAP_FAILED)
        error_set(&database->load->error, "%s must be unpacked to a temporary file, which failed: %s",
                  database->name, strerror(errno));
    else
        database->copy = copy;
    if (file) fclose(file);
    return database->copy;
}

bool database_open(struct database *database, struct load *load, struct input *input) {
    struct source *source = load_open(load, input);
    *database = (struct database){load, input->path, .uri = "file:"};
    if (!source) return false;
    database->name = builder_path(&load->builder, source->name);
    size_t size;
    const char *head = source_peek(source, 1, &size); /* which finds out whether it is compressed */
    if (size >= 18) database->page_bytes = (uint8_t)head[16] << 8 | (uint8_t)head[17] << 16;
    bool plain = source->regular && !source->decoder && strcmp(input->path, "-"),
         ready = plain || copy_to_file(database, source);
    char log[PATH_MAX + 8];
    struct stat status;
    for (const char *at = plain ? input->path : ":memory:"; *at; at++)
        text_append(database->uri, sizeof database->uri, "%%%02X", (unsigned char)*at);
    if (plain)
        text_append(database->uri, sizeof database->uri, "?immutable=1"),
            database->size = (size_t)source->file_size;
    snprintf(log, sizeof log, "%s-wal", input->path);
    if (plain && !stat(log, &status) && status.st_size)
        builder_warn(&load->builder,
                     "%s is still open in another program, and what is only in its write-ahead log is left out",
                     database->name);
    if (plain) database->uncounted_bytes = max64(source->file_size - source->file_bytes, 0);
    load_close(load, source);
    if (!ready) return false;
    int fault = database_connect(database, &database->scans);
    if (!fault) fault = database_connect(database, &database->lookups);
    return !fault || FAIL(&load->error, "%s is an SQLite file whose list of tables is cut or damaged: %s",
                          database->name, sqlite3_errstr(fault));
}

void database_count_bytes(struct database *database, int64_t bytes) {
    bytes = min64(bytes, database->uncounted_bytes);
    database->uncounted_bytes -= bytes;
    database->load->closed_bytes += bytes;
}

void database_close(struct database *database) {
    database_count_bytes(database, INT64_MAX);
    for (sqlite3_stmt *statement;
         database->lookups.sqlite && (statement = sqlite3_next_stmt(database->lookups.sqlite, NULL));)
        sqlite3_finalize(statement);
    sqlite3_close(database->scans.sqlite);
    sqlite3_close(database->lookups.sqlite);
    if (database->copy) munmap(database->copy, database->size);
    if (database->skipped)
        builder_warn(&database->load->builder,
                     "%s: rows without a usable time, or that end before they start, were left out: %s",
                     database->name, format_count(database->skipped).text);
}

sqlite3_stmt *connection_prepare(const struct connection *connection, char *text) {
    sqlite3_stmt *statement = NULL;
    if (text) sqlite3_prepare_v2(connection->sqlite, text, -1, &statement, NULL);
    sqlite3_free(text);
    return statement;
}

static struct slice text_at(sqlite3_stmt *statement, int column) {
    const char *text = (const char *)sqlite3_column_text(statement, column);
    return text ? slice_of(text) : (struct slice){NULL};
}

void database_list_tables(struct database *database, const char *prefix, text_vec *names) {
    struct builder *builder = &database->load->builder;
    sqlite3_stmt *statement = connection_prepare(
        &database->lookups,
        sqlite3_mprintf(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage AND instr(name, %Q) = 1 ORDER BY 1",
            prefix));
    while (statement && sqlite3_step(statement) == SQLITE_ROW && !builder->stopped)
        builder_check(builder,
                      vec_push(names, builder_path(builder, (const char *)sqlite3_column_text(statement, 0))));
    sqlite3_finalize(statement);
}

/* The pragma leaves out generated columns, whose expressions are the file's. */
bool database_has(struct database *database, const char *table, const char *column) {
    sqlite3_stmt *statement =
        sqlite3_table_column_metadata(database->lookups.sqlite, NULL, table, NULL, NULL, NULL, NULL, NULL, NULL)
            ? NULL
            : connection_prepare(&database->lookups, sqlite3_mprintf("PRAGMA table_info(%Q)", table));
    bool found = false;
    while (statement && !found && sqlite3_step(statement) == SQLITE_ROW)
        found = slice_is(text_at(statement, 1), column);
    sqlite3_finalize(statement);
    return found;
}

const char *database_column(struct database *database, const char *table, const char *column) {
    return database_has(database, table, column) ? column : "NULL";
}

struct slice database_look_up(struct database *database, struct database_lookup *lookup, const char *table,
                              const char *column, const char *key, int64_t id) {
    if (!lookup->statement && !lookup->failed) {
        if (database_has(database, table, column) && database_has(database, table, key))
            lookup->statement = connection_prepare(
                &database->lookups,
                sqlite3_mprintf("SELECT \"%w\" FROM \"%w\" WHERE \"%w\" = ?", column, table, key));
        lookup->failed = !lookup->statement;
    }
    if (lookup->failed || database->lookups.steps_left < 0) return (struct slice){NULL};
    sqlite3_reset(lookup->statement);
    sqlite3_bind_int64(lookup->statement, 1, id);
    return sqlite3_step(lookup->statement) == SQLITE_ROW ? text_at(lookup->statement, 0) : (struct slice){NULL};
}
