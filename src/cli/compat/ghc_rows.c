#include "cli/compat/ghc_rows.h"

#include <inttypes.h>

#include "base/units.h"
#include "model/intervals/intervals.h"

/* What a key has in the counted range. */
struct share {
    bool exists;
    int64_t total_ns, first_ns;
};

struct making {
    struct ghc_rows *rows;
    const struct script *script;
    const struct statement *statement;
    struct share *shares;
    int64_t until_ns; /* later labels do not count; in the log's time */
};

static bool has_intervals(const struct ghc_rows *rows, uint32_t lane) {
    return lane != NO_ID && rows->trace->lanes.at[lane].row_count;
}

static struct share share_of(const struct ghc_rows *rows, const struct ghc_key *key) {
    if (!has_intervals(rows, key->lane)) return (struct share){0};
    struct cursor cursor = cursor_seek(rows->trace, key->lane, 0, rows->counted.start_ns);
    struct interval first;
    if (!cursor_take(&cursor, rows->counted.end_ns, &first)) return (struct share){0};
    return (struct share){true, row_covered_ns(rows->trace, key->lane, 0, rows->counted),
                          max64(first.span.start_ns, rows->counted.start_ns)};
}

static bool has_matching_name(const struct making *making, const struct ghc_key *key,
                              const struct pattern *pattern) {
    const struct ghc_log *log = making->rows->log;
    for (uint32_t at = key->newest_label; at != NO_ID; at = log->labels.at[at].older)
        if (log->labels.at[at].time_ns <= making->until_ns && pattern_matches(pattern, log->labels.at[at].text))
            return true;
    return pattern_matches(pattern, label_printf("%" PRId64, key->number).text);
}

static bool selects(const struct making *making, const struct selector *selector, const struct ghc_key *key) {
    switch (selector->type) {
    case SELECT_GC: return key->type == KEY_GC;
    case SELECT_THREAD: return key->type == KEY_THREAD && key->number == selector->thread;
    case SELECT_USER: return key->type == KEY_USER && !key->number && !strcmp(key->label, selector->label);
    case SELECT_ALL_USERS: return key->type == KEY_USER;
    case SELECT_ALL_THREADS: return key->type == KEY_THREAD;
    default:
        return key->type == KEY_THREAD &&
               has_matching_name(making, key, selector->pattern) == (selector->type == SELECT_MATCHING);
    }
}

static int compare_keys(const void *a, const void *b, void *context) {
    const struct making *making = context;
    const struct ghc_key *first = &making->rows->log->keys.at[*(const uint32_t *)a],
                         *second = &making->rows->log->keys.at[*(const uint32_t *)b];
    struct share one = making->shares[*(const uint32_t *)a], other = making->shares[*(const uint32_t *)b];
    int order = making->statement->order == BY_TOTAL   ? compare64(other.total_ns, one.total_ns)
                : making->statement->order == BY_START ? compare64(one.first_ns, other.first_ns)
                                                       : 0;
    if (!order) order = compare64(first->type, second->type);
    if (!order) order = strcmp(first->label, second->label);
    return order ? order : compare64(first->number, second->number);
}

static const char *name_of(const struct making *making, const struct ghc_key *key) {
    if (key->type != KEY_THREAD) return key->type == KEY_GC ? "GC" : key->label;
    char name[MAX_NAME_BYTES];
    ghc_thread_name(making->rows->log, key, making->until_ns, name, sizeof name);
    return dict_keep(&making->rows->names, name);
}

static bool add_row(const struct making *making, const char *name, size_t first, size_t count) {
    struct ghc_rows *rows = making->rows;
    struct ghc_row row = {name, making->statement->type == STATEMENT_SECTION, first, count, 0};
    for (size_t i = first; i < first + count; i++)
        row.total_ns = sum64(row.total_ns, making->shares[rows->members.at[i]].total_ns);
    return name && vec_push(&rows->rows, row);
}

static bool add_statement(struct making *making) {
    struct ghc_rows *rows = making->rows;
    const struct statement *statement = making->statement;
    const struct ghc_key *keys = rows->log->keys.at;
    size_t first = rows->members.count;
    if (statement->type == STATEMENT_SECTION) return add_row(making, statement->title, first, 0);
    const struct selector *selectors = making->script->selectors.at + statement->first;
    for (uint32_t id = 0; id < rows->log->keys.count; id++) {
        bool selected = false;
        for (size_t i = 0; i < statement->count && !selected &&
                           (making->shares[id].exists || statement->type == STATEMENT_ONE);
             i++)
            selected = selects(making, &selectors[i], &keys[id]);
        if (selected && !vec_push(&rows->members, id)) return false;
    }
    size_t count = rows->members.count - first;
    if (count) qsort_r(rows->members.at + first, count, sizeof *rows->members.at, compare_keys, making);
    if (statement->type == STATEMENT_SUM || statement->title)
        return add_row(making, statement->title ? statement->title : "TOTAL", first, count);
    if (statement->type == STATEMENT_ONE && !count)
        return add_row(making,
                       selectors->label
                           ? selectors->label
                           : dict_keep(&rows->names, label_printf("%" PRId64, selectors->thread).text),
                       first, 0);
    for (size_t i = first; i < first + count; i++)
        if (!add_row(making, name_of(making, &keys[rows->members.at[i]]), i, 1)) return false;
    return true;
}

bool ghc_rows_make(struct ghc_rows *rows, const struct script *script) {
    struct making making = {.rows = rows,
                            .script = script,
                            .shares = allocate(rows->log->keys.count, sizeof(struct share)),
                            .until_ns = rows->counted.end_ns + rows->trace->zero_ns};
    bool ok = making.shares;
    rows->rows.count = rows->members.count = 0;
    for (size_t id = 0; ok && id < rows->log->keys.count; id++)
        making.shares[id] = share_of(rows, &rows->log->keys.at[id]);
    for (size_t i = 0; ok && i < script->statements.count; i++) {
        making.statement = &script->statements.at[i];
        ok = add_statement(&making);
    }
    free(making.shares);
    return ok;
}

static void add_bucket(void *context, int64_t bucket, const struct bucket_part *parts, size_t count) {
    int64_t *cell = &((struct ghc_rows *)context)->cells.at[bucket];
    for (size_t i = 0; i < count; i++)
        *cell = sum64(*cell, parts[i].ns);
}

/* A row's last cell is the one that its last interval ends in, even if nothing of it lies there. */
static size_t cells_of(const struct ghc_rows *rows, uint32_t lane) {
    struct span range = rows->grid.range;
    struct cursor cursor = cursor_seek(rows->trace, lane, 0, range.end_ns);
    struct interval last;
    if (!cursor_take(&cursor, range.end_ns, &last) &&
        !(cursor_previous(&cursor) && cursor_peek(&cursor, &last)))
        return 0;
    return last.span.end_ns < range.start_ns
               ? 0
               : (size_t)((min64(last.span.end_ns, range.end_ns) - range.start_ns) / rows->grid.bucket_ns) + 1;
}

bool ghc_rows_measure(struct ghc_rows *rows, const struct ghc_row *row) {
    rows->cells.count = 0;
    rows->buckets.trace = rows->trace;
    rows->buckets.grid = rows->grid;
    rows->buckets.visit = add_bucket;
    rows->buckets.context = rows;
    for (size_t i = row->first; i < row->first + row->count; i++) {
        uint32_t lane = rows->log->keys.at[rows->members.at[i]].lane;
        if (!has_intervals(rows, lane)) continue;
        size_t cells = cells_of(rows, lane);
        if (!vec_extend(&rows->cells, cells) || !buckets_visit_lane(&rows->buckets, lane)) return false;
    }
    return true;
}

void ghc_rows_free(struct ghc_rows *rows) {
    vec_free(&rows->rows);
    vec_free(&rows->members);
    vec_free(&rows->cells);
    dict_free(&rows->names);
    buckets_free(&rows->buckets);
}
