/* scan.c - reads a query's rows in parts. A plain table whose rows are numbered without a gap is read by all
 * cores, each with a connection of its own. From the first part that is short, and for any other query, one
 * core reads on. */
#include <sqlite3.h>
#include <stdarg.h>

#include "base/text.h"
#include "read/database/database.h"
#include "read/scheduler.h"

enum { ROWS_A_PART = 2048, BYTES_A_WORKER = 8 << 20, MOST_WORKERS = 4 /* more would wait for the join */ };

struct query {
    struct connection *connection;
    sqlite3_stmt *statement;
    bool has_text;
    int columns, status;
    struct rows *filling;
};

/* The value of a text is where it begins among the texts, each of which is ended by a NUL. */
struct rows {
    int64_t values[ROWS_A_PART * MOST_COLUMNS];
    size_t count;
    char_vec texts;
    int columns, pages; /* the latter were read for them */
    bool failed;
    struct connection connection; /* these two are for a range of numbers */
    struct query range;
};

struct scanning {
    struct database *database;
    struct database_scan scan;
    const char *text;
    struct query rest;
    atomic_bool met_gap;
    int64_t visited;
};

/* A function in the query gets a row's values at once, while each column of a result costs a call with checks.
 */
static void keep_row(sqlite3_context *context, int count, sqlite3_value **values) {
    const struct query *query = sqlite3_user_data(context);
    struct rows *rows = query->filling;
    int numbers = count - query->has_text;
    int64_t *kept = rows->values + rows->count * (size_t)count;
    for (int i = 0; i < numbers; i++)
        kept[i] = sqlite3_value_type(values[i]) <= SQLITE_FLOAT ? sqlite3_value_int64(values[i]) : SQL_NULL;
    if (!query->has_text) return;
    const char *text = (const char *)sqlite3_value_text(values[numbers]);
    kept[numbers] = text ? (int64_t)rows->texts.count : SQL_NULL;
    rows->failed |= text && !vec_append(&rows->texts, text, strlen(text) + 1);
}

/* Its statement stays NULL if that fails. */
static void prepare(struct query *query, const char *text, const char *condition) {
    sqlite3_stmt *plain = connection_prepare(query->connection, sqlite3_mprintf("%s", text));
    char names[8 * MOST_COLUMNS] = "";
    query->columns = sqlite3_column_count(plain);
    sqlite3_finalize(plain);
    for (int i = 0; i < query->columns; i++)
        text_append(names, sizeof names, "%sc%d", i ? ", " : "", i);
    if (plain && !sqlite3_create_function(query->connection->sqlite, "keep_row", -1,
                                          SQLITE_UTF8 | SQLITE_DIRECTONLY, query, keep_row, NULL, NULL))
        query->statement = connection_prepare(
            query->connection,
            sqlite3_mprintf("WITH q(%s) AS (%s %s) SELECT keep_row(%s) FROM q", names, text, condition, names));
}

static void fill(struct query *query, struct input_part *part) {
    static const char PADDING[TEXT_PADDING];
    struct rows *rows = query->filling = part->state;
    rows->count = rows->texts.count = 0;
    rows->columns = query->columns;
    while (rows->count < ROWS_A_PART && rows->texts.count < MAX_EVENT_BYTES && query->status == SQLITE_ROW &&
           (query->status = sqlite3_step(query->statement)) == SQLITE_ROW)
        rows->count++;
    part->batch.failed |= rows->failed || !vec_append(&rows->texts, PADDING, sizeof PADDING);
    sqlite3_db_status(query->connection->sqlite, SQLITE_DBSTATUS_CACHE_MISS, &rows->pages, &(int){0}, true);
}

static void visit_rows(void *context, struct input_part *part) {
    struct scanning *scanning = context;
    const struct rows *rows = part->state;
    database_count_bytes(scanning->database, rows->pages * scanning->database->page_bytes);
    for (size_t i = 0; i < rows->count && !scanning->database->load->builder.stopped; i++) {
        struct database_row row = {rows->values + i * (size_t)rows->columns};
        int64_t place = row.values[rows->columns - 1];
        if (scanning->scan.has_text && place != SQL_NULL) row.text = slice_of(rows->texts.at + place);
        scanning->scan.visit(scanning->scan.context, row);
    }
    scanning->visited += (int64_t)rows->count;
}

static enum split read_on(void *context, struct input_part *part) {
    struct scanning *scanning = context;
    fill(&scanning->rest, part);
    return ((struct rows *)part->state)->count && load_progress(scanning->database->load) ? SPLIT_PART
                                                                                          : SPLIT_END;
}

static enum split take_range(void *context, struct input_part *part) {
    (void)part;
    const struct scanning *scanning = context;
    return !scanning->met_gap && load_progress(scanning->database->load) ? SPLIT_PART : SPLIT_END;
}

static void read_range(const void *context, struct input_part *part) {
    const struct scanning *scanning = context;
    struct rows *rows = part->state;
    struct query *range = &rows->range;
    if (!range->connection) {
        range->connection = &rows->connection;
        if (!database_connect(scanning->database, range->connection))
            prepare(range, scanning->text,
                    label_printf("WHERE _rowid_ > ?1 AND _rowid_ <= ?1 + %d", ROWS_A_PART).text);
    }
    rows->count = 0;
    if (!range->statement) return;
    sqlite3_reset(range->statement);
    sqlite3_bind_int64(range->statement, 1, (int64_t)part->number * ROWS_A_PART);
    range->status = SQLITE_ROW;
    fill(range, part);
}

static void visit_range(void *context, struct input_part *part) {
    struct scanning *scanning = context;
    if (((struct rows *)part->state)->count < ROWS_A_PART) scanning->met_gap = true;
    if (!scanning->met_gap) visit_rows(context, part);
}

static void free_rows(void *context, void *state) {
    (void)context;
    struct rows *rows = state;
    sqlite3_finalize(rows->range.statement);
    sqlite3_close(rows->connection.sqlite);
    vec_free(&rows->texts);
}

/* Whether the query is of a whole table, with no text, whose numbers begin at 1. */
static bool can_be_split(const struct scanning *scanning, const char *format) {
    struct database *database = scanning->database;
    if (scanning->scan.has_text || format[strlen(format) - 1] != '"' ||
        database_has(database, scanning->scan.table, "_rowid_"))
        return false;
    sqlite3_stmt *least = connection_prepare(
        &database->scans, sqlite3_mprintf("SELECT min(_rowid_) FROM \"%w\"", scanning->scan.table));
    bool from_one = least && sqlite3_step(least) == SQLITE_ROW && sqlite3_column_int64(least, 0) == 1;
    sqlite3_finalize(least);
    return from_one;
}

void database_scan(struct database *database, struct database_scan scan, const char *format, ...) {
    struct load *load = database->load;
    va_list arguments;
    va_start(arguments, format);
    char *text = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    if (!builder_check(&load->builder, text)) return;
    struct scanning scanning = {
        database, scan, text, {&database->scans, .has_text = scan.has_text, .status = SQLITE_ROW}};
    unsigned workers =
        (unsigned)min_size(min_size(load_workers(load), MOST_WORKERS), database->size / BYTES_A_WORKER + 1);
    if (workers > 1 && can_be_split(&scanning, format))
        schedule_parts(load, &(struct part_reader){take_range, read_range, visit_range, NULL, free_rows,
                                                   sizeof(struct rows), &scanning, 1, 1, workers});
    prepare(&scanning.rest, text,
            scanning.visited ? label_printf("WHERE _rowid_ > %lld", (long long)scanning.visited).text : "");
    if (scanning.rest.statement)
        schedule_parts(load, &(struct part_reader){read_on, NULL, visit_rows, NULL, free_rows,
                                                   sizeof(struct rows), &scanning, 1, 1, workers});
    if (scanning.rest.status != SQLITE_DONE && !load->builder.stopped) {
        load->builder.trace->about.incomplete = true;
        builder_warn(&load->builder, "%s: table %.100s: row %lld: %.200s; the rest of it is lost",
                     database->name, scan.table, (long long)scanning.visited + 1,
                     sqlite3_errmsg(database->scans.sqlite));
    }
    sqlite3_finalize(scanning.rest.statement);
    sqlite3_free(text);
}
