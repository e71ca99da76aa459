/* run.h - one step of a SWIFT run, as its readers share it. */
#ifndef LANEVIEW_READ_SWIFT_RUN_H
#define LANEVIEW_READ_SWIFT_RUN_H

#include "read/checkpoint.h"
#include "read/io/lines.h"
#include "read/reader.h"
#include "read/swift/mpiuse.h"
#include "read/swift/ticks.h"

/* The variants of its formats, in the order in which they are read: the task dump has each rank's step start,
 * which the others count from. */
enum swift_file { FILE_TASKS, FILE_POOL, FILE_REPORT, FILE_VARIANTS };

/* What one reader of a run does, in order: see share_position. */
enum {
    STAGE_TASKS = 1,
    STAGE_POOL_HEADERS,
    STAGE_POOL_ROWS,
    STAGE_REPORTS,
    STAGE_SETTLING,
    STAGE_CHECKS,
    STAGE_MESSAGES,
    STAGE_END
};

struct swift_rank {
    int64_t number;
    int64_t met;             /* the ordinal of the position at which it was made */
    uint32_t group;          /* NO_ID if it is another loader's */
    struct tick_clock clock; /* hz is 0 until known */
    bool has_origin, has_step, has_pool;
    bool has_report, report_cut;     /* once they are settled */
    uint64_t origin_tick, origin_ns; /* time 0: the step's start if known */
    uint64_t least_tick, step_ticks;
    int64_t step_etic; /* the step's start on the report's clock */
    id_vec task_lanes; /* 1 + the lane, for each thread id */
    uint32_t message_lane;
    uint32_t call_lane; /* that has the threadpool's whole calls; NO_ID if none has */
    struct span step;   /* if it has one */
};

/* A send or recv task, which a message end can be tied to. */
struct swift_transfer {
    int64_t start_ns, tag;
    uint32_t rank, lane;
    int32_t type, subtype;
};

/* The requests that one file gave. */
struct swift_report {
    const char *file;
    size_t input; /* its index among the load's */
    size_t first, count;
    bool named; /* its name has the step */
    bool cut;
};

struct swift_run {
    struct load *load;
    struct builder *builder;
    bool ranked;    /* the files name ranks */
    bool has_tasks; /* the set has a task dump */
    bool one_step;  /* false for reports of several steps that are matched all together */
    bool guessed_names;
    bool has_rows; /* some file has been of use */
    const char *task_file;
    int64_t tick_hz;                   /* for ranks without a dump: the option's, or another step's; else 0 */
    int64_t lowest_rank, highest_rank; /* of those that are dealt out evenly under MPI: see shares.h */
    struct dict rank_numbers, pool_names; /* the latter as the dumps spell them */
    id_vec pool_kinds;                    /* 1 + the kind, for each of those */
    struct tasks *tasks;                  /* these three are their readers' */
    VEC(struct pool) pools;
    VEC(struct report_file) report_files;
    VEC(struct swift_rank) ranks;
    VEC(struct swift_transfer) transfers;
    VEC(struct mpiuse_row) requests;
    VEC(struct swift_report) reports;
    struct dict openings; /* the first request of each rank and step */
};

/* The rank of that number, new if need be; NULL when out of memory. Valid until the next call. */
struct swift_rank *swift_rank(struct swift_run *run, int64_t number);
/* NULL if there is no such rank. */
struct swift_rank *swift_find_rank(const struct swift_run *run, int64_t number);
void swift_set_origin(struct swift_rank *rank, uint64_t tick);

/* Makes a record's start count from the rank's origin. Returns why it cannot, or NULL. */
static inline const char *swift_place(const struct swift_rank *rank, int64_t *record) {
    record[FIELD_START] = (int64_t)((uint64_t)record[FIELD_START] - rank->origin_ns);
    return time_in_range(record[FIELD_START]) ? NULL : "it lies more than 18 years from the first row";
}

/* Says that a file is of no use, for the reason in the load's error. */
void swift_refuse(struct swift_run *run);
/* Closes the input's source. If it is followed, a later load may go on from there, unless that is within a
 * line. */
void swift_close(struct swift_run *run, struct input *input, struct lines *lines, bool may_go_on);

/* Sums up the errors, and warns if the last line was kept although it had no line end. */
void swift_end_lines(const struct lines *lines, struct input_errors *errors);

/* Under MPI, each loader has a range of ranks: see shares.h. */
static inline unsigned swift_loader_of(const struct swift_run *run, int64_t rank) {
    int64_t loaders = share_loader_count(run->builder);
    return (unsigned)(rank >= run->lowest_rank && rank <= run->highest_rank
                          ? (rank - run->lowest_rank) * loaders / (run->highest_rank - run->lowest_rank + 1)
                          : rank % loaders);
}

static inline bool swift_owns(const struct swift_run *run, int64_t rank) {
    return !run->builder->share || swift_loader_of(run, rank) == share_loader(run->builder);
}

#endif
