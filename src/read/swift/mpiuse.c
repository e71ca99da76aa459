#include "read/swift/mpiuse.h"

#include <inttypes.h>

#include "read/scan.h"
#include "read/swift/run.h"

enum {
    STIC,
    ETIC,
    DTIC,
    STEP,
    RANK,
    OTHER,
    TYPE_NAME,
    TYPE,
    SUBTYPE_NAME,
    SUBTYPE,
    ACTIVATION,
    TAG,
    SIZE,
    SUM
};

bool mpiuse_scan(struct slice line, struct slice fields[MPIUSE_FIELDS], int64_t values[MPIUSE_FIELDS]) {
    enum { MOST_BYTES = 126, MOST_DIGITS = 18 };
    if (line.size > MOST_BYTES) return false;
    const char *text = line.at;
    uint64_t stops = scan_nondigits(text), later = line.size < 64 ? 0 : scan_nondigits(text + 64);
    size_t at = 0;
#pragma GCC unroll 14
    for (size_t i = 0; i < MPIUSE_FIELDS; i++) {
        if (at >= line.size) return false;
        size_t stop = at;
        if (i == TYPE_NAME || i == SUBTYPE_NAME) {
            while (stop < line.size && text[stop] > ' ')
                stop++;
        } else {
            size_t first = at + (text[at] == '-');
            uint64_t ahead = first < 64 ? stops >> first | later << 1 << (63 - first) : later >> (first - 64);
            stop = first + (size_t)__builtin_ctzll(ahead | UINT64_C(1) << 63);
            if (stop - first - 1 >= MOST_DIGITS) return false;
            values[i] = (int64_t)scan_digits(text + first, stop - first) * (first > at ? -1 : 1);
        }
        if (stop == at || (i + 1 < MPIUSE_FIELDS && text[stop] != ' ')) return false;
        fields[i] = (struct slice){text + at, stop - at};
        at = stop + 1;
    }
    return at == line.size + 1;
}

static const char *split_row(struct slice line, struct slice *fields, int64_t *values) {
    if (slice_split(line, fields, MPIUSE_FIELDS) != MPIUSE_FIELDS)
        return "it does not have the 14 fields of a row";
    for (size_t i = 0; i < MPIUSE_FIELDS; i++) {
        if (i == TYPE_NAME || i == SUBTYPE_NAME || slice_integer(fields[i], &values[i])) continue;
        /* A tick just before the step's start is written as a huge unsigned number. */
        if (i > DTIC || !slice_unsigned(fields[i], (uint64_t *)&values[i]))
            return "a field that should be an integer is not";
    }
    return NULL;
}

const char *mpiuse_parse(struct slice line, struct slice fields[MPIUSE_FIELDS], struct mpiuse_row *row) {
    if (slice_is(line, OVERLONG_LINE)) return OVERLONG_CAUSE;
    int64_t values[MPIUSE_FIELDS];
    const char *problem = mpiuse_scan(line, fields, values) ? NULL : split_row(line, fields, values);
    if (problem) return problem;
    bool send = slice_is(fields[TYPE_NAME], "send");
    if (!send && !slice_is(fields[TYPE_NAME], "recv")) return "it is neither a send nor a recv";
    if ((uint64_t)values[RANK] >= MAX_THREADS || (uint64_t)values[OTHER] >= MAX_THREADS)
        return "a rank is outside the limit of 0 to 65,535";
    if ((uint64_t)values[ACTIVATION] > 1) return "its activation is neither 0 nor 1";
    *row = (struct mpiuse_row){values[STIC],
                               values[ETIC],
                               values[STEP],
                               values[TAG],
                               llabs(values[SIZE]),
                               (int32_t)values[RANK],
                               (int32_t)values[OTHER],
                               (int32_t)values[TYPE],
                               (int32_t)values[SUBTYPE],
                               send,
                               values[ACTIVATION],
                               NO_ID};
    return NULL;
}

struct report {
    struct swift_run *run;
    struct complaints complaints;
    size_t first_request;
    struct swift_rank *rank; /* that of the last row */
    int64_t posted;          /* since the last closing lines */
    bool closed;
};

static void add_request(struct report *report, struct mpiuse_row row, struct slice name) {
    struct swift_run *run = report->run;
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
    for (struct slice line, fields[MPIUSE_FIELDS]; lines_next(&lines, &line);) {
        line = slice_trim(line);
        if (!line.size || *line.at == '#') {
            read_comment(&report, line, lines.number);
            continue;
        }
        struct mpiuse_row row;
        const char *problem = mpiuse_parse(line, fields, &row);
        if (problem) {
            complain(&report.complaints, lines.number, problem);
            continue;
        }
        bool first = run->requests.count == report.first_request;
        const struct swift_rank *rank = first ? swift_rank(run, row.rank) : NULL;
        bool known = rank && rank->has_report;
        add_request(&report, row, fields[MPIUSE_SUBTYPE_NAME]);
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
    struct slice fields[MPIUSE_FIELDS];
    struct mpiuse_row row;
    if (*line.at != '#') return !mpiuse_parse(line, fields, &row);
    return slice_split(line, fields, 3) > 3 && slice_is(fields[1], "stic") && slice_is(fields[2], "etic");
}

static bool sniff(const char *bytes, size_t size) {
    return first_lines_have(bytes, size, is_heading_or_row);
}

const struct format SWIFT_MPIUSE = {"swift-mpiuse", sniff, swift_read, true};
