/* swift.c - SWIFT's three formats, and reading the files of one step onto one timeline. */
#include <inttypes.h>

#include "base/bounds.h"
#include "base/text.h"
#include "read/swift/labels.h"
#include "read/swift/messages.h"
#include "read/swift/pool.h"
#include "read/swift/report.h"
#include "read/swift/shares.h"
#include "read/swift/steps.h"
#include "read/swift/tasks.h"
#include "read/swift/unrecorded.h"

/* A report without a rank in its name could hold any, and then the first loader takes all ranks. */
static void expect_ranks(struct swift_run *run) {
    int64_t unnamed_rank = 0;
    run->lowest_rank = MAX_RANKS;
    run->highest_rank = -1;
    vec_each (input, &run->load->inputs) {
        int64_t rank = swift_number_in_name(input, "-rank");
        if (input->format->variant == FILE_POOL) swift_expect_rank(run, rank < 0 ? unnamed_rank++ : rank);
        if (input->format->variant != FILE_REPORT) continue;
        swift_expect_rank(run, rank < 0 ? 0 : rank);
        if (rank < 0) run->highest_rank = INT64_C(1) << 46;
    }
}

static void keep_run(struct checkpoint *checkpoint, void *state) {
    struct swift_run *run = state;
    KEEP(checkpoint, run->ranked);
    KEEP(checkpoint, run->guessed_names);
    KEEP(checkpoint, run->has_rows);
    KEEP(checkpoint, run->task_file);
    checkpoint_keep_dict(checkpoint, &run->rank_numbers);
    KEEP_VEC(checkpoint, &run->transfers);
    KEEP_VEC(checkpoint, &run->ranks);
    vec_each (rank, &run->ranks)
        KEEP_VEC(checkpoint, &rank->task_lanes);
    if (run->tasks) swift_keep_tasks(checkpoint, run);
    swift_keep_pools(checkpoint, run);
    swift_keep_reports(checkpoint, run);
}

/* Files whose names lack the step or the rank go by their order, which a new one may change. */
static void resume(struct swift_run *run) {
    struct load *load = run->load;
    bool ranked = run->ranked, by_order = false;
    load->circumstances = run->has_tasks ? 2 : ranked;
    vec_each (input, &load->inputs) {
        bool tasks = input->format->variant == FILE_TASKS;
        if (tasks) load->circumstances += 3 * labels_signature(input->path);
        by_order |= swift_number_in_name(input, "-step") < 0 ||
                    (!tasks && ranked && swift_number_in_name(input, "-rank") < 0);
    }
    load->circumstances += by_order ? (uint64_t)load->inputs.count << 40 : 0;
    load_resume(load, keep_run, run);
    run->ranked |= ranked;
}

/* The other files count from its ranks' steps, so it can be followed as it grows only while it is alone. Its
 * positions are its lines. A second one is refused, after all of those. */
static void read_task_dump(struct swift_run *run, struct input *input) {
    if (!run->task_file) share_position(run->builder, STAGE_TASKS, 0);
    bool read = swift_read_tasks(run, input);
    if (input->resume_offset > 0 && run->load->inputs.count == 1)
        load_checkpoint(run->load, NULL, keep_run, run);
    input->resume_offset = INPUT_READ;
    if (read && swift_end_tasks(run))
        run->has_rows = true;
    else
        swift_refuse(run);
}

static void add_file(struct swift_run *run, struct input *input, int64_t rank) {
    if (input->format->variant == FILE_REPORT) {
        swift_add_report(run, input);
        return;
    }
    share_position(run->builder, STAGE_POOL_HEADERS, input - run->load->inputs.at);
    if (run->ranked && swift_number_in_name(input, "-rank") < 0)
        builder_note(run->builder, "%s has no rank in its name; it is shown as rank %" PRId64,
                     strcmp(input->path, "-") ? input->path : "standard input", rank);
    swift_begin_pool(run, input, rank);
}

/* Which files this loader reads may depend on the task dump. */
static void read_files(struct swift_run *run) {
    struct load *load = run->load;
    int64_t unnamed_rank = 0;
    vec_each (input, &load->inputs)
        if (input->format->variant == FILE_TASKS && input->resume_offset != INPUT_READ && load_progress(load))
            read_task_dump(run, input);
    vec_each (input, &load->inputs) {
        int64_t rank = swift_number_in_name(input, "-rank");
        if (rank < 0) rank = input->format->variant == FILE_POOL ? unnamed_rank++ : 0;
        if (input->format->variant != FILE_TASKS && !input->resume_offset && swift_owns(run, rank) &&
            load_progress(load))
            add_file(run, input, rank);
    }
    swift_read_pools(run);
    swift_read_reports(run);
    if (run->pools.count || run->report_files.count) load_checkpoint(load, NULL, keep_run, run);
    swift_end_pools(run);
    swift_end_reports(run);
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
    run->builder->trace->about.incomplete = true;
}

static void settle_clocks(struct swift_run *run) {
    struct trace *trace = run->builder->trace;
    const struct swift_rank *first = NULL;
    vec_each (rank, &run->ranks)
        if (rank->has_origin && (!first || rank->number < first->number)) first = rank;
    if (!first) return;
    vec_each (rank, &run->ranks) {
        if (!rank->has_origin || rank->group == NO_ID) continue;
        int128 apart_ns = ((int128)rank->origin_tick - first->origin_tick) * 1000000000 / rank->clock.hz;
        int64_t limit_ns = MAX_OFFSET_NS;
        trace->groups.at[rank->group].clock_ns = apart_ns > limit_ns    ? limit_ns
                                                 : apart_ns < -limit_ns ? -limit_ns
                                                                        : (int64_t)apart_ns;
    }
    builder_fact(run->builder, "tick_rate_hz", "%" PRId64, first->clock.hz);
    if (first->least_tick == UINT64_MAX) return;
    builder_fact(run->builder, "first_tick", "%" PRIu64, first->least_tick);
    if (run->ranks.count == 1) trace->time_writer = tick_writer(&first->clock, first->least_tick);
}

static void describe(const struct swift_run *run, size_t pools) {
    const struct load *load = run->load;
    struct trace *trace = run->builder->trace;
    trace->about.format = load->inputs.at[0].format->name;
    trace->clocks = CLOCKS_STEP;
    vec_each (input, &load->inputs)
        if (input->format != load->inputs.at[0].format) trace->about.format = "swift";
    trace->unrecorded_hint =
        pools ? NULL : "SWIFT's thread pool may have run there: add the step's threadpool_info files";
    if (!run->has_tasks)
        trace->unrecorded_hint =
            "SWIFT's tasks may have run there, since a threadpool dump does not hold them: add the step's thread_info file";
}

static bool read_step(struct load *load) {
    struct swift_run run = {.load = load, .builder = &load->builder};
    if (!swift_choose_step(&run)) return false;
    size_t pools = 0;
    vec_each (input, &load->inputs) {
        pools += input->format->variant == FILE_POOL;
        run.has_tasks |= input->format->variant == FILE_TASKS;
        run.ranked |= input->format->variant == FILE_REPORT || pools > 1 ||
                      (load->inputs.count > 1 && swift_number_in_name(input, "-rank") >= 0);
    }
    if ((!run.has_tasks || swift_prepare_tasks(&run)) && load->options->checkpoint) resume(&run);
    describe(&run, pools);
    expect_ranks(&run);
    read_files(&run);
    bool read = share_any(run.builder, run.has_rows);
    if (!load->builder.stopped) swift_settle_reports(&run);
    swift_meet_ranks(&run);
    share_position(run.builder, STAGE_CHECKS, 0);
    if (!load->builder.stopped && load->inputs.at[0].found) check_pools(&run);
    if (!load->builder.stopped) swift_match(&run);
    if (!load->builder.stopped) settle_clocks(&run);
    if (!load->builder.stopped) swift_mark_unrecorded(&run);
    load->builder.trace->opens_at_zero = run.task_file;
    vec_each (rank, &run.ranks)
        vec_free(&rank->task_lanes);
    dict_free(&run.rank_numbers);
    swift_free_tasks(&run);
    vec_free(&run.ranks);
    vec_free(&run.transfers);
    vec_free(&run.requests);
    vec_free(&run.reports);
    dict_free(&run.openings);
    return read;
}

static bool claims_name(const char *name) {
    return text_starts(name, "threadpool_info") || text_starts(name, "thread_info") ||
           text_starts(name, "mpiuse_report");
}

const struct format SWIFT_THREADPOOL = {.name = "swift-threadpool",
                                        .sniff = swift_sniff_pool,
                                        .read = read_step,
                                        .claims_name = claims_name,
                                        .several = true,
                                        .shares = true,
                                        .takes = TAKES_TICKS,
                                        .variant = FILE_POOL};

const struct format SWIFT_TASKS = {.name = "swift-tasks",
                                   .sniff = swift_sniff_tasks,
                                   .read = read_step,
                                   .claims_name = claims_name,
                                   .several = true,
                                   .shares = true,
                                   .takes = TAKES_TICKS,
                                   .variant = FILE_TASKS};

const struct format SWIFT_MPIUSE = {.name = "swift-mpiuse",
                                    .sniff = swift_sniff_report,
                                    .read = read_step,
                                    .claims_name = claims_name,
                                    .several = true,
                                    .shares = true,
                                    .takes = TAKES_TICKS,
                                    .variant = FILE_REPORT};
