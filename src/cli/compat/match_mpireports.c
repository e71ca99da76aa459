/* match_mpireports.c - SWIFT's matcher. Standard output is the script's, byte for byte, so its keys are
 * spelt as the files spell them and leave out the step. What it does not tell goes to standard error. */
#include <getopt.h>
#include <inttypes.h>

#include "base/output.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/compat/compat.h"
#include "read/matcher.h"
#include "read/swift/mpiuse.h"

static const char USAGE[] =
    "usage: laneview match-mpireports [-h] [-v] REPORT...\n\n"
    "Pairs the sends and receives of one step's MPI-use reports, as match_mpireports.py does.\n"
    "`laneview messages` also aligns the clocks and sums up the delays.\n\n"
    "  -v, --verbose   name each file first\n\nExample:\n  laneview match-mpireports mpiuse_report-rank*-step5.dat\n";

struct end {
    size_t text; /* where its line is in `lines` */
    int64_t step, stic;
};

struct matching {
    struct matcher matcher;
    VEC(struct end) ends;
    char_vec lines;
    struct dict steps;
};

static bool add_end(struct matching *matching, struct slice line, const struct slice *fields,
                    const struct mpiuse_row *row) {
    enum { RANK = 4, OTHER = 5, TAG = 11, SIZE = 12 };
    struct slice parts[] = {fields[row->send ? OTHER : RANK], fields[row->send ? RANK : OTHER],
                            fields[MPIUSE_SUBTYPE_NAME], fields[TAG],
                            slice_from(fields[SIZE], *fields[SIZE].at == '-')};
    char key[COUNT_OF(parts) * 200], *end = key;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        *(end = mempcpy(end + (i > 0), parts[i].at, min_size(parts[i].size, 190))) = '/';
    return vec_push(&matching->ends, (struct end){matching->lines.count, row->step, row->stic}) &&
           vec_append(&matching->lines, line.at, line.size) && vec_push(&matching->lines, '\0') &&
           dict_add(&matching->steps, &row->step, sizeof row->step) != NO_ID &&
           matcher_add(&matching->matcher, key, (size_t)(end - key), row->send ? SIDE_SEND : SIDE_RECEIVE);
}

static bool read_report(struct matching *matching, const char *path, struct error *error) {
    struct lines lines = {.source = source_open(path, error)};
    if (!lines.source) return false;
    bool whole = true;
    int64_t bad = 0;
    for (struct slice line, fields[MPIUSE_FIELDS]; whole && lines_next(&lines, &line);) {
        struct slice trimmed = slice_trim(line);
        struct mpiuse_row row;
        if (!trimmed.size || *trimmed.at == '#') continue;
        const char *problem = mpiuse_parse(line, fields, &row);
        if (problem && bad++ < 10)
            say("warning: %s: line %" PRId64 ": %s; left out", path, lines.number, problem);
        if (!problem && lines.unterminated)
            say("warning: %s: line %" PRId64 " has no line end, so the file may be cut", path, lines.number);
        if (!problem && mpiuse_is_message_end(&row))
            whole = add_end(matching, line, fields, &row) || OUT_OF_MEMORY(error);
    }
    if (bad > 10) say("warning: %s: %s lines were left out in all", path, format_count(bad).text);
    if (*lines.source->damage) say("warning: %s: %s; anything after it is lost", path, lines.source->damage);
    source_close(lines.source);
    return whole;
}

/* Tabs between fields stay; other control characters are made visible. */
static void print_row(const char *row) {
    const char *at = row;
    while ((*at >= ' ' && *at < 0x7F) || *at == '\t')
        at++;
    if (*at)
        text_print(stdout, row);
    else
        fwrite_unlocked(row, 1, (size_t)(at - row), stdout);
}

struct untold {
    int64_t orphans, repeats, across_steps, negative;
};

static void print_channel(const struct matching *matching, uint32_t id, struct untold *untold) {
    const struct channel *channel = &matching->matcher.channels.at[id];
    uint32_t sends = channel->count[SIDE_SEND], receives = channel->count[SIDE_RECEIVE];
    if (sends == 1 && receives == 1) {
        const struct end *send = &matching->ends.at[channel->first[SIDE_SEND]],
                         *receive = &matching->ends.at[channel->first[SIDE_RECEIVE]];
        print_row(matching->lines.at + send->text);
        putchar_unlocked(' ');
        print_row(matching->lines.at + receive->text);
        untold->across_steps += send->step != receive->step;
        untold->negative += receive->stic < send->stic;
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
    bool done = output_open(&output, NULL, &error);
    for (int i = optind; done && i < argc; i++) {
        if (verbose) printf("Processing: %s\n", argv[i]);
        done = read_report(&matching, argv[i], &error);
    }
    done = output_close(&output, done && (print_matches(&matching) || OUT_OF_MEMORY(&error)), &error);
    if (!done) say("error: %s", error.text);
    matcher_free(&matching.matcher);
    vec_free(&matching.ends);
    vec_free(&matching.lines);
    dict_free(&matching.steps);
    return !done;
}
