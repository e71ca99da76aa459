/* report.c - reads an MPI-use report into the requests of a run. */
#include <inttypes.h>

#include "read/swift/run.h"

struct report {
    struct swift_run *run;
    struct complaints complaints;
    size_t first_request;
    struct swift_rank *rank; /* that of the last row */
    int64_t posted;          /* since the last closing lines */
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
    if (!report->rank || report->rank->number != row.rank) report->rank = swift_rank(run, row.rank);
    if (!report->rank) return;
    if (!report->rank->has_report) report->rank->step_etic = (int64_t)((uint64_t)row.etic - (uint64_t)row.stic);
    report->rank->has_report = true;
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

/* Whether the file repeats one that was read before, as a copy beside the original does. */
static bool is_repeat(const struct report *report) {
    const struct mpiuse_row *requests = report->run->requests.at, *first = requests + report->first_request;
    for (const struct mpiuse_row *row = requests; row < first; row++)
        if (row->etic == first->etic && row->rank == first->rank && row->step == first->step &&
            row->tag == first->tag)
            return true;
    return false;
}

bool swift_read_report(struct swift_run *run, struct source *source) {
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
        bool first = run->requests.count == report.first_request;
        const struct swift_rank *rank = first ? swift_rank(run, row.rank) : NULL;
        bool known = rank && rank->has_report;
        add_request(&report, &row);
        if (known && run->requests.count > report.first_request && is_repeat(&report)) {
            run->requests.count--;
            return FAIL(&run->load->error, "%s: this report of rank %d has been read already", source->name,
                        row.rank);
        }
    }
    lines.unterminated &= !report.closed;
    swift_end_lines(&lines, &report.complaints);
    if (!report.rank)
        return FAIL(&run->load->error, "%s: line %" PRId64 ": the report ends without a request", source->name,
                    lines.number);
    if (!report.closed && !lines.unterminated)
        builder_warn(run->builder,
                     "%s: line %" PRId64 ": the report ends without its closing lines, so it may be cut",
                     source->name, lines.number);
    report.rank->report_cut = !report.closed || report.complaints.count;
    run->builder->trace->incomplete |= !report.closed;
    return true;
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
