#include "builder/stacker.h"

#include "base/bounds.h"
#include "base/sort.h"

void stacker_init(struct stacker *stacker, size_t fields, struct spill *spill) {
    *stacker = (struct stacker){.last_start_ns = INT64_MIN, .late = {.fields = fields, .spill = spill}};
}

void stacker_free(struct stacker *stacker) {
    vec_each (row, &stacker->rows)
        record_list_free(&row->list);
    vec_free(&stacker->rows);
    record_list_free(&stacker->late);
}

bool stacker_copy(struct stacker *copy, const struct stacker *stacker) {
    memcpy(copy, stacker, sizeof *copy);
    bool ok = vec_copy(&copy->rows, &stacker->rows);
    for (size_t i = 0; i < copy->rows.count; i++)
        ok &= record_list_copy(&copy->rows.at[i].list, &stacker->rows.at[i].list);
    return record_list_copy(&copy->late, &stacker->late) && ok;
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
        (span.start_ns == stacker->last_start_ns && rank < stacker->last_rank)) {
        stacker->late_from_ns =
            stacker->late.count ? min64(stacker->late_from_ns, span.start_ns) : span.start_ns;
        return record_list_add(&stacker->late, record);
    }

    size_t chosen = choose_row(stacker, span);
    if (chosen == MAX_ROWS) {
        stacker->too_deep++;
        return true;
    }
    if (!vec_extend(&stacker->rows, chosen + 1)) return false;
    struct stacker_row *row = &stacker->rows.at[chosen];
    row->list.fields = stacker->late.fields;
    row->list.indexed = true;
    row->list.spill = stacker->late.spill;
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
