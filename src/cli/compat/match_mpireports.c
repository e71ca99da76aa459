/* match_mpireports.c - SWIFT's matcher. Standard output is the script's, byte for byte, so its keys are
 * spelt as the files spell them and leave out the step. What it does not tell goes to standard error. */
#include <getopt.h>
#include <inttypes.h>

#include "base/bytes.h"
#include "base/output.h"
#include "base/text.h"
#include "base/threads.h"
#include "base/units.h"
#include "cli/compat/compat.h"
#include "read/matcher.h"
#include "read/swift/mpiuse.h"

static const char USAGE[] =
    "usage: laneview match-mpireports [-h] [-v] REPORT...\n\n"
    "Pairs the sends and receives of one step's MPI-use reports, as match_mpireports.py does.\n"
    "`laneview messages` also aligns the clocks and sums up the delays.\n\n"
    "  -v, --verbose   name each file first\n\nExample:\n  laneview match-mpireports mpiuse_report-rank*-step5.dat\n";

enum { MOST_COMPLAINTS = 10 };

struct end {
    size_t text; /* where its key, and then its line, are in its report's text */
    int64_t step, stic;
    uint32_t line_size;
    uint16_t key_size;
    bool send, plain; /* plain: the line has nothing that a terminal would act on */
};

/* Reports are parsed side by side, and then matched in the order of the command line. */
struct report {
    const char *path;
    VEC(struct end) ends;
    char_vec text;
    bool read;
    struct error error, damage;
    int64_t bad, unterminated_line;
    struct {
        int64_t line;
        const char *problem;
    } complaints[MOST_COMPLAINTS];
};

struct placed_end {
    const struct end *end;
    const char *line;
};

struct matching {
    struct matcher matcher;
    VEC(struct placed_end) ends;
    struct dict steps;
};

static bool is_plain(struct slice line) {
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t odd = 0;
    for (size_t i = 0; i < line.size; i += 8) {
        uint64_t word = load64(line.at + min_size(i, line.size - 8)); /* 14 fields are longer than 8 bytes */
        odd |= (word - ones * ' ') | (word + ones) | word;
    }
    return !(odd & ones * 0x80);
}

static bool add_end(struct report *report, struct slice line, const struct slice *fields,
                    const struct mpiuse_row *row) {
    enum { RANK = 4, OTHER = 5, TAG = 11, SIZE = 12 };
    struct slice parts[] = {fields[row->send ? OTHER : RANK], fields[row->send ? RANK : OTHER],
                            fields[MPIUSE_SUBTYPE_NAME], fields[TAG],
                            slice_from(fields[SIZE], *fields[SIZE].at == '-')};
    char key[COUNT_OF(parts) * 200], *stop = key;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        *(stop = mempcpy(stop + (i > 0), parts[i].at, min_size(parts[i].size, 190))) = '/';
    struct end end = {report->text.count,     row->step, row->stic,     (uint32_t)line.size,
                      (uint16_t)(stop - key), row->send, is_plain(line)};
    return vec_append(&report->text, key, (size_t)end.key_size) &&
           vec_append(&report->text, line.at, line.size) && vec_push(&report->text, '\0') &&
           vec_push(&report->ends, end);
}

static void read_report(void *reports, size_t index, unsigned worker) {
    (void)worker;
    struct report *report = (struct report *)reports + index;
    struct lines lines = {.source = source_open(report->path, &report->error)};
    if (!lines.source) return;
    report->read = true;
    for (struct slice line, fields[MPIUSE_FIELDS]; report->read && lines_next(&lines, &line);) {
        struct slice trimmed = slice_trim(line);
        struct mpiuse_row row;
        if (!trimmed.size || *trimmed.at == '#') continue;
        const char *problem = mpiuse_parse(line, fields, &row);
        if (problem && report->bad++ < MOST_COMPLAINTS) {
            report->complaints[report->bad - 1].line = lines.number;
            report->complaints[report->bad - 1].problem = problem;
        }
        if (!problem && lines.unterminated) report->unterminated_line = lines.number;
        if (!problem && mpiuse_is_message_end(&row))
            report->read = add_end(report, line, fields, &row) || OUT_OF_MEMORY(&report->error);
    }
    error_set(&report->damage, "%s", lines.source->damage);
    source_close(lines.source);
}

static void tell_of_damage(const struct report *report) {
    const char *path = report->path;
    for (int64_t i = 0; i < min64(report->bad, MOST_COMPLAINTS); i++)
        say("warning: %s: line %" PRId64 ": %s; left out", path, report->complaints[i].line,
            report->complaints[i].problem);
    if (report->bad > MOST_COMPLAINTS)
        say("warning: %s: %s lines were left out in all", path, format_count(report->bad).text);
    if (report->unterminated_line)
        say("warning: %s: line %" PRId64 " has no line end, so the file may be cut", path,
            report->unterminated_line);
    if (*report->damage.text) say("warning: %s: %s; anything after it is lost", path, report->damage.text);
}

static bool match_report(struct matching *matching, const struct report *report, struct error *error) {
    tell_of_damage(report);
    if (!report->read) return FAIL(error, "%s", report->error.text);
    vec_each (end, &report->ends) {
        const char *key = report->text.at + end->text;
        bool same_step = end > report->ends.at && end->step == end[-1].step;
        if (!vec_push(&matching->ends, (struct placed_end){end, key + end->key_size}) ||
            (!same_step && dict_add(&matching->steps, &end->step, sizeof end->step) == NO_ID) ||
            !matcher_add(&matching->matcher, key, end->key_size, end->send ? SIDE_SEND : SIDE_RECEIVE))
            return OUT_OF_MEMORY(error);
    }
    return true;
}

/* Tabs between fields stay; other control characters are made visible. */
static void print_row(const struct placed_end *row) {
    const char *at = row->line;
    while (!row->end->plain && ((*at >= ' ' && *at < 0x7F) || *at == '\t'))
        at++;
    if (row->end->plain || !*at)
        fwrite_unlocked(row->line, 1, row->end->line_size, stdout);
    else
        text_print(stdout, row->line);
}

struct untold {
    int64_t orphans, repeats, across_steps, negative;
};

static void print_channel(const struct matching *matching, uint32_t id, struct untold *untold) {
    const struct channel *channel = &matching->matcher.channels.at[id];
    uint32_t sends = channel->count[SIDE_SEND], receives = channel->count[SIDE_RECEIVE];
    if (sends == 1 && receives == 1) {
        const struct placed_end *send = &matching->ends.at[channel->first[SIDE_SEND]],
                                *receive = &matching->ends.at[channel->first[SIDE_RECEIVE]];
        print_row(send);
        putchar_unlocked(' ');
        print_row(receive);
        untold->across_steps += send->end->step != receive->end->step;
        untold->negative += receive->end->stic < send->end->stic;
    } else {
        if (receives)
            printf("# ERROR: found  %u / %u  matches for key:  ", sends, receives);
        else
            fputs("# ERROR: missing recv key:  ", stdout);
        text_print(stdout, dict_key(&matching->matcher.keys, id));
        if (receives) fputs("  should be 1/1", stdout);
        untold->repeats += sends == receives;
    }
    putchar_unlocked('\n');
}

/* Keys are printed in the order of their first sends. */
static bool print_matches(const struct matching *matching) {
    struct untold untold = {0};
    uint32_t *channel_at = allocate(matching->ends.count, sizeof *channel_at);
    if (!channel_at) return false;
    for (uint32_t id = 0; id < matching->matcher.channels.count; id++) {
        const struct channel *channel = &matching->matcher.channels.at[id];
        if (channel->count[SIDE_SEND]) channel_at[channel->first[SIDE_SEND]] = id + 1;
        untold.orphans += max64((int64_t)channel->count[SIDE_RECEIVE] - channel->count[SIDE_SEND], 0);
    }
    for (size_t i = 0; i < matching->ends.count; i++)
        if (channel_at[i]) print_channel(matching, channel_at[i] - 1, &untold);
    free(channel_at);
    if (untold.orphans)
        say("warning: %s receives have no send; is a rank's report missing? `laneview messages` gives the likely cause",
            format_count(untold.orphans).text);
    if (matching->steps.count > 1)
        say("warning: the reports mix %u steps, whose keys collide (%s pairs join different steps); give one step at a time",
            matching->steps.count, format_count(untold.across_steps).text);
    if (untold.repeats)
        say("warning: %s repeated keys have as many sends as receives; `laneview messages` pairs them in order",
            format_count(untold.repeats).text);
    if (untold.negative)
        say("warning: %s messages seem to arrive before they leave, because the ranks' steps start at different times; `laneview messages` aligns the clocks",
            format_count(untold.negative).text);
    return true;
}

int compat_match_mpireports(int argc, char **argv) {
    static const struct option OPTIONS[] = {
        {"verbose", no_argument, NULL, 'v'}, {"help", no_argument, NULL, 'h'}, {0}};
    bool verbose = false;
    int letter;
    for (optind = 0; (letter = getopt_long(argc, argv, "vh", OPTIONS, NULL)) == 'v';)
        verbose = true;
    if (letter != -1 || optind == argc) {
        fputs(USAGE, letter == 'h' ? stdout : stderr);
        return letter == 'h' ? 0 : 2;
    }
    struct matching matching = {.ends = {0}};
    struct output output;
    struct error error;
    size_t count = (size_t)(argc - optind);
    struct report *reports = allocate(count, sizeof *reports);
    if (!reports) return say("error: out of memory"), 1;
    for (size_t i = 0; i < count; i++)
        reports[i].path = argv[(size_t)optind + i];
    parallel_for(count, core_count(), read_report, reports);
    bool done = output_open(&output, NULL, &error);
    for (size_t i = 0; done && i < count; i++) {
        if (verbose) printf("Processing: %s\n", reports[i].path);
        done = match_report(&matching, &reports[i], &error);
    }
    done = output_close(&output, done && (print_matches(&matching) || OUT_OF_MEMORY(&error)), &error);
    if (!done) say("error: %s", error.text);
    matcher_free(&matching.matcher);
    vec_free(&matching.ends);
    for (size_t i = 0; i < count; i++) {
        vec_free(&reports[i].ends);
        vec_free(&reports[i].text);
    }
    free(reports);
    dict_free(&matching.steps);
    return !done;
}
