#include "builder/stacker.h"

#include "base/bounds.h"
#include "base/sort.h"

void stacker_init(struct stacker *stacker, size_t fields) {
    *stacker = (struct stacker){.last_start_ns = INT64_MIN, .late.fields = fields};
}

void stacker_free(struct stacker *stacker) {
    vec_each (row, &stacker->rows)
        record_list_free(&row->list);
    vec_free(&stacker->rows);
    record_list_free(&stacker->late);
}

static size_t choose_row(struct stacker *stacker, struct span span) {
    const struct stacker_row *rows = stacker->rows.at;
    while (stacker->depth && rows[stacker->depth - 1].end_ns <= span.start_ns)
        stacker->depth--;
    size_t chosen = stacker->depth;
    for (size_t row = stacker->depth; row-- > 0;) {
        if (rows[row].end_ns <= span.start_ns)
            chosen = row;
        else if (rows[row].end_ns >= span.end_ns)
            break;
        else
            stacker->crossed = true;
    }
    return chosen;
}

bool stacker_add_slowly(struct stacker *stacker, const int64_t *record) {
    struct span span = {record[FIELD_START], record[FIELD_START] + record[FIELD_DURATION]};
    int64_t rank = stacker_rank(record);
    if (span.start_ns < stacker->last_start_ns ||
        (span.start_ns == stacker->last_start_ns && rank < stacker->last_rank))
        return record_list_add(&stacker->late, record);

    size_t chosen = choose_row(stacker, span);
    if (chosen == MAX_ROWS) {
        stacker->too_deep++;
        return true;
    }
    if (!vec_extend(&stacker->rows, chosen + 1)) return false;
    struct stacker_row *row = &stacker->rows.at[chosen];
    row->list.fields = stacker->late.fields;
    row->list.indexed = true;
    if (!record_list_add(&row->list, record)) return false;
    row->end_ns = span.end_ns;
    row->changed = true;
    stacker->depth += chosen == stacker->depth;
    stacker->last_start_ns = span.start_ns;
    stacker->last_rank = rank;
    stacker->placed++;
    return true;
}

bool stacker_last(const struct stacker *stacker, struct interval *last) {
    bool found = false;
    vec_each (row, &stacker->rows) {
        int64_t record[MAX_FIELDS];
        if (!row->list.count) continue;
        record_list_get(&row->list, row->list.count - 1, record);
        if (found && record[FIELD_START] <= last->span.start_ns) continue;
        *last = (struct interval){{record[FIELD_START], row->end_ns}, (uint32_t)record[FIELD_KIND]};
        found = true;
    }
    return found;
}

static int64_t *unpack_list(const struct record_list *list, int64_t *records) {
    for (size_t i = 0; i < list->count; i++, records += list->fields)
        record_list_get(list, i, records);
    return records;
}

/* Unpacks all records, and returns their integers' number. Equal intervals stay in their order of arrival,
 * which is the order of their rows. */
static size_t unpack(const struct stacker *stacker, int64_t *records) {
    int64_t *end = records;
    vec_each (row, &stacker->rows)
        end = unpack_list(&row->list, end);
    return (size_t)(unpack_list(&stacker->late, end) - records);
}

static bool sort_records(const int64_t *records, struct keyed *order, size_t count) {
    if (!sort_keyed(order, count)) return false;
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && order[end].key == order[first].key;)
            end++;
        if (end - first == 1) continue;
        for (size_t i = first; i < end; i++)
            order[i].key = stacker_rank(records + order[i].value);
        if (!sort_keyed(order + first, end - first)) return false;
    }
    return true;
}

bool stacker_rebuild(struct stacker *stacker, struct sieve sieve) {
    enum { LOOK_AHEAD = 16 };
    size_t fields = stacker->late.fields, room = (size_t)stacker->placed + stacker->late.count + 1, count = 0;
    int64_t *records = malloc(room * fields * sizeof *records);
    struct keyed *order = malloc(room * sizeof *order);
    bool rebuilt = records && order;
    for (size_t at = 0, end = rebuilt ? unpack(stacker, records) : 0; at < end; at += fields)
        if (!sieve.keep || sieve.keep(sieve.context, records + at))
            order[count++] = (struct keyed){records[at + FIELD_START], at};
    rebuilt = rebuilt && sort_records(records, order, count);

    struct stacker next;
    stacker_init(&next, fields);
    next.too_deep = stacker->too_deep;
    for (size_t i = 0; rebuilt && i < count; i++) {
        if (i + LOOK_AHEAD < count) __builtin_prefetch(records + order[i + LOOK_AHEAD].value);
        rebuilt = stacker_add(&next, records + order[i].value);
    }
    free(records);
    free(order);
    stacker_free(rebuilt ? stacker : &next);
    if (rebuilt) *stacker = next;
    return rebuilt;
}
