#include "cli/options.h"

#include <getopt.h>

#include "base/text.h"
#include "base/units.h"
#include "cli/option_checks.h"
#include "cli/option_values.h"

enum {
    TABLES = STATS | LIST | BUCKETS | MESSAGES | BALANCE | EXPLAIN | PATH | WHATIF | COMPARE | TREE | QUERY,
    PICTURES = RENDER | TREE | BUCKETS | MESSAGES | BALANCE | COMPARE,
    ALL = TABLES | VIEW | RENDER | EXPORT | PACK
};

static const struct spec {
    const char *name;
    int id; /* or its letter */
    const char *argument;
    int commands;
    const char *help;
} SPECS[] = {
    {"output", 'o', "FILE", ALL & ~VIEW, "write there, in the form that the extension names"},
    {"output", 'o', "OUT", RECORD, "a file NAME.lanes; any other name is a folder, with a part for each rank"},
    {"rate", OPT_RATE, "HZ", RECORD, "samples a second of each thread's CPU time; the default is 250"},
    {"arguments", OPT_ARGUMENTS, NULL, RECORD,
     "name processes with all their arguments, which may hold secrets"},
    {"motion", 'm', NULL, VIEW, "the readout follows the pointer instead of clicks"},
    {"limit", 'l', "MS", VIEW | RENDER, "the length of the first view; 0 is all"},
    {"width", OPT_WIDTH, "IN", VIEW | RENDER, "the width in inches of 100 pixels"},
    {"height", OPT_HEIGHT, "IN", VIEW | RENDER, "the height, likewise"},
    {"verbose", 'v', NULL, VIEW, "also print threads, tick rate, range, names and colours"},
    {"renderer", OPT_RENDERER, "NAME", VIEW, "auto, gl or software"},
    {"follow", OPT_FOLLOW, NULL, VIEW, "keep reading a growing file, or new steps in a folder"},
    {"rsh", OPT_RSH, "COMMAND", VIEW, "for HOST:PATH: call this in place of ssh"},
    {"remote-program", OPT_REMOTE_PROGRAM, "PATH", VIEW, "for HOST:PATH: where laneview is on that host"},
    {"size", OPT_SIZE, "WxH", PICTURES | VIEW, "in pixels; the default is 1600x900"},
    {"theme", OPT_THEME, "NAME", PICTURES | VIEW, "dark or light; windows are dark and files light"},
    {"no-messages", OPT_NO_MESSAGES, NULL, VIEW | RENDER, "draw no arrows"},
    {"heat", OPT_HEAT, NULL, VIEW | RENDER, "a heat map in place of the bars"},
    {"path", OPT_PATH, NULL, VIEW | RENDER, "draw the critical path"},
    {"fold-idle", OPT_FOLD_IDLE, NULL, VIEW | RENDER,
     "fold long stretches in which all wait, or nothing was recorded"},
    {"search", OPT_SEARCH, "TEXT", VIEW | RENDER, "highlight what that search finds"},
    {"count", OPT_COUNT, "N", BUCKETS, "this many buckets; the default is 100"},
    {"every", OPT_EVERY, "T", BUCKETS, "buckets of this length"},
    {"by", OPT_BY, "WHAT", BUCKETS, "kind (the default) or class"},
    {"iteration", OPT_ITERATION, "REGEX", BALANCE,
     "the kinds or timers that are iterations, or the calls between them"},
    {"fix", OPT_FIX, "N[,N...]", WHATIF | VIEW | RENDER,
     "with those of explain's causes fixed, counted from 1"},
    {"cores", OPT_CORES, "N", WHATIF | VIEW | RENDER, "on that many cores"},
    {"faster", OPT_FASTER, "REGEX=FACTOR", WHATIF | VIEW | RENDER,
     "those kinds take 1/FACTOR of their time; may be repeated"},
    {"on", OPT_ON, "REGEX", WHATIF, "only on lanes whose name matches"},
    {"sql", OPT_SQL, "TEXT", QUERY, "the statement; without this or with -, it is read from standard input"},
    {"sql-file", OPT_SQL_FILE, "FILE", QUERY, "read the statement from there"},
    {"inverted", OPT_INVERTED, NULL, TREE, "from the innermost calls to their callers"},
    {"longer", OPT_LONGER, "T", LIST, "only intervals that are longer than this"},
    {"where", OPT_WHERE, "KEY=REGEX", LIST, "only intervals with such an argument; may be repeated"},
    {"args", OPT_ARGS, NULL, LIST, "with each interval's arguments"},
    {"subtype", OPT_SUBTYPE, "REGEX", MESSAGES, "only messages whose subtype matches"},
    {"colour", OPT_COLOUR, "BY", VIEW | RENDER, "kind (the default), class, or duration relative to the kind"},
    {"against", OPT_AGAINST, "OLD", VIEW | RENDER | TREE,
     "show that earlier run too, or what has changed since"},
    {"runs", OPT_RUNS, NULL, COMPARE, "each side is a folder of repeated runs"},
    {"fail-above", OPT_FAIL_ABOVE, "P%", COMPARE, "status 3 if NEW is more than that much slower"},
    {"scaling", OPT_SCALING, "HOW", COMPARE, "strong (the default), or weak if the problem grows"},
    {"markdown", OPT_MARKDOWN, NULL, COMPARE, "write Markdown, as for a pull request"},
    {"by-arg", OPT_BY_ARG, "KEY", STATS, "totals for each value of that argument, such as 'Input Dims'"},
    {"steps", OPT_STEPS, NULL, STATS, "one line for each step of a SWIFT run"},
    {"json", OPT_JSON, NULL, TABLES, "write JSON"},
    {"csv", OPT_CSV, NULL, TABLES, "write CSV"},
    {"table", OPT_TABLE, "KEY", TABLES, "the table that CSV holds, by its key in JSON"},
    {"from", OPT_FROM, "T", ALL & ~PACK, "start here: 1.5s, 20ms, 300us, 7ns; a bare number is ms"},
    {"to", OPT_TO, "T", ALL & ~PACK, "end here"},
    {"lanes", OPT_LANES, "REGEX", ALL & ~(PATH | WHATIF | COMPARE | PACK), "only lanes whose name matches"},
    {"kinds", OPT_KINDS, "REGEX", ALL & ~(MESSAGES | EXPLAIN | PATH | WHATIF | PACK),
     "only kinds whose name matches"},
    {"class", OPT_CLASS, "REGEX=CLASS", ALL, "those kinds are work, overhead, wait or communication"},
    {"step", OPT_STEP, "N", ALL, "SWIFT: the step to open; or OLD,NEW to compare"},
    {"align", OPT_ALIGN, "HOW", ALL & ~PACK, "ranks' clocks: auto, step (their step starts) or raw"},
    {"cpufreq", OPT_CPUFREQ, "HZ", ALL, "SWIFT: the tick rate, in place of any that the files give"},
    {"swift-release", OPT_RELEASE, "NAME", ALL, "SWIFT: name tasks as that release does, such as 0.9.0"},
    {"start", OPT_START, "TEXT", ALL & ~MESSAGES, "GHC: the prefix that opens a user event ('START ')"},
    {"stop", OPT_STOP, "TEXT", ALL & ~MESSAGES, "GHC: the prefix that closes one ('STOP ')"},
    {"metric", OPT_METRIC, "NAME", VIEW | RENDER | TREE | PACK | STATS | BALANCE | COMPARE,
     "TAU: the metric to use"},
    {"format", OPT_FORMAT, "NAME", ALL, "read this format, whatever the content looks like"},
    {"strict", OPT_STRICT, NULL, ALL, "warnings give status 1"},
    {"help", 'h', NULL, ALL | RECORD, "show this"},
};

void options_print_help(FILE *out, enum command_id command) {
    for (const struct spec *spec = SPECS; spec < SPECS + COUNT_OF(SPECS); spec++) {
        if (!(spec->commands & (int)command)) continue;
        struct label usage =
            label_printf("%s--%s %s", spec->id < OPT_FROM ? label_printf("-%c, ", spec->id).text : "    ",
                         spec->name, spec->argument ? spec->argument : "");
        fprintf(out, "  %-27s%s\n", usage.text, spec->help);
    }
}

static void note_reading_option(struct options *options, const struct spec *spec, const char *text) {
    static const int READING[] = {OPT_CLASS, OPT_ALIGN, OPT_CPUFREQ, OPT_RELEASE,
                                  OPT_START, OPT_STOP,  OPT_METRIC};
    for (size_t i = 0; i < COUNT_OF(READING); i++) {
        if (spec->id != READING[i]) continue;
        text_append(options->load_words, sizeof options->load_words, " --%s", spec->name);
        text_append_word(options->load_words, sizeof options->load_words, text);
    }
}

bool options_parse(struct options *options, const struct command *command, int argc, char **argv,
                   struct error *error) {
    *options = (struct options){.command = command->id,
                                .renderer = "auto",
                                .rsh = "ssh",
                                .remote_program = "laneview",
                                .words = (const char *const *)argv + 1,
                                .word_count = (size_t)argc - 1,
                                .rate = 250,
                                .fail_above = -1};
    struct option table[COUNT_OF(SPECS) + 1] = {{0}};
    for (size_t i = 0; i < COUNT_OF(SPECS); i++)
        table[i] = (struct option){SPECS[i].name, SPECS[i].argument ? required_argument : no_argument, NULL,
                                   SPECS[i].id};
    optind = 0;
    for (int id;
         (id = getopt_long(argc, argv, command->id == RECORD ? "+:o:h" : ":o:ml:vh", table, NULL)) != -1;) {
        if (id == ':') return FAIL(error, "%s needs a value", argv[optind - 1]);
        if (id == '?')
            return FAIL(error, "unknown option %s",
                        optopt && optopt < OPT_FROM ? label_printf("-%c", optopt).text : argv[optind - 1]);
        const struct spec *spec = SPECS;
        while (spec->id != id)
            spec++;
        spec += id == 'o' && command->id == RECORD;
        if (!(spec->commands & (int)command->id))
            return FAIL(error, "--%s does not go with %s", spec->name,
                        *command->name ? command->name : "the window");
        if (!options_take(options, id, optarg ? optarg : "", error))
            return spec->argument && FAIL(error, "--%s %s: %s", spec->name, optarg, error->text);
        note_reading_option(options, spec, optarg);
    }
    options->load.paths = (const char *const *)argv + optind;
    options->load.path_count = (size_t)(argc - optind);
    return options->help || options_check(options, command, error);
}

void options_free(struct options *options) {
    pattern_free(options->lanes);
    pattern_free(options->kinds);
    pattern_free(options->iteration);
    pattern_free(options->on);
    pattern_free(options->subtypes);
    conditions_free(&options->conditions);
    vec_each (rule, &options->faster)
        pattern_free(rule->pattern);
    vec_free(&options->faster);
    vec_free(&options->fixes);
    vec_free(&options->steps);
    for (size_t i = 0; i < options->load.class_count; i++)
        pattern_free(options->load.classes[i].pattern);
    free(options->load.classes);
}

struct span options_home(const struct options *options) {
    int64_t start_ns = options->range.start_ns;
    if (options->has_to) return options->range;
    return (struct span){start_ns, options->limit_ns ? start_ns + options->limit_ns : 0};
}

struct load_options options_side(const struct options *options, const char *const *path, size_t side) {
    struct load_options load = options->load;
    load.peers = options->load.paths;
    load.peer_count = options->load.path_count;
    load.paths = path;
    load.path_count = 1;
    if (side < options->steps.count) load.step = options->steps.at[side];
    return load;
}
