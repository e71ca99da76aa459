#include "query/module.h"

#include <math.h>

#include "base/bounds.h"
#include "base/text.h"

static const struct sql_table *const TABLES[] = {
    &LANES_TABLE,    &KINDS_TABLE,   &INTERVALS_TABLE, &MESSAGES_TABLE, &MARKS_TABLE,
    &COUNTERS_TABLE, &SAMPLES_TABLE, &STATES_TABLE,    &PATH_TABLE,     &TIMERS_TABLE};

/* A pass for each kind is quicker than SQLite's sorting up to about so many. */
enum { MOST_KIND_PASSES = 128 };

/* What a condition says. A plan is a text with one of these for each. */
enum bound { BOUND_NONE, BOUND_LANE = 'l', BOUND_KIND = 'k', BOUND_FROM = 'f', BOUND_TO = 't', BOUND_AT = 'a' };

struct virtual_table {
    sqlite3_vtab base;
    const struct sql_table *table;
    struct query_input *input;
};

struct virtual_cursor {
    sqlite3_vtab_cursor base;
    const struct sql_table *table;
    struct table_pass pass;
    bool ended;
};

const struct sql_table *query_table(const struct query_input *input, size_t index) {
    for (size_t i = 0; i < COUNT_OF(TABLES); i++)
        if ((!input->trace || TABLES[i]->of != (input->profile ? OF_TRACES : OF_PROFILES)) && !index--)
            return TABLES[i];
    return NULL;
}

static int connect_table(sqlite3 *database, void *input, int count, const char *const *words,
                         sqlite3_vtab **made, char **error) {
    (void)count, (void)error;
    const struct sql_table *const *table = TABLES;
    while (strcmp((*table)->name, words[2]))
        table++;
    char schema[400];
    snprintf(schema, sizeof schema, "CREATE TABLE x(%s)", (*table)->columns);
    int code = sqlite3_declare_vtab(database, schema);
    struct virtual_table *own = code ? NULL : malloc(sizeof *own);
    if (!own) return code ? code : SQLITE_NOMEM;
    *own = (struct virtual_table){.table = *table, .input = input};
    *made = &own->base;
    return SQLITE_OK;
}

/* Were it the same function, SQLite would also make a table of the module's own name. */
static int create_table(sqlite3 *database, void *input, int count, const char *const *words,
                        sqlite3_vtab **made, char **error) {
    return connect_table(database, input, count, words, made, error);
}

static int disconnect_table(sqlite3_vtab *table) {
    free(table);
    return SQLITE_OK;
}

static enum bound bound_of(const struct sql_table *table, sqlite3_index_info *info, int index) {
    int column = info->aConstraint[index].iColumn + 1, operator= info->aConstraint[index].op;
    if (!info->aConstraint[index].usable || !column) return BOUND_NONE;
    if (column == table->start_column || column == table->end_column) {
        if (operator== SQLITE_INDEX_CONSTRAINT_GT || operator== SQLITE_INDEX_CONSTRAINT_GE) return BOUND_FROM;
        if (operator== SQLITE_INDEX_CONSTRAINT_LT || operator== SQLITE_INDEX_CONSTRAINT_LE) return BOUND_TO;
        return operator== SQLITE_INDEX_CONSTRAINT_EQ ? BOUND_AT : BOUND_NONE;
    }
    if (operator!= SQLITE_INDEX_CONSTRAINT_EQ || sqlite3_stricmp(sqlite3_vtab_collation(info, index), "BINARY"))
        return BOUND_NONE;
    return column == table->lane_column ? BOUND_LANE : column == table->kind_column ? BOUND_KIND : BOUND_NONE;
}

static enum row_order order_of(const struct virtual_table *own, const sqlite3_index_info *info) {
    const struct query_input *input = own->input;
    if (own->table != &INTERVALS_TABLE || info->nOrderBy != 1 || info->aOrderBy->desc) return IN_ANY_ORDER;
    if (info->aOrderBy->iColumn + 1 == own->table->start_column) return IN_ORDER_OF_START;
    return info->aOrderBy->iColumn + 1 == own->table->kind_column && !input->kinds.inexact &&
                   input->kinds_by_name.count <= MOST_KIND_PASSES
               ? IN_ORDER_OF_KIND
               : IN_ANY_ORDER;
}

/* The estimates only have to make SQLite put a table whose index serves a join on the inside. */
static int plan_pass(sqlite3_vtab *base, sqlite3_index_info *info) {
    const struct virtual_table *own = (struct virtual_table *)base;
    const struct trace *trace = own->input->trace;
    char *bounds = info->idxStr = sqlite3_malloc(info->nConstraint + 1);
    if (!bounds) return SQLITE_NOMEM;
    int used = 0;
    for (int i = 0; i < info->nConstraint; i++)
        if ((bounds[used] = (char)bound_of(own->table, info, i))) info->aConstraintUsage[i].argvIndex = ++used;
    bounds[used] = '\0';
    bool from = strpbrk(bounds, "fa"), to = strpbrk(bounds, "ta"), timed = own->table->start_column;
    double lanes = trace ? (double)trace->lanes.count + 1 : 1,
           kinds = trace ? (double)trace->kinds.count + 1 : 1,
           rows = timed && trace            ? (double)trace->count / (own->table == &INTERVALS_TABLE ? 1 : 4)
                  : own->table->kind_column ? kinds
                                            : lanes;
    if (strchr(bounds, BOUND_LANE)) rows /= lanes, lanes = 1;
    rows /= from && to ? 10000 : from || to ? 2 : 1;
    double kept = strchr(bounds, BOUND_KIND) ? rows / kinds : rows;
    info->estimatedRows = (sqlite3_int64)kept + 1;
    info->estimatedCost = 1 + kept + (timed ? lanes + rows / 20 : 0);
    info->needToFreeIdxStr = true;
    info->orderByConsumed = (info->idxNum = (int)order_of(own, info)) != IN_ANY_ORDER;
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **made) {
    const struct virtual_table *own = (struct virtual_table *)base;
    struct virtual_cursor *cursor = malloc(sizeof *cursor);
    if (!cursor) return SQLITE_NOMEM;
    *cursor = (struct virtual_cursor){.table = own->table, .pass.input = own->input};
    *made = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *cursor) {
    pass_free(&((struct virtual_cursor *)cursor)->pass);
    free(cursor);
    return SQLITE_OK;
}

static int advance_cursor(sqlite3_vtab_cursor *base) {
    struct virtual_cursor *cursor = (struct virtual_cursor *)base;
    cursor->ended = !cursor->table->next(&cursor->pass);
    cursor->pass.started = true;
    return cancelled(cursor->pass.input->cancel) ? SQLITE_INTERRUPT
           : cursor->pass.failed                 ? SQLITE_NOMEM
                                                 : SQLITE_OK;
}

/* False if no row can meet the condition. A value of another type than the column's is left to SQLite's own
 * comparison. */
static bool narrow(struct table_pass *pass, enum bound bound, sqlite3_value *value) {
    int type = sqlite3_value_type(value);
    if (bound == BOUND_LANE || bound == BOUND_KIND) {
        const char *name = type == SQLITE_TEXT ? (const char *)sqlite3_value_text(value) : NULL;
        return !name || (bound == BOUND_LANE ? name_index_find(&pass->input->lanes, name, &pass->lane)
                                             : name_index_find(&pass->input->kinds, name, &pass->kind));
    }
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) return type != SQLITE_NULL;
    int64_t time_ns = clamp64(sqlite3_value_int64(value), -MAX_TIME_NS, 2 * MAX_TIME_NS);
    if (bound != BOUND_TO) pass->window.start_ns = max64(pass->window.start_ns, time_ns - 1);
    if (bound != BOUND_FROM) pass->window.end_ns = min64(pass->window.end_ns, time_ns + 1);
    return true;
}

static int start_pass(sqlite3_vtab_cursor *base, int order, const char *bounds, int count,
                      sqlite3_value **values) {
    struct virtual_cursor *cursor = (struct virtual_cursor *)base;
    struct table_pass *pass = &cursor->pass;
    pass->lane = pass->kind = NO_ID;
    pass->window = pass->input->range;
    pass->order = (enum row_order)order;
    pass->part = pass->index = pass->end = pass->kinds_done = 0;
    pass->started = cursor->ended = false;
    for (int i = 0; i < count; i++)
        cursor->ended |= !narrow(pass, (enum bound)bounds[i], values[i]);
    return cursor->ended ? SQLITE_OK : advance_cursor(base);
}

static int has_ended(sqlite3_vtab_cursor *cursor) {
    return ((struct virtual_cursor *)cursor)->ended;
}

/* Other programs refuse a database with text that is no UTF-8. */
static void give_mended(sqlite3_context *result, const char *text) {
    char *mended = malloc(3 * strlen(text) + 1), *end = mended;
    while (mended && *text)
        end += text_encode(text_next(&text), end);
    if (mended)
        sqlite3_result_text(result, mended, (int)(end - mended), free);
    else
        sqlite3_result_error_nomem(result);
}

static int give_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column) {
    struct virtual_cursor *cursor = (struct virtual_cursor *)base;
    struct value value =
        cursor->table->value ? cursor->table->value(&cursor->pass, column) : cursor->pass.values[column];
    if (value.type == VALUE_NUMBER)
        sqlite3_result_int64(result, value.integer);
    else if (value.type == VALUE_REAL)
        sqlite3_result_double(result, value.real);
    else if (value.type == VALUE_TEXT && !text_is_utf8(value.text))
        give_mended(result, value.text);
    else if (value.type == VALUE_TEXT) /* NOLINTNEXTLINE(performance-no-int-to-ptr): SQLite's constant */
        sqlite3_result_text(result, value.text, -1,
                            value.text == cursor->pass.text ? SQLITE_TRANSIENT : SQLITE_STATIC);
    return cursor->pass.failed ? SQLITE_NOMEM : SQLITE_OK;
}

static int give_row_id(sqlite3_vtab_cursor *cursor, sqlite3_int64 *id) {
    *id = ((struct virtual_cursor *)cursor)->pass.row_id;
    return SQLITE_OK;
}

int module_attach(sqlite3 *database, struct query_input *input) {
    static const sqlite3_module MODULE = {.xCreate = create_table,
                                          .xConnect = connect_table,
                                          .xBestIndex = plan_pass,
                                          .xDisconnect = disconnect_table,
                                          .xDestroy = disconnect_table,
                                          .xOpen = open_cursor,
                                          .xClose = close_cursor,
                                          .xFilter = start_pass,
                                          .xNext = advance_cursor,
                                          .xEof = has_ended,
                                          .xColumn = give_column,
                                          .xRowid = give_row_id};
    int code =
        query_input_index(input) ? sqlite3_create_module(database, "trace", &MODULE, input) : SQLITE_NOMEM;
    for (size_t i = 0; !code && query_table(input, i); i++)
        code = sqlite3_exec(
            database,
            label_printf("CREATE VIRTUAL TABLE temp.%s USING trace", query_table(input, i)->name).text, NULL,
            NULL, NULL);
    return code;
}
