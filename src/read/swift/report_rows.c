#include "read/swift/report_rows.h"

enum { STRETCH_LINES = 2048 };

static bool add_row(struct report_rows *rows, const struct mpiuse_line *line) {
    struct slice name = line->fields[MPIUSE_SUBTYPE_NAME];
    struct mpiuse_row row = {.stic = mpiuse_number(line, MPIUSE_STIC),
                             .etic = mpiuse_number(line, MPIUSE_ETIC),
                             .step = mpiuse_number(line, MPIUSE_STEP),
                             .tag = mpiuse_number(line, MPIUSE_TAG),
                             .bytes = llabs(mpiuse_number(line, MPIUSE_SIZE)),
                             .rank = line->rank,
                             .other = line->other,
                             .type = (int32_t)mpiuse_number(line, MPIUSE_TYPE),
                             .subtype = (int32_t)mpiuse_number(line, MPIUSE_SUBTYPE),
                             .send = line->send,
                             .posted = line->posted};
    uint32_t *last = &rows->recent_names[(uint32_t)row.subtype % COUNT_OF(rows->recent_names)];
    if (!*last || !slice_is(name, dict_key(&rows->names, *last - 1)))
        *last = dict_add(&rows->names, name.at, name.size) + 1;
    row.name = *last - 1;
    return row.name != NO_ID && vec_push(&rows->rows, row);
}

static bool add_line(struct report_rows *rows, struct slice line, int64_t number) {
    struct report_remark remark = {rows->rows.count, number};
    struct mpiuse_line row;
    if (!line.size || *line.at == '#') {
        struct slice count = slice_after(slice_after(line, "Number"), "requests:");
        if (!count.at) return true;
        remark.has_count = slice_integer(slice_trim(count), &remark.count);
    } else if (!(remark.problem = mpiuse_parse(line, &row))) {
        return add_row(rows, &row);
    }
    return vec_push(&rows->remarks, remark);
}

bool report_rows_scan(struct report_rows *rows, struct lines *lines) {
    struct slice line;
    for (int i = 0; i < STRETCH_LINES && !(rows->ended = !lines_next(lines, &line)); i++)
        if (!add_line(rows, slice_trim(line), lines->number)) return false;
    return true;
}

void report_rows_free(struct report_rows *rows) {
    vec_free(&rows->rows);
    vec_free(&rows->remarks);
    dict_free(&rows->names);
}
