#include "read/swift/shares.h"

#include <inttypes.h>

#include "base/bounds.h"
#include "base/text.h"
#include "base/units.h"
#include "read/swift/task_rows.h"

void swift_expect_rank(struct swift_run *run, int64_t rank) {
    if (rank < 0 || rank >= MAX_RANKS) return;
    run->lowest_rank = min64(run->lowest_rank, rank);
    run->highest_rank = max64(run->highest_rank, rank);
}

/* Where a rank's rows begin. */
struct first_row {
    int64_t rank, offset, lines_before;
    int64_t last_field; /* of a header, the tick rate */
};

typedef VEC(struct first_row) first_row_vec;

/* Goes through the lines that begin in the loader's part of the bytes. False if the ranks there are not in
 * order. */
static bool survey(struct builder *builder, struct source *source, size_t width, first_row_vec *rows,
                   int64_t *line_count) {
    int64_t first = source->offset, size = source->file_size - first, loaders = share_loader_count(builder),
            loader = share_loader(builder), start = first + size / loaders * loader,
            end = loader + 1 < loaders ? start + size / loaders : INT64_MAX;
    source_confine(source, start - (start > first), INT64_MAX);
    if (start > first) lines_skip_rest(source);
    struct lines lines = {.source = source};
    struct slice line;
    for (int64_t offset; (offset = source->offset) < end && lines_next(&lines, &line);
         *line_count = lines.number) {
        int64_t rank = task_rank_of_line(line.at, width), last = rows->count ? vec_last(rows).rank : -1;
        if (rank >= 0 && rank < last) return false;
        if (rank <= last) continue;
        int64_t fields[TASK_FIELDS] = {0};
        if (task_split(line, fields) == width)
            task_normalise(fields, width);
        else
            fields[LAST] = 0;
        builder_check(builder,
                      vec_push(rows, (struct first_row){rank, offset, lines.number - 1, fields[LAST]}));
    }
    return true;
}

bool swift_seek_own_rows(struct swift_run *run, struct lines *lines, size_t width, int64_t *hz) {
    struct builder *builder = run->builder;
    struct source *source = lines->source;
    if (!builder->share || source->decoder) return !builder->share;
    struct first_row top = {0, source->offset, lines->number}, own = {0, source->file_size, 0};
    first_row_vec rows = {0};
    int64_t line_count = 0, end = INT64_MAX;
    bool ordered = !share_any(builder, !survey(builder, source, width, &rows, &line_count));
    int64_t lines_before = top.lines_before + share_sum_before(builder, line_count);
    vec_each (row, &rows)
        row->lines_before += lines_before;
    SHARE_WITH_ALL(builder, &rows);
    /* Once a rank has been dealt out, the ranges must stay. */
    bool in_chunks = share_any(builder, run->ranks.count);
    for (size_t i = 0; !in_chunks && i < rows.count; i++)
        swift_expect_rank(run, rows.at[i].rank);
    for (size_t i = rows.count; i-- > 0;) {
        unsigned loader = swift_loader_of(run, rows.at[i].rank);
        ordered &= !in_chunks && (!i || rows.at[i - 1].rank <= rows.at[i].rank);
        if (loader > share_loader(builder)) end = rows.at[i].offset;
        if (loader >= share_loader(builder)) own = rows.at[i];
    }
    vec_each (row, &rows)
        if (ordered && row->offset < own.offset && row->last_field >= LEAST_TICK_HZ) *hz = row->last_field;
    vec_free(&rows);
    if (!ordered || !share_loader(builder)) own = top;
    source_confine(source, own.offset, ordered ? end : INT64_MAX);
    lines->number = own.lines_before;
    return ordered;
}

void shared_error_add(struct shared_errors *shared, int64_t line, const char *cause) {
    struct input_errors *errors = &shared->errors;
    if (!errors->builder->share) {
        input_error_add(errors, line, cause);
        return;
    }
    struct held_error held = {errors->last = line};
    snprintf(held.cause, sizeof held.cause, "%s", cause);
    if (errors->count++ < LISTED_ERRORS) builder_check(errors->builder, vec_push(&shared->held, held));
}

static int compare_lines(const void *a, const void *b) {
    return compare64(((const struct held_error *)a)->line, ((const struct held_error *)b)->line);
}

void swift_join_lines(struct shared_errors *shared, struct lines *lines) {
    struct input_errors *errors = &shared->errors;
    struct builder *builder = errors->builder;
    int64_t count = share_sum(builder, errors->count), last = share_most(builder, errors->last);
    SHARE_WITH_ALL(builder, &shared->held);
    vec_sort(&shared->held, compare_lines);
    errors->count = 0;
    vec_each (held, &shared->held) {
        share_position(builder, STAGE_TASKS, held->line);
        input_error_add(errors, held->line, held->cause);
    }
    vec_free(&shared->held);
    errors->count = count;
    errors->last = last;
    lines->number = share_most(builder, lines->number);
    lines->unterminated = share_any(builder, lines->unterminated);
    share_position(builder, STAGE_TASKS, lines->number + 1);
}

static int compare_ranks(const void *a, const void *b) {
    const struct swift_rank *first = a, *second = b;
    return first->met != second->met ? compare64(first->met, second->met)
                                     : compare64(first->group, second->group);
}

void swift_meet_ranks(struct swift_run *run) {
    struct builder *builder = run->builder;
    if (!builder->share) return;
    vec_each (rank, &run->ranks)
        if (!swift_owns(run, rank->number))
            builder_stop(
                builder,
                builder_text(
                    builder,
                    "rows of rank %" PRId64
                    " lie in a file that is named for another rank, so the run cannot be shared among processes; use `laneview pack`",
                    rank->number));
    SHARE_WITH_ALL(builder, &run->ranks);
    if (builder->stopped) return;
    vec_sort(&run->ranks, compare_ranks);
    dict_free(&run->rank_numbers);
    vec_each (rank, &run->ranks) {
        builder_check(builder, dict_add(&run->rank_numbers, &rank->number, sizeof rank->number) != NO_ID);
        if (swift_owns(run, rank->number)) continue;
        rank->group = NO_ID;
        rank->task_lanes = (id_vec){0};
    }
}
