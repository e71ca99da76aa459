/* task_rows.h - the rows of a task dump, and what any thread can make of a part of them. */
#ifndef LANEVIEW_READ_SWIFT_TASK_ROWS_H
#define LANEVIEW_READ_SWIFT_TASK_ROWS_H

#include "builder/batch.h"
#include "read/swift/run.h"

/* The fields of an MPI row; other layouts are brought into this one. LAST is a direction, or a header's tick
 * rate. */
enum {
    RANK,
    THREAD,
    TYPE,
    SUBTYPE,
    ALONE,
    TIC,
    TOC,
    GAS_A,
    GAS_B,
    GRAVITY_A,
    GRAVITY_B,
    FLAGS,
    LAST,
    TASK_FIELDS
};
enum { DIRECTIONS = 13, CACHED_TYPES = 128, CACHED_SUBTYPES = 64, TASK_RECORD_FIELDS = FIELD_EXTRA + 7 };

struct task_line {
    int64_t fields[TASK_FIELDS];
    const char *problem;
    uint32_t index; /* in its part */
    bool placed;    /* it is an interval already, and left only because it sends or receives */
};

/* What the rows of one part add to. */
struct task_sums {
    int64_t rows, outside;
    uint64_t least_tick;
    int64_t direction_counts[DIRECTIONS], direction_ns[DIRECTIONS];
};

/* What a parser has learnt of the last rank, and has made of its part. */
struct task_parser {
    bool ready;
    struct swift_rank rank; /* with `task_lanes` of its own */
    struct span step;
    int64_t headers, kinds_made;
    size_t lanes_made;
    uint32_t kinds[CACHED_TYPES][CACHED_SUBTYPES];
    bool_vec transfers;
    struct task_sums sums;
    VEC(struct task_line) left;
    uint32_t line_count;
};

/* The dump as parsers see it. */
struct task_layout {
    size_t width;                    /* fields on a line */
    const struct swift_run *picking; /* if set, lines of other loaders' ranks are passed over */
};

/* The number of fields if all are integers and could be a row; else 0. */
size_t task_split(struct slice line, int64_t *values);
void task_normalise(int64_t *fields, size_t width);

static inline const char *task_record(const struct swift_rank *rank, const int64_t *fields, uint32_t kind,
                                      bool transfer, int64_t *record) {
    bool alone = fields[ALONE];
    record[FIELD_KIND] = kind;
    memcpy(record + FIELD_EXTRA + 1,
           (int64_t[]){fields[GAS_A], alone ? -1 : fields[GAS_B], fields[GRAVITY_A],
                       alone ? -1 : fields[GRAVITY_B], fields[LAST], transfer ? fields[FLAGS] : -1},
           6 * sizeof *record);
    const char *problem = ticks_to_record(&rank->clock, (uint64_t)fields[TIC], (uint64_t)fields[TOC], record);
    return problem ? problem : swift_place(rank, record);
}

static inline void count_task(struct task_sums *sums, const struct swift_rank *rank, struct span step,
                              const int64_t *fields, const int64_t *record) {
    sums->rows++;
    sums->outside += rank->has_step && !span_holds(step, record[FIELD_START]);
    if ((uint64_t)fields[TIC] < sums->least_tick) sums->least_tick = (uint64_t)fields[TIC];
    if ((uint64_t)fields[LAST] >= DIRECTIONS) return;
    sums->direction_counts[fields[LAST]]++;
    sums->direction_ns[fields[LAST]] = sum64(sums->direction_ns[fields[LAST]], record[FIELD_DURATION]);
}

/* After the first row that is left for the join, all are, to keep their order. */
void task_parse_part(struct task_layout layout, struct task_parser *parser, struct slice text,
                     struct batch *batch);

/* The rank that a line with that many fields begins with; -1 if it does not begin with one. */
int64_t task_rank_of_line(const char *line, size_t width);

#endif
