/* run.c - reads the files of one step onto one timeline. */
#include "read/swift/run.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/units.h"

struct tick_clock tick_clock_at(int64_t hz) {
    const uint64_t second = 1000000000, rate = (uint64_t)hz;
    struct tick_clock clock = {hz, second / rate,
                               (uint64_t)((((uint128)(second % rate) << 64) + rate - 1) / rate), UINT64_MAX};
    if (clock.whole) clock.last_tick = UINT64_MAX / (clock.whole + (clock.fraction != 0));
    return clock;
}

struct swift_rank *swift_rank(struct swift_run *run, int64_t number) {
    size_t known = run->ranks.count;
    struct swift_rank *rank = dict_value(&run->rank_numbers, &run->ranks, &number, sizeof number);
    if (!builder_check(run->builder, rank)) return NULL;
    if (run->ranks.count > known) {
        const char *name = run->ranked ? builder_text(run->builder, "rank %" PRId64, number) : "threads";
        *rank = (struct swift_rank){number, builder_group(run->builder, name, number, true),
                                    .least_tick = UINT64_MAX, .message_lane = NO_ID};
    }
    return rank->group == NO_ID ? NULL : rank;
}

struct swift_rank *swift_find_rank(const struct swift_run *run, int64_t number) {
    uint32_t index = dict_find(&run->rank_numbers, &number, sizeof number);
    return index == NO_ID ? NULL : &run->ranks.at[index];
}

void swift_set_origin(struct swift_rank *rank, uint64_t tick) {
    int sixteenths;
    rank->has_origin = true;
    rank->origin_tick = tick;
    rank->origin_ns = tick_to_ns(&rank->clock, tick, &sixteenths);
}

void swift_end_lines(const struct lines *lines, struct complaints *complaints) {
    complaints_end(complaints);
    if (!lines->unterminated) return;
    builder_warn(complaints->builder, "%s: line %" PRId64 " has no line end, so the file may be cut%s",
                 complaints->file, lines->number,
                 complaints->last == lines->number ? "" : "; the line was kept");
}

static bool read_file(struct swift_run *run, struct input *input, int64_t *unnamed_rank) {
    struct source *source = load_open(run->load, input);
    if (!source) return false;
    int64_t rank = swift_number_in_name(input, "-rank");
    if (rank < 0 && input->format == &SWIFT_THREADPOOL) {
        rank = (*unnamed_rank)++;
        if (run->ranked)
            builder_note(run->builder, "%s has no rank in its name; it is shown as rank %" PRId64, source->name,
                         rank);
    }
    bool read = input->format == &SWIFT_TASKS ? swift_read_tasks(run, source)
                : input->format == &SWIFT_MPIUSE
                    ? swift_read_report(run, source, swift_number_in_name(input, "-step") >= 0)
                    : swift_read_pool(run, source, rank);
    load_close(run->load, source);
    return read;
}

/* In a run's folder, either every rank has a threadpool dump of the step or none has. */
static void check_pools(struct swift_run *run) {
    const struct swift_rank *first = NULL;
    size_t missing = 0;
    vec_each (rank, &run->ranks)
        if (!rank->has_pool && !missing++) first = rank;
    if (!first || missing == run->ranks.count) return;
    builder_warn(run->builder, "the threadpool dump of rank %" PRId64 " is missing%s", first->number,
                 missing > 1 ? label_printf(", and those of %zu more", missing - 1).text : "");
    run->builder->trace->incomplete = true;
}

static void settle_clocks(struct swift_run *run) {
    struct trace *trace = run->builder->trace;
    const struct swift_rank *first = NULL;
    vec_each (rank, &run->ranks)
        if (rank->has_origin && (!first || rank->number < first->number)) first = rank;
    if (!first) return;
    vec_each (rank, &run->ranks) {
        if (!rank->has_origin) continue;
        int128 apart_ns = ((int128)rank->origin_tick - first->origin_tick) * 1000000000 / rank->clock.hz;
        int64_t limit_ns = MAX_OFFSET_NS;
        trace->groups.at[rank->group].clock_ns = apart_ns > limit_ns    ? limit_ns
                                                 : apart_ns < -limit_ns ? -limit_ns
                                                                        : (int64_t)apart_ns;
    }
    builder_fact(run->builder, "tick_rate_hz", "%" PRId64, first->clock.hz);
    if (first->least_tick == UINT64_MAX) return;
    builder_fact(run->builder, "first_tick", "%" PRIu64, first->least_tick);
    if (run->ranks.count > 1) return;
    trace->tick_hz = first->clock.hz;
    tick_to_ns(&first->clock, first->least_tick, &trace->zero_fraction);
}

bool swift_read(struct load *load) {
    struct trace *trace = load->builder.trace;
    struct swift_run run = {.load = load, .builder = &load->builder};
    if (!swift_choose_step(&run)) return false;
    size_t pools = 0, read = 0;
    trace->format = load->inputs.at[0].format->name;
    trace->clocks = CLOCKS_STEP;
    vec_each (input, &load->inputs) {
        pools += input->format == &SWIFT_THREADPOOL;
        run.has_tasks |= input->format == &SWIFT_TASKS;
        run.ranked |= input->format == &SWIFT_MPIUSE || pools > 1 ||
                      (load->inputs.count > 1 && swift_number_in_name(input, "-rank") >= 0);
        if (input->format != load->inputs.at[0].format) trace->format = "swift";
    }
    if (!run.has_tasks)
        trace->hole =
            "SWIFT's tasks may have run there, since a threadpool dump does not hold them: add the step's thread_info file";
    else if (!pools)
        trace->hole = "SWIFT's thread pool may have run there: add the step's threadpool_info files";

    /* The task dump comes first because it has each rank's step start, which the others count from. */
    static const struct format *const ORDER[] = {&SWIFT_TASKS, &SWIFT_THREADPOOL, &SWIFT_MPIUSE};
    int64_t unnamed_rank = 0;
    for (size_t i = 0; i < COUNT_OF(ORDER); i++) {
        vec_each (input, &load->inputs) {
            if (input->format != ORDER[i] || load->builder.stopped || cancelled(load->observer->cancel))
                continue;
            if (read_file(&run, input, &unnamed_rank))
                read++;
            else if (load->inputs.count > 1)
                load_demote_error(load);
        }
    }
    if (!load->builder.stopped) swift_settle_reports(&run);
    if (!load->builder.stopped && load->inputs.at[0].found) check_pools(&run);
    if (!load->builder.stopped) swift_match(&run);
    if (!load->builder.stopped) settle_clocks(&run);
    vec_each (rank, &run.ranks)
        vec_free(&rank->task_lanes);
    dict_free(&run.rank_numbers);
    vec_free(&run.ranks);
    vec_free(&run.transfers);
    vec_free(&run.requests);
    vec_free(&run.reports);
    dict_free(&run.openings);
    return read;
}
