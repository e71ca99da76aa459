#include "model/stacker.h"

#include "base/bounds.h"
#include "base/sort.h"

void stacker_init(struct stacker *stacker, size_t fields) {
    *stacker = (struct stacker){.last_start_ns = INT64_MIN, .late.fields = fields};
}

void stacker_free(struct stacker *stacker) {
    vec_each (row, &stacker->rows)
        row_writer_free(&row->writer);
    vec_free(&stacker->rows);
    pile_clear(&stacker->late);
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
        return pile_add(&stacker->late, record);

    size_t chosen = choose_row(stacker, span);
    if (chosen == MAX_ROWS) {
        stacker->too_deep++;
        return true;
    }
    if (!vec_extend(&stacker->rows, chosen + 1)) return false;
    struct stacker_row *row = &stacker->rows.at[chosen];
    row->writer.fields = stacker->late.fields;
    if (!row_write(&row->writer, record)) return false;
    row->end_ns = span.end_ns;
    row->changed = true;
    stacker->depth += chosen == stacker->depth;
    stacker->last_start_ns = span.start_ns;
    stacker->last_rank = rank;
    stacker->placed++;
    return true;
}

/* Unpacks all records. Equal intervals stay in their order of arrival, which is the order of their rows. */
static size_t unpack(const struct stacker *stacker, int64_t *records) {
    size_t fields = stacker->late.fields, count = 0;
    vec_each (row, &stacker->rows) {
        vec_each (block, &row->writer.blocks)
            for (size_t i = 0; i < (*block)->count; i++)
                block_record(*block, i, records + fields * count++);
        if (row->writer.tail.count)
            memcpy(records + fields * count, row->writer.tail.at, row->writer.tail.count * sizeof *records);
        count += row->writer.tail.count / fields;
    }
    for (size_t i = 0; i < stacker->late.count; i++)
        pile_get(&stacker->late, i, records + fields * count++);
    return count;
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

bool stacker_rebuild(struct stacker *stacker, bool (*keep)(const int64_t *)) {
    enum { LOOK_AHEAD = 16 };
    size_t fields = stacker->late.fields, room = (size_t)stacker->placed + stacker->late.count + 1, count = 0;
    int64_t *records = malloc(room * fields * sizeof *records);
    struct keyed *order = malloc(room * sizeof *order);
    bool rebuilt = records && order;
    for (size_t at = 0, end = rebuilt ? unpack(stacker, records) * fields : 0; at < end; at += fields)
        if (!keep || keep(records + at)) order[count++] = (struct keyed){records[at + FIELD_START], at};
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
