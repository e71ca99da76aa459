/* swift.c - SWIFT's three formats, and reading the files of one step onto one timeline. */
#include <inttypes.h>

#include "base/bounds.h"
#include "base/text.h"
#include "read/swift/messages.h"
#include "read/swift/pool.h"
#include "read/swift/pool_drafts.h"
#include "read/swift/report.h"
#include "read/swift/report_rows.h"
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

static bool read_file(struct swift_run *run, const struct swift_input *file) {
    struct input *input = file->input;
    struct source *source = load_open(run->load, input);
    if (input->format->variant == FILE_TASKS) share_insist(run->builder, source ? source->file_size : -1);
    run->load->ahead_bytes -= file->file_bytes;
    if (!source) return false;
    if (input->format->variant == FILE_POOL && run->ranked && swift_number_in_name(input, "-rank") < 0)
        builder_note(run->builder, "%s has no rank in its name; it is shown as rank %" PRId64, source->name,
                     file->rank);
    bool read = input->format->variant == FILE_TASKS    ? swift_read_tasks(run, source)
                : input->format->variant == FILE_REPORT ? swift_read_report(run, source, file)
                                                        : swift_read_pool(run, source, file);
    load_close(run->load, source);
    return read;
}

/* Those that this loader reads. Which they are may depend on the task dump. */
static void list_files(struct swift_run *run, int variant, swift_input_vec *files) {
    int64_t unnamed_rank = 0;
    vec_each (input, &run->load->inputs) {
        if (input->format->variant != variant) continue;
        int64_t rank = swift_number_in_name(input, "-rank");
        if (rank < 0) rank = variant == FILE_POOL ? unnamed_rank++ : 0;
        if (variant == FILE_TASKS || swift_owns(run, rank))
            builder_check(run->builder, vec_push(files, ((struct swift_input){input, rank})));
    }
}

/* Whether any was of use. */
static bool read_files(struct swift_run *run, int variant) {
    struct load *load = run->load;
    swift_input_vec files = {0};
    bool any = false;
    list_files(run, variant, &files);
    for (size_t i = 0, drafted = 0;
         i < files.count && !load->builder.stopped && !cancelled(load->observer->cancel); i++) {
        struct swift_input *file = &files.at[i];
        if (variant != FILE_TASKS && i == drafted)
            drafted +=
                (variant == FILE_POOL ? pool_drafts_make : report_drafts_make)(run, file, files.count - i);
        /* A task dump's positions are its lines. A second one is refused, after all of those. */
        if (variant != FILE_TASKS || !run->task_file)
            share_position(run->builder, STAGE_FILES + variant,
                           variant == FILE_TASKS ? 0 : file->input - load->inputs.at);
        if (read_file(run, file))
            any = true;
        else if (load->inputs.count > 1)
            load_demote_error(load);
        wave_forget(file);
    }
    vec_each (file, &files)
        wave_forget(file);
    vec_free(&files);
    return any;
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

static bool read_step(struct load *load) {
    struct trace *trace = load->builder.trace;
    struct swift_run run = {.load = load, .builder = &load->builder};
    if (!swift_choose_step(&run)) return false;
    size_t pools = 0;
    trace->about.format = load->inputs.at[0].format->name;
    trace->clocks = CLOCKS_STEP;
    vec_each (input, &load->inputs) {
        pools += input->format->variant == FILE_POOL;
        run.has_tasks |= input->format->variant == FILE_TASKS;
        run.ranked |= input->format->variant == FILE_REPORT || pools > 1 ||
                      (load->inputs.count > 1 && swift_number_in_name(input, "-rank") >= 0);
        if (input->format != load->inputs.at[0].format) trace->about.format = "swift";
    }
    if (!run.has_tasks)
        trace->unrecorded_hint =
            "SWIFT's tasks may have run there, since a threadpool dump does not hold them: add the step's thread_info file";
    else if (!pools)
        trace->unrecorded_hint = "SWIFT's thread pool may have run there: add the step's threadpool_info files";

    expect_ranks(&run);
    bool any = false;
    for (int variant = 0; variant < FILE_VARIANTS; variant++)
        any |= read_files(&run, variant);
    bool read = share_any(run.builder, any);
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
    dict_free(&run.pool_names);
    vec_free(&run.pool_kinds);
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
