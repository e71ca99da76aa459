/* run.h - one step of a SWIFT run, as its readers share it. */
#ifndef LANEVIEW_READ_SWIFT_RUN_H
#define LANEVIEW_READ_SWIFT_RUN_H

#include "read/lines.h"
#include "read/reader.h"
#include "read/swift/mpiuse.h"

/* Turns CPU ticks into nanoseconds modulo 2^64. The result depends on the tick alone, so the order of the
 * rows cannot change a figure. */
struct tick_clock {
    int64_t hz;
    uint64_t whole, fraction; /* nanoseconds a tick: whole + fraction / 2^64 */
    uint64_t last_tick;       /* the greatest that does not wrap */
};

enum { LEAST_TICK_HZ = 1000 };

struct tick_clock tick_clock_at(int64_t hz);

static inline uint64_t tick_to_ns(const struct tick_clock *clock, uint64_t tick, int *sixteenths) {
    uint128 product = (uint128)tick * clock->fraction;
    *sixteenths = (int)((uint64_t)product >> 60);
    return tick * clock->whole + (uint64_t)(product >> 64);
}

/* Sets the record's start (not yet counted from an origin), its duration and its COLUMN_FRACTION, which is
 * the first extra field. Returns why it cannot, or NULL. */
static inline const char *ticks_to_record(const struct tick_clock *clock, uint64_t tic, uint64_t toc,
                                          int64_t *record) {
    if (toc < tic) return "it ends before it starts";
    int start_part, end_part;
    uint64_t start_ns = tick_to_ns(clock, tic, &start_part),
             duration_ns = tick_to_ns(clock, toc, &end_part) - start_ns;
    record[FIELD_START] = (int64_t)start_ns;
    record[FIELD_DURATION] = (int64_t)duration_ns;
    record[FIELD_EXTRA] = start_part * 16 + end_part;
    return toc > clock->last_tick || duration_ns > MAX_TIME_NS ? "it lasts more than 18 years" : NULL;
}

struct swift_rank {
    int64_t number;
    uint32_t group;
    struct tick_clock clock; /* hz is 0 until known */
    bool has_origin, has_step, has_pool;
    const struct swift_report *report; /* its last, once they are settled; NULL if it has none */
    uint64_t origin_tick, origin_ns;   /* stored time 0: the step's start if known */
    uint64_t least_tick, step_ticks;
    int64_t step_etic; /* the step's start on the report's clock */
    id_vec task_lanes; /* 1 + the lane, for each thread id */
    uint32_t message_lane;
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
    const char *task_file;
    int64_t tick_hz; /* for ranks without a dump: the option's, or another step's; else 0 */
    struct dict rank_numbers;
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

/* Ends the complaints, and warns if the last line was kept although it had no line end. */
void swift_end_lines(const struct lines *lines, struct complaints *complaints);

/* The number after a word in the file's name; -1 if there is none. */
int64_t swift_number_in_name(const struct input *input, const char *word);
/* Leaves the files of one step in the load's inputs, those that name it first. Sets `one_step` and `tick_hz`.
 */
bool swift_choose_step(struct swift_run *run);

/* The tick rate, if the line is a dump's header; else less than LEAST_TICK_HZ. */
int64_t swift_pool_tick_hz(struct slice line);
int64_t swift_tasks_tick_hz(struct slice line);

bool swift_read(struct load *load);

/* Each is false, with the load's error set, if the file is of no use. */
bool swift_read_pool(struct swift_run *run, struct source *source, int64_t rank_number);
bool swift_read_tasks(struct swift_run *run, struct source *source);
bool swift_read_report(struct swift_run *run, struct source *source, bool named);

/* Once all are read: drops the requests that belong to another step, and tells the ranks of their reports. */
void swift_settle_reports(struct swift_run *run);

/* Turns the requests of all reports into messages. */
void swift_match(struct swift_run *run);

#endif
