#include "query/query.h"

#include <strings.h>

#include "base/slice.h"
#include "base/text.h"
#include "query/functions.h"
#include "query/module.h"
#include "report/tabulation.h"

enum { STEPS_BETWEEN_LOOKS = 1000 };

/* json_each and its like are set up as if they changed the schema's own table, which no statement can. */
static int authorise(void *context, int action, const char *first, const char *second, const char *schema,
                     const char *view) {
    (void)schema, (void)view;
    struct query *query = context;
    bool reads =
        action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE ||
        (action == SQLITE_FUNCTION && strcmp(second, "load_extension") && strcmp(second, "fts3_tokenizer")) ||
        (action == SQLITE_PRAGMA && !strcasecmp(first, "table_info")) ||
        (action == SQLITE_UPDATE && !strcmp(first, "sqlite_master"));
    query->refused |= !reads;
    return reads ? SQLITE_OK : SQLITE_DENY;
}

static int is_cancelled(void *input) {
    return cancelled(((const struct query_input *)input)->cancel);
}

static bool open_database(struct query *query) {
    if (sqlite3_open_v2(":memory:", &query->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) ||
        module_attach(query->database, &query->input) ||
        sql_functions_add(query->database, query->input.cancel))
        return false;
    /* Else a mistyped name in double quotes would silently be a text. */
    sqlite3_db_config(query->database, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_db_config(query->database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_limit(query->database, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_progress_handler(query->database, STEPS_BETWEEN_LOOKS, is_cancelled, &query->input);
    return !sqlite3_set_authorizer(query->database, authorise, query);
}

static void tell_place(const char *sql, int offset, struct error *error) {
    enum { QUOTED_BYTES = 40 };
    if (offset < 0) return;
    int line = 1, column = 1;
    for (const char *at = sql; at < sql + offset; column++)
        if (text_next(&at) == '\n') line++, column = 0;
    text_append(error->text, sizeof error->text, ", at line %d, column %d (%.*s)", line, column,
                (int)min_size(strcspn(sql + offset, "\r\n"), QUOTED_BYTES), sql + offset);
}

void sql_table_tell(const struct sql_table *table, char *text, size_t size) {
    text_append(text, size, "%s%s has", *text ? " " : "", table->name);
    for (struct slice rest = slice_of(table->columns); rest.size;) {
        struct slice column = slice_take_field(&rest, ", "), name = slice_take_field(&column, " ");
        text_append(text, size, " %.*s%s", (int)name.size, name.at, rest.size ? "," : ".");
    }
}

static void tell_what_exists(const struct query *query, const char *sql, struct error *error) {
    const char *message = sqlite3_errmsg(query->database);
    const struct sql_table *table;
    bool of_column = strstr(message, "column"), told = false;
    text_append(error->text, sizeof error->text, ".");
    for (size_t i = 0; of_column && (table = query_table(&query->input, i)); i++)
        if (strcasestr(sql, table->name)) sql_table_tell(table, error->text, sizeof error->text), told = true;
    if (of_column && strchr(sql, '"'))
        text_append(error->text, sizeof error->text, " A text stands in single quotes.");
    if (strstr(message, "no such function"))
        text_append(error->text, sizeof error->text, " Beside SQLite's own there are " SQL_FUNCTION_NAMES ".");
    for (size_t i = 0;
         !told && (of_column || strstr(message, "no such table")) && (table = query_table(&query->input, i));
         i++)
        text_append(error->text, sizeof error->text, "%s%s%s",
                    i                      ? ""
                    : query->input.profile ? " A profile has no timeline; its tables are "
                                           : " The tables are ",
                    table->name, query_table(&query->input, i + 1) ? ", " : ".");
}

static bool explain_mistake(const struct query *query, const char *sql, struct error *error) {
    if (query->refused)
        return FAIL(
            error,
            "a query can only read; `laneview export -o OUT.sqlite` makes a database that can be changed");
    error_set(error, "%s", sqlite3_errmsg(query->database));
#if SQLITE_VERSION_NUMBER >= 3038000
    tell_place(sql, sqlite3_error_offset(query->database), error);
#endif
    tell_what_exists(query, sql, error);
    return false;
}

bool query_prepare(struct query *query, const char *sql, struct error *error) {
    const char *rest = sql;
    if (!open_database(query)) return OUT_OF_MEMORY(error);
    if (sqlite3_prepare_v2(query->database, sql, -1, &query->statement, &rest))
        return explain_mistake(query, sql, error);
    if (!query->statement) return FAIL(error, "there is no statement; try SELECT * FROM intervals LIMIT 10");
    if ((query->refused = !sqlite3_stmt_readonly(query->statement))) return explain_mistake(query, sql, error);
    sqlite3_stmt *second = NULL;
    bool several = sqlite3_prepare_v2(query->database, rest, -1, &second, NULL) || second;
    sqlite3_finalize(second);
    if (several) {
        error_set(error, "a query is one statement, and more follows");
        tell_place(sql, (int)(rest - sql + (ptrdiff_t)strspn(rest, " \t\r\n")), error);
        return false;
    }
    if (sqlite3_bind_parameter_count(query->statement))
        return FAIL(error, "a query has no parameters such as ? or :name; write the value in its place");
    return sqlite3_column_count(query->statement) <= MAX_REPORT_FIELDS ||
           FAIL(error, "the result is past the limit of %d columns", MAX_REPORT_FIELDS);
}

void query_close(struct query *query) {
    sqlite3_finalize(query->statement);
    sqlite3_close(query->database);
    query_input_free(&query->input);
}

/* The result's columns. */
struct heading {
    struct field fields[MAX_REPORT_FIELDS];
    size_t count;
    struct dict names;
    uint32_t lane, start, end, duration, depth; /* those that place a row; NO_ID where there is none */
};

static uint32_t column_named(const struct heading *heading, const char *name, const char *other,
                             const char *third) {
    const char *const names[] = {name, other, third};
    for (size_t i = 0; i < COUNT_OF(names) && names[i]; i++)
        for (uint32_t column = 0; column < heading->count; column++)
            if (!strcasecmp(heading->fields[column].key, names[i])) return column;
    return NO_ID;
}

/* JSON would lose a column whose name is taken, so that gets a number, as in SQLite's own subqueries. */
static bool name_columns(struct heading *heading, sqlite3_stmt *statement) {
    for (; heading->count < (size_t)sqlite3_column_count(statement); heading->count++) {
        const char *own = sqlite3_column_name(statement, (int)heading->count),
                   *name = own ? dict_keep(&heading->names, own) : NULL;
        for (int number = 1; name && heading->names.count == heading->count; number++) {
            char *numbered = sqlite3_mprintf("%s:%d", own, number);
            name = numbered ? dict_keep(&heading->names, numbered) : NULL;
            sqlite3_free(numbered);
        }
        if (!name) return false;
        heading->fields[heading->count] = (struct field){name, name};
    }
    heading->lane = column_named(heading, "lane", "from_lane", NULL);
    heading->start = column_named(heading, "start_ns", "time_ns", "send_ns");
    heading->end = column_named(heading, "end_ns", "receive_ns", NULL);
    heading->duration = column_named(heading, "duration_ns", NULL, NULL);
    heading->depth = column_named(heading, "depth", NULL, NULL);
    return true;
}

static bool number_in(const struct value *values, uint32_t column, int64_t *number) {
    return column != NO_ID && values[column].type == VALUE_NUMBER && (*number = values[column].integer) >= 0;
}

static struct row_target target_of(const struct query_input *input, const struct heading *heading,
                                   const struct value *values) {
    struct row_target target = {TARGET_SPAN};
    const struct trace *trace = input->trace;
    int64_t length_ns, depth;
    if (input->profile || heading->lane == NO_ID || values[heading->lane].type != VALUE_TEXT ||
        !name_index_find(&input->lanes, values[heading->lane].text, &target.id) || target.id == NO_ID ||
        trace->lanes.at[target.id].hidden || !number_in(values, heading->start, &target.span.start_ns) ||
        target.span.start_ns > trace->extent_ns)
        return (struct row_target){TARGET_NONE};
    if (!number_in(values, heading->end, &target.span.end_ns))
        target.span.end_ns =
            sum64(target.span.start_ns, number_in(values, heading->duration, &length_ns) ? length_ns : 0);
    target.span.end_ns = clamp64(target.span.end_ns, target.span.start_ns, trace->extent_ns);
    target.row = number_in(values, heading->depth, &depth) ? (uint32_t)min64(depth, NO_ID) : NO_ID;
    return target;
}

static struct value value_in(sqlite3_stmt *statement, int column) {
    switch (sqlite3_column_type(statement, column)) {
    case SQLITE_INTEGER: return v_number(sqlite3_column_int64(statement, column));
    case SQLITE_FLOAT: return v_real(sqlite3_column_double(statement, column), -1);
    default: return v_text((const char *)sqlite3_column_text(statement, column));
    }
}

bool query_report(struct query *query, struct report *report, struct error *error) {
    struct heading heading = {.count = 0};
    int code = name_columns(&heading, query->statement) ? sqlite3_step(query->statement) : SQLITE_NOMEM;
    bool begun = code == SQLITE_ROW || code == SQLITE_DONE;
    if (begun) report_table_begin(report, "rows", "", heading.fields, heading.count);
    for (;
         code == SQLITE_ROW && !report->failed && !(report->table ? report->table->full : ferror(report->out));
         code = sqlite3_step(query->statement)) {
        struct value values[MAX_REPORT_FIELDS] = {{0}};
        for (size_t i = 0; i < heading.count; i++)
            values[i] = value_in(query->statement, (int)i);
        if (report->table) report->place = target_of(&query->input, &heading, values);
        report_row(report, values);
    }
    if (begun) report_table_end(report);
    dict_free(&heading.names);
    if (code == SQLITE_NOMEM) return OUT_OF_MEMORY(error);
    return code == SQLITE_ROW || code == SQLITE_DONE || FAIL(error, "%s", sqlite3_errmsg(query->database));
}
