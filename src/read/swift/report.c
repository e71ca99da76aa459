#include "read/swift/report.h"

#include <inttypes.h>

#include "base/units.h"
#include "read/swift/report_rows.h"
#include "read/swift/steps.h"
#include "read/text_parts.h"

struct report_file {
    struct swift_run *run;
    size_t input; /* its index among the load's */
    struct lines lines;
    struct report_rows rows; /* that have been scanned, and not joined */
    struct input_errors errors;
    size_t requests;
    int64_t rank, step; /* of the last row; the rank is -1 before the first and after closing lines */
    int64_t posted;     /* since the last closing lines */
    int64_t repeated;
    id_vec names; /* 1 + the trace's, for each of the scan's */
    bool ended;
    bool repeating; /* the present rank and step were read before, as from a copy beside the original */
};

/* Whether a stretch of one rank's and step's rows has begun with this row before. */
static bool is_repeat(struct swift_run *run, const struct mpiuse_row *row) {
    int64_t key[] = {row->etic, row->rank, row->step, row->tag};
    uint32_t known = run->openings.count, id = dict_add(&run->openings, key, sizeof key);
    return builder_check(run->builder, id != NO_ID) && id < known;
}

static void add_request(struct report_file *report, const struct dict *names, struct mpiuse_row row) {
    struct swift_run *run = report->run;
    if (row.rank != report->rank || row.step != report->step) report->repeating = is_repeat(run, &row);
    report->rank = row.rank;
    report->step = row.step;
    report->posted += row.posted;
    report->repeated += report->repeating;
    if (report->repeating) return;
    uint32_t *name = &report->names.at[row.name];
    if (!*name)
        *name = builder_name(run->builder, dict_key(names, row.name), strlen(dict_key(names, row.name))) + 1;
    row.name = *name - 1;
    report->requests += row.name != NO_ID && builder_check(run->builder, vec_push(&run->requests, row));
}

static void heed(struct report_file *report, const struct report_remark *remark) {
    if (remark->problem) {
        input_error_add(&report->errors, remark->line, remark->problem);
        return;
    }
    if (remark->has_count && remark->count != report->posted && !report->errors.count)
        builder_warn(report->run->builder,
                     "%s: line %" PRId64 ": the report counts %" PRId64 " requests but holds %" PRId64,
                     report->errors.file, remark->line, remark->count, report->posted);
    report->rank = -1;
    report->posted = 0;
}

/* Takes all that has been scanned. */
static void commit(struct report_file *report) {
    struct report_rows *rows = &report->rows;
    if (!builder_check(report->run->builder, vec_extend(&report->names, rows->names.count))) return;
    for (size_t row = 0, remark = 0; row < rows->rows.count || remark < rows->remarks.count;)
        if (remark < rows->remarks.count && rows->remarks.at[remark].rows_before == row)
            heed(report, &rows->remarks.at[remark++]);
        else
            add_request(report, &rows->names, rows->rows.at[row++]);
    rows->rows.count = rows->remarks.count = 0;
}

static bool conclude(struct report_file *report) {
    struct swift_run *run = report->run;
    const char *file = report->errors.file;
    struct lines *lines = &report->lines;
    bool closed = report->rank < 0;
    lines->unterminated &= !closed;
    swift_end_lines(lines, &report->errors);
    if (!report->requests && report->repeated)
        return FAIL(&run->load->error, "%s: this report has been read already", file);
    if (!report->requests)
        return FAIL(&run->load->error, "%s: line %" PRId64 ": the report ends without a request", file,
                    lines->number);
    if (report->repeated)
        builder_warn(run->builder, "%s: rows that have been read already were left out: %s", file,
                     format_count(report->repeated).text);
    if (!closed && !lines->unterminated)
        builder_warn_of_end(run->builder,
                            "%s: line %" PRId64 ": the report ends without its closing lines, so it may be cut",
                            file, lines->number);
    run->builder->trace->about.incomplete |= !closed;
    struct swift_report read = {file,
                                report->input,
                                run->requests.count - report->requests,
                                report->requests,
                                swift_number_in_name(&run->load->inputs.at[report->input], "-step") >= 0,
                                !closed || report->errors.count};
    builder_check(run->builder, vec_push(&run->reports, read));
    return run->has_rows = true;
}

static void end(struct report_file *report) {
    commit(report);
    if (report->errors.file && !conclude(report)) swift_refuse(report->run);
    report_rows_free(&report->rows);
    vec_free(&report->names);
    report->ended = true;
}

void swift_add_report(struct swift_run *run, const struct input *input) {
    builder_check(
        run->builder,
        vec_push(&run->report_files,
                 (struct report_file){run, (size_t)(input - run->load->inputs.at),
                                      .errors = input_errors_in(run->builder, NULL, "line"), .rank = -1}));
}

/* The first part of a later file is long, since it is scanned beside the earlier ones; unless it is mostly
 * wrong. */
static enum split scan(void *context, struct input_part *part) {
    enum { MOST_ROWS_AHEAD = 1 << 19 };
    struct swift_run *run = context;
    struct report_file *report = &run->report_files.at[part->input];
    struct report_rows *rows = &report->rows;
    struct input *input = &run->load->inputs.at[report->input];
    if (!part->number && input->resume_offset != INPUT_READ) {
        pthread_mutex_lock(&run->load->lock);
        if ((report->lines.source = load_open(run->load, input)))
            report->errors.file = report->lines.source->name;
        else
            swift_refuse(run);
        pthread_mutex_unlock(&run->load->lock);
        rows->ended = false;
    }
    if (!report->lines.source || rows->ended) return SPLIT_END;
    if (!part->follows_at_once) return SPLIT_WAIT;
    do
        part->batch.failed |= !report_rows_scan(rows, &report->lines);
    while (part->input && !part->number && !part->batch.failed && !rows->ended &&
           rows->rows.count < MOST_ROWS_AHEAD && rows->remarks.count <= rows->rows.count);
    return SPLIT_PART;
}

/* A report's requests must lie together, so those of one that may grow wait for the end of the load. */
static void join(void *context, struct input_part *part) {
    struct swift_run *run = context;
    if (!run->builder->growing) commit(&run->report_files.at[part->input]);
}

static void close_report(void *context, size_t index) {
    struct swift_run *run = context;
    struct report_file *report = &run->report_files.at[index];
    if (!run->builder->growing) end(report);
    if (report->lines.source) swift_close(run, &run->load->inputs.at[report->input], &report->lines, true);
}

void swift_read_reports(struct swift_run *run) {
    id_vec positions = {0};
    int64_t bytes = 0;
    vec_each (report, &run->report_files) {
        builder_check(run->builder, vec_push(&positions, (uint32_t)report->input));
        bytes += run->load->inputs.at[report->input].size;
    }
    unsigned workers = (unsigned)min_size(positions.count, text_parts_workers(run->load, bytes / 4));
    schedule_parts(run->load, &(struct part_reader){.split = scan,
                                                    .join = join,
                                                    .close = close_report,
                                                    .context = run,
                                                    .input_count = positions.count,
                                                    .most_open = MOST_OPEN_FILES,
                                                    .workers = workers,
                                                    .stage = STAGE_REPORTS,
                                                    .positions = positions.at});
    vec_free(&positions);
}

void swift_keep_reports(struct checkpoint *checkpoint, struct swift_run *run) {
    KEEP_VEC(checkpoint, &run->report_files);
    vec_each (report, &run->report_files) {
        KEEP_VEC(checkpoint, &report->rows.rows);
        KEEP_VEC(checkpoint, &report->rows.remarks);
        checkpoint_keep_dict(checkpoint, &report->rows.names);
        report->run = run;
        report->errors.builder = run->builder;
    }
}

void swift_end_reports(struct swift_run *run) {
    vec_each (report, &run->report_files)
        if (!report->ended) end(report);
    vec_free(&run->report_files);
}

/* Finds the value of the step column that belongs to the open step, which after a resume is not the one in the
 * files' names. Reports that name the step come first, and decide. False if it cannot be told. */
static bool find_true_step(struct swift_run *run, int64_t *step) {
    struct builder *builder = run->builder;
    struct trace *trace = builder->trace;
    const struct load_options *options = run->load->options;
    int64_t own_first = run->reports.count ? (int64_t)run->reports.at->input : INT64_MAX,
            number = trace->steps.count ? trace->step : options->step;
    bool leads = -share_most(builder, -own_first) == own_first && run->reports.count;
    bool named = share_any(builder, leads && run->reports.at->named),
         numbered = trace->steps.count || options->has_step, several = false, found = false;
    *step = share_sum(builder, leads ? max64(run->requests.at->step, -INT64_MAX) : 0);
    vec_each (report, &run->reports)
        for (size_t i = report->first; !found && report->named == named && i < report->first + report->count;
             i++) {
            several |= run->requests.at[i].step != *step;
            found = numbered && run->requests.at[i].step == number;
        }
    if (!share_any(builder, found)) return !share_any(builder, several) || named;
    if (!trace->steps.count) builder_check(builder, vec_push(&trace->steps, trace->step = number));
    *step = number;
    return run->one_step = true;
}

/* Moves the report's requests that belong to the step to the end of those kept so far. */
static void settle_report(struct swift_run *run, struct swift_report *report, int64_t step) {
    size_t first = report->first, end = first + report->count;
    report->first = run->requests.count;
    report->count = 0;
    int64_t foreign = 0, foreign_step = 0;
    bool late = false;
    struct swift_rank *rank = NULL;
    for (size_t i = first; i < end; i++) {
        struct mpiuse_row row = run->requests.at[i];
        if (run->one_step && row.step != step) {
            if (!foreign++) foreign_step = row.step;
            continue;
        }
        if ((!rank || rank->number != row.rank) && !(rank = swift_rank(run, row.rank))) return;
        if (!rank->has_report) rank->step_etic = (int64_t)((uint64_t)row.etic - (uint64_t)row.stic);
        rank->has_report = true;
        rank->report_cut = report->cut;
        late |= rank->has_step && row.stic > 0 && (uint64_t)row.stic > rank->step_ticks;
        run->requests.at[run->requests.count++] = row;
        report->count++;
    }
    if (foreign)
        (report->named ? builder_warn : builder_note)(
            run->builder,
            "%s: rows that are not of step %" PRId64 ", the first being of step %" PRId64 ", were left out: %s",
            report->file, step, foreign_step, format_count(foreign).text);
    if (late)
        builder_warn(
            run->builder,
            "%s: it has rows after the end of the task dump's step, so it may be from another run or step",
            report->file);
}

void swift_settle_reports(struct swift_run *run) {
    if (!share_any(run->builder, run->reports.count)) return;
    int64_t step;
    bool usable = find_true_step(run, &step) || !run->one_step;
    run->requests.count = 0;
    vec_each (report, &run->reports) {
        share_position(run->builder, STAGE_SETTLING, (int64_t)report->input);
        if (!usable) report->count = 0;
        if (usable)
            settle_report(run, report, step);
        else
            builder_warn(
                run->builder,
                "%s: the reports are of several steps, and it is not known which is that of the dumps; %s (left out)",
                report->file,
                run->builder->trace->steps.count ? "name that step's reports alone" : "give --step N");
    }
}

static bool is_heading_or_row(struct slice line) {
    struct slice fields[3];
    struct mpiuse_line row;
    if (*line.at != '#') return !mpiuse_parse(line, &row);
    return slice_split(line, fields, 3) > 3 && slice_is(fields[1], "stic") && slice_is(fields[2], "etic");
}

bool swift_sniff_report(const char *bytes, size_t size) {
    return first_lines_have(bytes, size, is_heading_or_row);
}
