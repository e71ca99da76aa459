/* ghc_events_analyze.c - the flags of ghc-events-analyze, and the files that it writes. */
#include <getopt.h>

#include "base/text.h"
#include "base/units.h"
#include "cli/compat/compat.h"
#include "cli/compat/ghc_rows.h"
#include "cli/session.h"
#include "read/ghc/timeline.h"

static const char USAGE[] =
    "usage: laneview ghc-events-analyze [options] EVENTLOG\n\n"
    "Writes NAME.totals.txt, NAME.timed.svg and NAME.timed.txt into the current folder.\n\n"
    "      --totals, --timed, --timed-txt   only the files named; the default is all three\n"
    "      --window NAME         a set of files for each use of this user event\n"
    "  -b, --buckets N           the number of time buckets (1000)\n"
    "      --start STR           the prefix that opens a user event ('START ')\n"
    "      --stop STR            the prefix that closes one ('STOP ')\n"
    "      --script-totals PATH  the script for the totals\n"
    "      --script-timed PATH   the script for both timed files\n"
    "      --ms                  label the SVG's axis in milliseconds\n"
    "      --tick-every N        buckets for each tick of the axis (1)\n"
    "      --bucket-width X      the width of a cell (14)\n"
    "      --bucket-height X     its height (14)\n"
    "      --border-width X      its outline (0.1); 0 for none\n"
    "      --help-script         describe the script language\n\n"
    "Example:\n  laneview ghc-events-analyze --totals --window request server.eventlog\n";

enum product { TOTALS, TIMED_SVG, TIMED_TEXT, PRODUCTS };
enum { MAX_SCRIPT_BYTES = 1 << 20 };

struct settings {
    struct load_options load;
    struct ghc_log log;
    bool wanted[PRODUCTS];
    int64_t buckets;
    const char *script_paths[2], *help; /* for the totals, and for the timed files */
    struct script scripts[2];
    struct ghc_look look;
};

static bool take_option(struct settings *settings, int id, const char *text) {
    switch (id) {
    case 'w': settings->log.window_name = text; return true;
    case '<': settings->load.start_prefix = text; return true;
    case '>': settings->load.stop_prefix = text; return true;
    case 'S': settings->script_paths[0] = text; return true;
    case 'T': settings->script_paths[1] = text; return true;
    case 'm': return settings->look.milliseconds = true;
    case 'h': return (settings->help = USAGE);
    case 'H': return (settings->help = SCRIPT_HELP);
    case 'b': return parse_integer(text, 1, MAX_BUCKETS, &settings->buckets);
    case 'k': return parse_integer(text, 1, MAX_BUCKETS, &settings->look.tick_every);
    case 'x': return parse_real(text, 0.01, 1000, &settings->look.cell_width);
    case 'y': return parse_real(text, 0.01, 1000, &settings->look.cell_height);
    case 'o': return parse_real(text, 0, 1000, &settings->look.border_width);
    default: return settings->wanted[id - '0'] = true;
    }
}

static bool parse(struct settings *settings, int argc, char **argv, struct error *error) {
    static const struct option OPTIONS[] = {{"totals", 0, NULL, '0'},
                                            {"timed", 0, NULL, '1'},
                                            {"timed-txt", 0, NULL, '2'},
                                            {"window", 1, NULL, 'w'},
                                            {"buckets", 1, NULL, 'b'},
                                            {"start", 1, NULL, '<'},
                                            {"stop", 1, NULL, '>'},
                                            {"script-totals", 1, NULL, 'S'},
                                            {"script-timed", 1, NULL, 'T'},
                                            {"ms", 0, NULL, 'm'},
                                            {"tick-every", 1, NULL, 'k'},
                                            {"bucket-width", 1, NULL, 'x'},
                                            {"bucket-height", 1, NULL, 'y'},
                                            {"border-width", 1, NULL, 'o'},
                                            {"help-script", 0, NULL, 'H'},
                                            {"help", 0, NULL, 'h'},
                                            {0}};
    optind = 0;
    for (int id; (id = getopt_long(argc, argv, ":b:h", OPTIONS, NULL)) != -1;) {
        if (id == '?' || id == ':')
            return FAIL(error, "%s %s", argv[optind - 1], id == '?' ? "is not an option" : "needs a value");
        const struct option *option = OPTIONS;
        while (option->val != id)
            option++;
        if (!take_option(settings, id, optarg))
            return FAIL(error, "--%s %s: expected %s", option->name, optarg,
                        id == 'b' || id == 'k' ? "a whole number within the limit of 1 to 1,000,000"
                                               : "a size of up to 1000");
    }
    if (!memchr(settings->wanted, true, sizeof settings->wanted))
        memset(settings->wanted, true, sizeof settings->wanted);
    settings->load.paths = (const char *const *)argv + optind;
    return settings->help || argc - optind == 1 ||
           FAIL(error, "name exactly one eventlog (see laneview ghc-events-analyze --help)");
}

static bool read_script(struct script *script, const char *path, const char *built_in, struct error *error) {
    if (!path) return script_parse(script, "default script", built_in, error);
    struct source *source = source_open(path, error);
    if (!source) return false;
    size_t size;
    const char *text = source_peek(source, MAX_SCRIPT_BYTES + 1, &size);
    bool read = *source->damage           ? FAIL(error, "%s: %s", path, source->damage)
                : size > MAX_SCRIPT_BYTES ? FAIL(error, "%s is longer than the limit of 1 MiB", path)
                : strlen(text) < size     ? FAIL(error, "%s is not UTF-8 text", path)
                                          : script_parse(script, path, text, error);
    source_close(source);
    return read;
}

static bool write_file(const struct settings *settings, struct ghc_rows *rows, enum product product,
                       const char *stem, struct error *error) {
    static const char *const ENDINGS[PRODUCTS] = {"totals.txt", "timed.svg", "timed.txt"};
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s.%s", stem, ENDINGS[product]);
    for (size_t i = 0; i < COUNT_OF(settings->script_paths); i++)
        if (settings->script_paths[i] && !session_spares(settings->script_paths[i], path, error)) return false;
    struct output output;
    if (!session_spares_input(&rows->trace->about, path, error) || !output_open(&output, path, error))
        return false;
    bool ok = ghc_rows_make(rows, &settings->scripts[product != TOTALS]) &&
              (product == TIMED_SVG
                   ? ghc_write_timed_svg(output.file, rows, &settings->look)
                   : (product == TOTALS ? ghc_write_totals : ghc_write_timed_text)(output.file, rows));
    if (!ok) error_set(error, "cannot write %s: it would be too large", path);
    vec_each (selector, &settings->scripts[product != TOTALS].selectors)
        ok = ok && pattern_check(selector->pattern, error);
    if (!output_close(&output, ok, error)) return false;
    const char *script = settings->script_paths[product != TOTALS];
    fputs("Generated ", stdout);
    text_print(stdout, path);
    printf(" using %s\n", script ? script : "default script");
    return true;
}

/* `range` is in the log's time, or NO_TIME for an empty report; `number` is negative without --window. */
static bool write_files(const struct settings *settings, const struct trace *trace, struct span range,
                        int64_t number, struct error *error) {
    const char *name = strcmp(settings->load.paths[0], "-") ? path_name(settings->load.paths[0]) : "stdin",
               *dot = strrchr(name, '.');
    char stem[NAME_MAX + 32];
    snprintf(stem, sizeof stem, "%.*s", (int)min_size(dot ? (size_t)(dot - name) : strlen(name), NAME_MAX),
             name);
    if (number >= 0) text_append(stem, sizeof stem, ".%lld", (long long)number);
    range = span_exists(range) ? span_shift(range, -trace->zero_ns) : (struct span){-1, -1};
    struct ghc_rows rows = {.trace = trace,
                            .log = &settings->log,
                            .counted = number < 0 ? trace_span(trace) : range,
                            .grid = {range, max64(span_ns(range) / settings->buckets, 1)}};
    bool done = true;
    for (enum product product = TOTALS; done && product < PRODUCTS; product++)
        done = !settings->wanted[product] || write_file(settings, &rows, product, stem, error);
    ghc_rows_free(&rows);
    return done;
}

static bool analyse(const struct settings *settings, struct error *error) {
    const struct ghc_log *log = &settings->log;
    struct trace *trace = session_load_trace(&settings->load, error);
    bool done = trace, windowed = settings->log.window_name;
    if (done && windowed && !log->windows.count)
        say("warning: the window event '%s' never starts, so the report is empty", settings->log.window_name);
    if (done && !log->windows.count)
        done = write_files(settings, trace, windowed ? NO_TIME : log->range, windowed ? 0 : -1, error);
    for (size_t i = 0; done && i < log->windows.count; i++)
        done = write_files(settings, trace, log->windows.at[i], (int64_t)i, error);
    trace_release(trace);
    return done;
}

int compat_ghc_events_analyze(int argc, char **argv) {
    struct settings settings = {
        .load = {.path_count = 1, .format = "ghc", .read = ghc_read_into, .read_context = &settings.log},
        .log.keys_only = true,
        .buckets = 1000,
        .look = {.tick_every = 1, .cell_width = 14, .cell_height = 14, .border_width = 0.1}};
    struct error error;
    bool done = parse(&settings, argc, argv, &error);
    if (done && settings.help) return fputs(settings.help, stdout) < 0;
    done = done && read_script(&settings.scripts[0], settings.script_paths[0], SCRIPT_TOTALS, &error) &&
           read_script(&settings.scripts[1], settings.script_paths[1], SCRIPT_TIMED, &error) &&
           analyse(&settings, &error);
    if (!done) say("error: %s", error.text);
    script_free(&settings.scripts[0]);
    script_free(&settings.scripts[1]);
    ghc_log_free(&settings.log);
    return !done;
}
