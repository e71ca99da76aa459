/* report.c - reads the MPI-use reports into the requests of a run. */
#include <inttypes.h>

#include "base/units.h"
#include "read/swift/run.h"

struct report {
    struct swift_run *run;
    struct complaints complaints;
    size_t first_request;
    int64_t posted; /* since the last closing lines */
    bool closed;
};

static void add_request(struct report *report, const struct mpiuse_line *line) {
    struct swift_run *run = report->run;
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
    report->posted += row.posted;
    report->closed = false;
    row.name = builder_name(run->builder, name.at, name.size);
    if (row.name != NO_ID) builder_check(run->builder, vec_push(&run->requests, row));
}

static void read_comment(struct report *report, struct slice line, int64_t number) {
    struct slice count = slice_after(slice_after(line, "Number"), "requests:");
    int64_t stated;
    if (!count.at) return;
    if (slice_integer(slice_trim(count), &stated) && stated != report->posted && !report->complaints.count)
        builder_warn(report->run->builder,
                     "%s: line %" PRId64 ": the report counts %" PRId64 " requests but holds %" PRId64,
                     report->complaints.file, number, stated, report->posted);
    report->closed = true;
    report->posted = 0;
}

/* Notes the newest request if it opens the rows of a rank or step. True if that was seen before and the file
 * begins with it, as a copy beside the original does. */
static bool is_repeat(const struct report *report) {
    struct swift_run *run = report->run;
    const struct mpiuse_row *row = &vec_last(&run->requests);
    bool first = run->requests.count == report->first_request + 1;
    if (!first && row->rank == row[-1].rank && row->step == row[-1].step) return false;
    int64_t key[] = {row->etic, row->rank, row->step, row->tag};
    uint32_t known = run->openings.count, id = dict_add(&run->openings, key, sizeof key);
    return builder_check(run->builder, id != NO_ID) && first && id < known;
}

bool swift_read_report(struct swift_run *run, struct source *source, bool named) {
    struct lines lines = {.source = source};
    struct report report = {
        run, {run->builder, source->name, "line", 0, 0}, .first_request = run->requests.count};
    for (struct slice line; lines_next(&lines, &line);) {
        line = slice_trim(line);
        if (!line.size || *line.at == '#') {
            read_comment(&report, line, lines.number);
            continue;
        }
        struct mpiuse_line row;
        const char *problem = mpiuse_parse(line, &row);
        if (problem) {
            complain(&report.complaints, lines.number, problem);
            continue;
        }
        add_request(&report, &row);
        if (!run->builder->stopped && is_repeat(&report)) {
            run->requests.count--;
            return FAIL(&run->load->error, "%s: this report of rank %d has been read already", source->name,
                        row.rank);
        }
    }
    lines.unterminated &= !report.closed;
    swift_end_lines(&lines, &report.complaints);
    if (run->requests.count == report.first_request)
        return FAIL(&run->load->error, "%s: line %" PRId64 ": the report ends without a request", source->name,
                    lines.number);
    if (!report.closed && !lines.unterminated)
        builder_warn(run->builder,
                     "%s: line %" PRId64 ": the report ends without its closing lines, so it may be cut",
                     source->name, lines.number);
    run->builder->trace->incomplete |= !report.closed;
    struct swift_report read = {source->name, report.first_request, run->requests.count - report.first_request,
                                named, !report.closed || report.complaints.count};
    builder_check(run->builder, vec_push(&run->reports, read));
    return true;
}

/* The value of the step column that belongs to this step. After a resume it is not the one in the names. */
static int64_t true_step(const struct swift_run *run) {
    vec_each (report, &run->reports) {
        if (report->named != run->reports.at[0].named) break;
        for (size_t i = report->first; run->builder->trace->steps.count && i < report->first + report->count;
             i++)
            if (run->requests.at[i].step == run->builder->trace->step) return run->requests.at[i].step;
    }
    return run->requests.at[0].step;
}

/* Moves the report's requests that belong to the step to the end of those kept so far. */
static void settle_report(struct swift_run *run, const struct swift_report *report, int64_t step) {
    int64_t foreign = 0, foreign_step = 0, repeated = 0, late = 0;
    struct swift_rank *rank = NULL;
    for (size_t i = report->first; i < report->first + report->count; i++) {
        struct mpiuse_row row = run->requests.at[i];
        if (run->one_step && row.step != step) {
            if (!foreign++) foreign_step = row.step;
            continue;
        }
        if ((!rank || rank->number != row.rank) && !(rank = swift_rank(run, row.rank))) return;
        if (rank->report && rank->report != report && rank->report->named && !report->named && run->one_step) {
            repeated++;
            continue;
        }
        if (!rank->report) rank->step_etic = (int64_t)((uint64_t)row.etic - (uint64_t)row.stic);
        rank->report = report;
        late += rank->has_step && row.stic > 0 && (uint64_t)row.stic > rank->step_ticks;
        run->requests.at[run->requests.count++] = row;
    }
    if (foreign)
        (report->named ? builder_warn : builder_note)(
            run->builder,
            "%s: rows that are not of step %" PRId64 ", the first being of step %" PRId64 ", were left out: %s",
            report->file, step, foreign_step, format_count(foreign).text);
    if (repeated)
        builder_warn(run->builder, "%s: rows of ranks that have a report of their own were left out: %s",
                     report->file, format_count(repeated).text);
    if (late)
        builder_warn(
            run->builder,
            "%s: it has rows after the end of the task dump's step, so it may be from another run or step",
            report->file);
}

void swift_settle_reports(struct swift_run *run) {
    if (!run->reports.count) return;
    int64_t step = true_step(run);
    run->requests.count = 0;
    vec_each (report, &run->reports)
        settle_report(run, report, step);
}

static bool is_heading_or_row(struct slice line) {
    struct slice fields[3];
    struct mpiuse_line row;
    if (*line.at != '#') return !mpiuse_parse(line, &row);
    return slice_split(line, fields, 3) > 3 && slice_is(fields[1], "stic") && slice_is(fields[2], "etic");
}

static bool sniff(const char *bytes, size_t size) {
    return first_lines_have(bytes, size, is_heading_or_row);
}

const struct format SWIFT_MPIUSE = {"swift-mpiuse", sniff, swift_read, true};
