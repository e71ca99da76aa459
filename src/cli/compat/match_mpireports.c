/* match_mpireports.c - SWIFT's matcher. Standard output is the script's, byte for byte, so its keys are
 * spelt as the files spell them and leave out the step. What it does not tell goes to standard error. */
#include <getopt.h>

#include "base/output.h"
#include "base/text.h"
#include "base/threads.h"
#include "base/units.h"
#include "builder/matcher.h"
#include "cli/compat/compat.h"
#include "read/swift/report_ends.h"

static const char USAGE[] =
    "usage: laneview match-mpireports [-h] [-v] REPORT...\n\n"
    "Pairs the sends and receives of one step's MPI-use reports, as match_mpireports.py does.\n"
    "`laneview messages` also aligns the clocks and sums up the delays.\n\n"
    "  -v, --verbose   name each file first\n\nExample:\n  laneview match-mpireports mpiuse_report-rank*-step5.dat\n";

enum { AHEAD = 8 };

struct matching {
    VEC(struct report_ends) reports;
    struct dict steps;
    atomic_llong orphans;
    atomic_bool failed;
};

/* Ends are visited out of the order of memory, so each is asked for AHEAD steps early. Unless it is inlined
 * first, gcc drops this as having no effect. */
__attribute__((always_inline)) static inline void fetch(const struct end *end) {
    __builtin_prefetch(end);
    __builtin_prefetch((const char *)end + 64);
    __builtin_prefetch((const char *)end + 128);
}

static void read_report(void *context, size_t index, unsigned worker) {
    (void)worker;
    report_ends_read(&((struct matching *)context)->reports.at[index]);
}

/* Notes in the first send of each key what was found for it. Shards share nothing, so they run side by side,
 * and each one's table is small enough to stay in the cache. */
static bool match_shard(struct matching *matching, size_t shard) {
    struct matcher matcher = {0};
    VEC(struct end *) ends = {0};
    bool added = true;
    vec_each (report, &matching->reports)
        vec_each (place, &report->shards[shard]) {
            if (&vec_last(&report->shards[shard]) - place >= AHEAD) fetch(end_at(report, place[AHEAD]));
            struct end *end = end_at(report, *place);
            added = added && vec_push(&ends, end) &&
                    matcher_add(&matcher, key_of(end), end->key_size, end->send ? SIDE_SEND : SIDE_RECEIVE);
        }
    int64_t orphans = 0;
    vec_each (channel, &matcher.channels) {
        uint32_t sends = channel->count[SIDE_SEND], receives = channel->count[SIDE_RECEIVE];
        orphans += max64((int64_t)receives - sends, 0);
        if (!sends) continue;
        struct end *first = ends.at[channel->first[SIDE_SEND]];
        first->sends = sends;
        first->receives = receives;
        first->receive = receives ? ends.at[channel->first[SIDE_RECEIVE]] : NULL;
    }
    matching->orphans += orphans;
    matcher_free(&matcher);
    vec_free(&ends);
    return added;
}

static void run_shard(void *context, size_t shard, unsigned worker) {
    (void)worker;
    struct matching *matching = context;
    if (!match_shard(matching, shard)) matching->failed = true;
}

/* Tabs between fields stay; other control characters are made visible. */
static void print_row(const struct end *end) {
    if (end->scanned) {
        fwrite_unlocked(end->text, 1, end->line_size, stdout);
        return;
    }
    for (const char *at = end->text; *at;) {
        char bytes[4];
        fwrite_unlocked(bytes, 1, text_encode(*at == '\t' ? (uint32_t)*at++ : text_next_visible(&at), bytes),
                        stdout);
    }
}

struct untold {
    int64_t repeats, across_steps, negative;
};

static void print_key(const struct end *send, struct untold *untold) {
    if (send->sends == 1 && send->receives == 1) {
        print_row(send);
        putchar_unlocked(' ');
        print_row(send->receive);
        untold->across_steps += send->step != send->receive->step;
        untold->negative += send->receive->stic < send->stic;
    } else {
        if (send->receives)
            printf("# ERROR: found  %u / %u  matches for key:  ", send->sends, send->receives);
        else
            fputs("# ERROR: missing recv key:  ", stdout);
        text_print(stdout, key_of(send));
        if (send->receives) fputs("  should be 1/1", stdout);
        untold->repeats += send->sends == send->receives;
    }
    putchar_unlocked('\n');
}

static void tell_the_rest(const struct matching *matching, struct untold untold) {
    if (matching->orphans)
        say("warning: receives that have no send: %s; is a rank's report missing? `laneview messages` gives the likely cause",
            format_count(matching->orphans).text);
    if (matching->steps.count > 1)
        say("warning: the reports mix %u steps, whose keys collide (%s pairs join different steps); give one step at a time",
            matching->steps.count, format_count(untold.across_steps).text);
    if (untold.repeats)
        say("warning: repeated keys with as many sends as receives: %s; `laneview messages` pairs them in order",
            format_count(untold.repeats).text);
    if (untold.negative)
        say("warning: messages that seem to arrive before they leave, because the ranks' steps start at different times: %s; `laneview messages` aligns the clocks",
            format_count(untold.negative).text);
}

/* Keys are printed in the order of their first sends. Each waits in a queue while its receive is fetched. */
static bool print_matches(struct matching *matching) {
    struct untold untold = {0};
    const struct end *end = NULL, *queue[AHEAD] = {0};
    size_t queued = 0;
    vec_each (report, &matching->reports)
        for (size_t place = 0; place < report->bytes.count; place += end_size(end->line_size, end->key_size)) {
            bool same_step = end && end->step == end_at(report, place)->step;
            end = end_at(report, place);
            if (!same_step && dict_add(&matching->steps, &end->step, sizeof end->step) == NO_ID) return false;
            if (!end->sends) continue;
            if (end->receive) fetch(end->receive);
            const struct end **slot = &queue[queued++ % AHEAD];
            if (*slot) print_key(*slot, &untold);
            *slot = end;
        }
    for (size_t i = 0; i < AHEAD; i++)
        if (queue[(queued + i) % AHEAD]) print_key(queue[(queued + i) % AHEAD], &untold);
    tell_the_rest(matching, untold);
    return true;
}

static bool match_all(struct matching *matching, bool verbose, struct error *error) {
    parallel_for(matching->reports.count, core_count(), read_report, matching);
    bool usable = false;
    vec_each (report, &matching->reports) {
        usable |= !report_ends_foreign(report);
        if (verbose) printf("Processing: %s\n", report->path);
        report_ends_warn(report);
        if (!report->read) return FAIL(error, "%s", report->error.text);
    }
    if (!usable) return FAIL(error, "none of the inputs is an MPI-use report; name the mpiuse_report files");
    parallel_for(SHARDS, core_count(), run_shard, matching);
    return (!matching->failed && print_matches(matching)) || OUT_OF_MEMORY(error);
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
    struct matching matching = {.reports = {0}};
    struct output output;
    struct error error;
    if (!vec_extend(&matching.reports, (size_t)(argc - optind))) return say("error: out of memory"), 1;
    vec_each (report, &matching.reports)
        report->path = argv[optind++];
    bool done = output_open(&output, NULL, &error) && match_all(&matching, verbose, &error);
    if (!(done = output_close(&output, done, &error))) say("error: %s", error.text);
    vec_each (report, &matching.reports)
        report_ends_free(report);
    vec_free(&matching.reports);
    dict_free(&matching.steps);
    return !done;
}
