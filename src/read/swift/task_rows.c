#include "read/swift/task_rows.h"

#include "base/bounds.h"
#include "base/scan.h"
#include "base/text.h"

enum { FEWEST_FIELDS = 10 };

size_t task_split(struct slice line, int64_t *values) {
    struct slice fields[TASK_FIELDS];
    size_t count = slice_split(line, fields, TASK_FIELDS);
    if (count < FEWEST_FIELDS || count > TASK_FIELDS) return 0;
    for (size_t i = 0; i < count; i++)
        if (!slice_integer(fields[i], &values[i]) && !slice_unsigned(fields[i], (uint64_t *)&values[i]))
            return 0;
    return count;
}

int64_t task_rank_of_line(const char *line, size_t width) {
    if (width < 12) return 0;
    while (*line == ' ' || *line == '\t')
        line++;
    int64_t rank = is_digit(*line) ? 0 : -1;
    for (; is_digit(*line) && rank < MAX_RANKS; line++)
        rank = rank * 10 + *line - '0';
    return rank < MAX_RANKS && (*line == ' ' || *line == '\t') ? rank : -1;
}

void task_normalise(int64_t *fields, size_t width) {
    int64_t last = fields[width - 1];
    if (width < 12) {
        memmove(fields + 1, fields, 10 * sizeof *fields);
        fields[RANK] = fields[FLAGS] = 0;
    }
    bool old_header = fields[THREAD] < 0 || (width == 12 && !fields[TYPE]);
    fields[LAST] = width % 2 || old_header ? last : -1;
}

/* False unless it is a task whose rank, thread and kind the parser knows. */
static inline bool take_task(struct task_parser *parser, struct task_line *line, struct batch *batch) {
    int64_t *fields = line->fields, record[TASK_RECORD_FIELDS];
    if (fields[RANK] != parser->rank.number || fields[LAST] >= LEAST_TICK_HZ ||
        (uint64_t)fields[THREAD] >= parser->rank.task_lanes.count || (uint64_t)fields[TYPE] >= CACHED_TYPES ||
        (uint64_t)fields[SUBTYPE] >= CACHED_SUBTYPES || !fields[TIC] || !fields[TOC])
        return false;
    uint32_t lane = parser->rank.task_lanes.at[fields[THREAD]] - 1,
             kind = parser->kinds[fields[TYPE]][fields[SUBTYPE]] - 1;
    bool transfer = flag_at(&parser->transfers, kind);
    if (lane == NO_ID || kind == NO_ID || task_record(&parser->rank, fields, kind, transfer, record))
        return false;
    int64_t *room = batch_record(batch, lane, TASK_RECORD_FIELDS);
    if (room) memcpy(room, record, sizeof record);
    count_task(&parser->sums, &parser->rank, parser->step, fields, record);
    if (!transfer) return true;
    line->placed = true;
    fields[TIC] = record[FIELD_START];
    fields[THREAD] = lane;
    batch->failed |= !vec_push(&parser->left, *line);
    return true;
}

/* The first loader takes the lines that are of no rank. */
static bool is_of_another_loader(struct task_layout layout, const char *line) {
    int64_t rank = task_rank_of_line(line, layout.width);
    return rank < 0 ? share_loader(layout.picking->builder) : !swift_owns(layout.picking, rank);
}

void task_parse_part(struct task_layout layout, struct task_parser *parser, struct slice text,
                     struct batch *batch) {
    size_t width = max_size(layout.width, FEWEST_FIELDS);
    bool taking = parser->ready;
    parser->left.count = parser->line_count = 0;
    parser->sums = (struct task_sums){.least_tick = UINT64_MAX};
    for (const char *at = text.at, *end = at + text.size, *next; at < end; at = next) {
        struct task_line line;
        line.problem = NULL;
        line.index = parser->line_count++;
        line.placed = false;
        if (layout.picking && is_of_another_loader(layout, at)) {
            next = (const char *)memchr(at, '\n', (size_t)(end - at)) + 1;
            continue;
        }
        if (!(next = scan_line(at + (*at == ' '), width, line.fields))) {
            struct slice rest = {at, (size_t)(end - at)}, row;
            slice_next_line(&rest, &row);
            next = rest.at;
            if (!row.size || *row.at == '#') continue;
            if (slice_is(row, OVERLONG_LINE))
                line.problem = OVERLONG_CAUSE;
            else if (task_split(row, line.fields) != width)
                line.problem = "it does not have as many integer fields as the first row";
        }
        if (!line.problem) task_normalise(line.fields, width);
        if (line.problem || !(taking = taking && take_task(parser, &line, batch)))
            batch->failed |= !vec_push(&parser->left, line);
    }
}
