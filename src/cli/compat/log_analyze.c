/* log_analyze.c - Diderot's log-analyze: its flags, its report and its SVG. */
#include <inttypes.h>

#include "analysis/totals/buckets.h"
#include "base/bounds.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/compat/compat.h"
#include "cli/session.h"
#include "read/diderot/diderot.h"

static const char USAGE[] =
    "usage: laneview log-analyze -log FILE [-o OUT] [-svg] [-tq MS]\n\n"
    "  -log FILE   the Diderot event log\n  -o OUT      write there instead of to standard output\n"
    "  -svg        write the picture of time buckets instead of the report\n  -tq MS      the length of a bucket in whole milliseconds (50)\n\n"
    "Example:\n  laneview log-analyze -log escape.evtlog -svg -tq 10 -o escape.svg\n";

struct settings {
    const char *log, *output;
    bool svg, help;
    int64_t bucket_ms;
};

static bool parse(struct settings *settings, int argc, char **argv, struct error *error) {
    for (int i = 1; i < argc; i++) {
        const char *flag = argv[i];
        if (!strcmp(flag, "-h") || !strcmp(flag, "--help")) return settings->help = true;
        if (!strcmp(flag, "-svg"))
            settings->svg = true;
        else if (strcmp(flag, "-log") && strcmp(flag, "-o") && strcmp(flag, "-tq"))
            return FAIL(error, "unknown flag %s", flag);
        else if (++i == argc)
            return FAIL(error, "%s needs a value", flag);
        else if (flag[1] == 'l')
            settings->log = argv[i];
        else if (flag[1] == 'o')
            settings->output = argv[i];
        else if (!parse_integer(argv[i], 1, INT32_MAX, &settings->bucket_ms))
            return FAIL(error, "-tq %s: expected whole milliseconds, 1 or more", argv[i]);
    }
    return settings->log || FAIL(error, "-log FILE is needed");
}

static int64_t counter(const struct trace *trace, size_t lane, enum diderot_counter which) {
    return trace->tallies.at[lane * DIDEROT_COUNTERS + which].value;
}

/* The time of each state in one bucket after another, for one lane. */
typedef VEC(struct states { int64_t ns[DIDEROT_DEAD]; }) states_vec;

static void note_states(void *context, int64_t bucket, const struct bucket_part *parts, size_t count) {
    for (size_t i = 0; i < count; i++)
        ((states_vec *)context)->at[bucket].ns[parts[i].key] = parts[i].ns;
}

static bool measure(const struct trace *trace, uint32_t lane, struct grid grid, states_vec *states) {
    struct buckets buckets = {.trace = trace, .grid = grid, .visit = note_states, .context = states};
    states->count = 0;
    bool ok = vec_extend(states, (size_t)grid_count(grid) + 1) && buckets_visit_lane(&buckets, lane);
    buckets_free(&buckets);
    return ok;
}

static void print_times(FILE *out, const int64_t *ns) {
    static const char *const LABELS[DIDEROT_DEAD] = {"waiting = ", "running = ", "overhead ="};
    int64_t total_ns = ns[DIDEROT_WAITING] + ns[DIDEROT_RUNNING] + ns[DIDEROT_OTHER];
    fprintf(out, "     time: total =    %6.3f\n", (double)total_ns / 1e9);
    for (size_t state = 0; state < DIDEROT_DEAD; state++)
        fprintf(out, "           %s %6.3f (%4.1f%%)\n", LABELS[state], (double)ns[state] / 1e9,
                total_ns ? 100 * (double)ns[state] / (double)total_ns : 0);
}

static void print_counters(FILE *out, const struct trace *trace, size_t lane, bool deaths) {
    static const char *const NAMES[DIDEROT_COUNTERS] = {"",        "blocks",     "starts",
                                                        "updates", "stabilizes", "dies"};
    bool any = false;
    for (enum diderot_counter which = DIDEROT_BLOCKS; which < DIDEROT_COUNTERS; which++)
        any |= counter(trace, lane, which);
    fprintf(out, "[%2zu]", lane);
    for (enum diderot_counter which = DIDEROT_BLOCKS; which <= (!any     ? DIDEROT_BLOCKS
                                                                : deaths ? DIDEROT_DIES
                                                                         : DIDEROT_STABILIZES);
         which++)
        fprintf(out, "%s %" PRId64 " %s", which == DIDEROT_BLOCKS ? "" : ";", counter(trace, lane, which),
                NAMES[which]);
    fputc('\n', out);
}

/* The header's texts may hold anything, and the report also goes into an XML comment, where "--" may not stand.
 */
static void print_header_text(FILE *out, const char *text) {
    struct label label = label_printf("%s", text);
    for (char *dashes; (dashes = strstr(label.text, "--"));)
        dashes[1] = ' ';
    text_print(out, label.text);
}

static bool print_report(FILE *out, const struct trace *trace, states_vec *states) {
    int64_t running_ns = 0, stabilized = 0, deaths = 0;
    for (size_t lane = 1; lane < trace->lanes.count; lane++) {
        stabilized += counter(trace, lane, DIDEROT_STABILIZES);
        deaths += counter(trace, lane, DIDEROT_DIES);
    }
    fputs("Log taken on ", out);
    print_header_text(out, trace_fact(trace, "date"));
    fprintf(out, "\n%zu workers, %s cores, %s events, clock = ", trace->lanes.count - 1,
            trace_fact(trace, "cores"), trace_fact(trace, "events"));
    print_header_text(out, trace_fact(trace, "clock"));
    fprintf(out, " (%sns resolution)\nController:\n", trace_fact(trace, "resolution_ns"));
    for (uint32_t lane = 0; lane < trace->lanes.count; lane++) {
        if (!measure(trace, lane, grid_of(trace_span(trace), 1), states)) return false;
        if (lane) print_counters(out, trace, lane, deaths);
        print_times(out, states->at[0].ns);
        if (lane) running_ns = sum64(running_ns, states->at[0].ns[DIDEROT_RUNNING]);
    }
    struct label throughput =
        running_ns ? label_printf("%" PRId64, (int64_t)((int128)stabilized * 1000000000 / running_ns))
                   : label_printf("n/a");
    fprintf(out, "Total worker runtime = %6.3f; %" PRId64 " strands stabilized; throughput = %s strands/sec\n",
            (double)running_ns / 1e9, stabilized, throughput.text);
    return true;
}

static void print_cell(FILE *out, const int64_t *ns, int64_t length_ns, int64_t x, int64_t y) {
    static const char *const FILLS[] = {"255,0,0", "0,128,0", "0,0,255", "0,0,0"};
    int64_t waiting = ns[DIDEROT_WAITING], running = ns[DIDEROT_RUNNING], other = ns[DIDEROT_OTHER];
    enum diderot_state state = !waiting && !running && !other           ? DIDEROT_DEAD
                               : running > waiting && running > other   ? DIDEROT_RUNNING
                               : waiting >= running && waiting >= other ? DIDEROT_WAITING
                                                                        : DIDEROT_OTHER;
    fprintf(out,
            "<g stroke=\"black\" fill=\"rgb(%s)\" fill-opacity=\"%.3f\">\n<path d=\"M %" PRId64 ".000,%" PRId64
            ".000 l 20.000,0.000 l 0.000,20.000 l -20.000,0.000 Z\"/>\n</g>\n",
            FILLS[state], state == DIDEROT_DEAD ? 0.1 : 0.3 + 0.7 * ((double)ns[state] / (double)length_ns), x,
            y);
}

static bool print_svg(FILE *out, const struct trace *trace, struct grid grid, states_vec *states) {
    fputs(
        "<?xml version=\"1.0\" encoding=\"UTF-8\" ?>\n<!DOCTYPE svg PUBLIC \"-//W3C//DTD SVG 1.1//EN\" \"http://www.w3.org/Graphics/SVG/1.1/DTD/svg11.dtd\">\n<!--\n",
        out);
    if (!print_report(out, trace, states)) return false;
    fprintf(out,
            "-->\n<svg width=\"%zupx\" height=\"%" PRId64
            "px\" xmlns=\"http://www.w3.org/2000/svg\" version=\"1.1\" >\n",
            30 * trace->lanes.count + 42, 20 * grid_count(grid) + 52);
    for (uint32_t lane = 0; lane < trace->lanes.count; lane++) {
        if (!measure(trace, lane, grid, states)) return false;
        fputs("<g>\n", out);
        for (int64_t bucket = 0; bucket < grid_count(grid); bucket++)
            print_cell(out, states->at[bucket].ns, span_ns(grid_bucket(grid, bucket)), 50 + 30 * (int64_t)lane,
                       50 + 20 * bucket);
        fputs("</g>\n", out);
    }
    fputs("</svg>\n", out);
    return true;
}

static bool write_result(const struct settings *settings, const struct trace *trace, struct error *error) {
    struct grid grid = {trace_span(trace), settings->bucket_ms * 1000000};
    if (trace->tallies.count < trace->lanes.count * DIDEROT_COUNTERS || !trace_fact(trace, "events"))
        return OUT_OF_MEMORY(error);
    if (settings->svg && grid_count(grid) > MAX_BUCKETS)
        return FAIL(error, "-tq %" PRId64 " gives %s buckets, past the limit of 1,000,000", settings->bucket_ms,
                    format_count(grid_count(grid)).text);
    struct output output;
    if (!session_spares_input(&trace->about, settings->output, error) ||
        !output_open(&output, settings->output, error))
        return false;
    states_vec states = {0};
    bool ok = (settings->svg ? print_svg(output.file, trace, grid, &states)
                             : print_report(output.file, trace, &states)) ||
              OUT_OF_MEMORY(error);
    vec_free(&states);
    return output_close(&output, ok, error);
}

int compat_log_analyze(int argc, char **argv) {
    struct settings settings = {.bucket_ms = 50};
    struct error error;
    bool parsed = parse(&settings, argc, argv, &error);
    if (!parsed) say("error: %s", error.text);
    if (!parsed || settings.help) {
        fputs(USAGE, stderr);
        return !parsed;
    }
    struct trace *trace = session_load_trace(
        &(struct load_options){.paths = &settings.log, .path_count = 1, .format = "diderot"}, &error);
    bool done = trace && write_result(&settings, trace, &error);
    if (!done) say("error: %s", error.text);
    trace_release(trace);
    return !done;
}
