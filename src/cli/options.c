#include "cli/options.h"

#include <getopt.h>
#include <math.h>
#include <strings.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/text.h"
#include "base/units.h"
#include "draw/paint.h"

enum {
    TABLES = STATS | LIST | BUCKETS | MESSAGES | BALANCE | EXPLAIN | PATH | WHATIF | COMPARE | TREE | QUERY,
    PICTURES = RENDER | TREE | BUCKETS | MESSAGES | BALANCE | COMPARE,
    ALL = TABLES | VIEW | RENDER | EXPORT | PACK
};
enum { PX_PER_INCH = 100 };

enum option_id {
    OPT_FROM = 256,
    OPT_TO,
    OPT_LANES,
    OPT_KINDS,
    OPT_CLASS,
    OPT_JSON,
    OPT_CSV,
    OPT_TABLE,
    OPT_SIZE,
    OPT_WIDTH,
    OPT_HEIGHT,
    OPT_RENDERER,
    OPT_THEME,
    OPT_FOLLOW,
    OPT_RSH,
    OPT_REMOTE_PROGRAM,
    OPT_NO_MESSAGES,
    OPT_COUNT,
    OPT_EVERY,
    OPT_BY,
    OPT_ITERATION,
    OPT_FIX,
    OPT_CORES,
    OPT_FASTER,
    OPT_ON,
    OPT_INVERTED,
    OPT_LONGER,
    OPT_WHERE,
    OPT_ARGS,
    OPT_SUBTYPE,
    OPT_COLOUR,
    OPT_AGAINST,
    OPT_RUNS,
    OPT_FAIL_ABOVE,
    OPT_SCALING,
    OPT_MARKDOWN,
    OPT_STEPS,
    OPT_BY_ARG,
    OPT_STEP,
    OPT_ALIGN,
    OPT_CPUFREQ,
    OPT_RELEASE,
    OPT_START,
    OPT_STOP,
    OPT_METRIC,
    OPT_FORMAT,
    OPT_STRICT,
    OPT_RATE,
    OPT_ARGUMENTS,
    OPT_HEAT,
    OPT_PATH,
    OPT_FOLD_IDLE,
    OPT_SEARCH,
    OPT_SQL,
    OPT_SQL_FILE,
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

/* The index of the text among words with blanks between; -1 if it is none of them. */
static int choice(const char *text, const char *words) {
    for (int index = 0; *words; index++) {
        size_t length = strcspn(words, " ");
        if (strlen(text) == length && !strncasecmp(text, words, length)) return index;
        words += length + (words[length] == ' ');
    }
    return -1;
}

static bool parse_inches(const char *text, int *pixels) {
    double inches;
    if (!parse_real(text, (double)MIN_PICTURE_PX / PX_PER_INCH, (double)MAX_PICTURE_PX / PX_PER_INCH, &inches))
        return false;
    *pixels = (int)lround(inches * PX_PER_INCH);
    return true;
}

static bool parse_size(const char *text, struct options *options) {
    size_t length = strcspn(text, "xX");
    int64_t width, height;
    if (!text[length] ||
        !parse_integer(label_printf("%.*s", (int)min_size(length, 30), text).text, MIN_PICTURE_PX,
                       MAX_PICTURE_PX, &width) ||
        !parse_integer(text + length + 1, MIN_PICTURE_PX, MAX_PICTURE_PX, &height))
        return false;
    options->width = (int)width;
    options->height = (int)height;
    return true;
}

static bool parse_pattern(const char *text, struct pattern **pattern, struct error *error) {
    pattern_free(*pattern);
    return (*pattern = pattern_create(text, 0, error));
}

/* Of REGEX=VALUE, in which the last = ends the pattern. */
static bool parse_assignment(const char *text, struct pattern **pattern, const char **value,
                             struct error *error) {
    const char *sign = strrchr(text, '=');
    if (!sign) return FAIL(error, "expected a pattern, = and a value");
    char *expression = strndup(text, (size_t)(sign - text));
    *value = sign + 1;
    bool parsed = expression ? parse_pattern(expression, pattern, error) : OUT_OF_MEMORY(error);
    free(expression);
    return parsed;
}

static bool parse_class(const char *text, struct load_options *load, struct error *error) {
    struct class_rule *rules = realloc(load->classes, (load->class_count + 1) * sizeof *rules);
    if (!rules) return OUT_OF_MEMORY(error);
    load->classes = rules;
    struct class_rule *rule = memset(&rules[load->class_count++], 0, sizeof *rule);
    const char *name;
    if (!parse_assignment(text, &rule->pattern, &name, error)) return false;
    while (rule->class < CLASS_COUNT && strcasecmp(name, CLASS_NAMES[rule->class]))
        rule->class ++;
    return rule->class < CLASS_COUNT ||
           FAIL(error, "expected work, overhead, wait or communication after the last =");
}

static bool parse_speed_up(const char *text, struct options *options, struct error *error) {
    if (!vec_extend(&options->faster, options->faster.count + 1)) return OUT_OF_MEMORY(error);
    struct speed_up *rule = &vec_last(&options->faster);
    const char *factor;
    return parse_assignment(text, &rule->pattern, &factor, error) &&
           (parse_real(factor, 1e-3, 1e18, &rule->factor) ||
            FAIL(error, "expected a factor of at least 0.001 after the last =, such as 2 for twice as fast"));
}

/* The first = ends the key. */
static bool parse_condition(const char *text, struct conditions *conditions, struct error *error) {
    size_t length = strcspn(text, "=");
    if (!length || !text[length]) return FAIL(error, "expected an argument's name, = and a pattern");
    struct pattern *value = pattern_create(text + length + 1, 0, error);
    return value && (conditions_add(conditions, (struct slice){text, length}, value) || OUT_OF_MEMORY(error));
}

/* Adds those of a list with commas that are not there yet, unless they `repeat`. */
static bool parse_numbers(const char *text, int64_t least, bool repeat, int64_vec *numbers,
                          const char *expected, struct error *error) {
    do {
        size_t length = strcspn(text, ",");
        int64_t number;
        bool known = false;
        if (!parse_integer(label_printf("%.*s", (int)min_size(length, 40), text).text, least, INT64_MAX,
                           &number))
            return FAIL(error, "expected %s", expected);
        vec_each (each, numbers)
            known |= *each == number;
        if ((repeat || !known) && !vec_push(numbers, number)) return OUT_OF_MEMORY(error);
        text += length;
    } while (*text++);
    return true;
}

static bool parse_steps(const char *text, struct options *options, struct error *error) {
    options->steps.count = 0;
    if (!parse_numbers(text, 0, true, &options->steps, "a step's number", error)) return false;
    options->load.step = vec_last(&options->steps);
    return options->load.has_step = true;
}

static bool parse_limit(const char *text, double *share) {
    size_t length = strlen(text) - (*text && text[strlen(text) - 1] == '%');
    if (!parse_real(label_printf("%.*s", (int)min_size(length, 40), text).text, 0, 1e9, share)) return false;
    *share /= 100;
    return true;
}

static bool take_reading_option(struct options *options, int id, const char *text, struct error *error) {
    static const char A_TIME[] = "expected a time such as 1.5s, 20ms, 300us or 7ns";
    struct load_options *load = &options->load;
    char known[300];
    double hz;
    int index;
    switch (id) {
    case OPT_FROM:
        return (options->has_from = parse_time(text, &options->range.start_ns)) || FAIL(error, A_TIME);
    case OPT_TO: return (options->has_to = parse_time(text, &options->range.end_ns)) || FAIL(error, A_TIME);
    case 'l': return (parse_time(text, &options->limit_ns) && options->limit_ns >= 0) || FAIL(error, A_TIME);
    case OPT_EVERY:
        return (parse_time(text, &options->bucket_ns) && options->bucket_ns > 0) || FAIL(error, A_TIME);
    case OPT_LANES: return parse_pattern(text, &options->lanes, error);
    case OPT_KINDS: return parse_pattern(text, &options->kinds, error);
    case OPT_SUBTYPE: return parse_pattern(text, &options->subtypes, error);
    case OPT_WHERE: return parse_condition(text, &options->conditions, error);
    case OPT_LONGER:
        return (options->conditions.timed = parse_time(text, &options->conditions.longer_ns)) ||
               FAIL(error, A_TIME);
    case OPT_CLASS: return parse_class(text, load, error);
    case OPT_ITERATION: return parse_pattern(text, &options->iteration, error);
    case OPT_FIX:
        return parse_numbers(text, 1, false, &options->fixes, "the number of one of explain's causes, from 1",
                             error);
    case OPT_CORES:
        return parse_integer(text, 1, MAX_LANES, &options->cores) ||
               FAIL(error, "expected a number from 1 to %s", format_count(MAX_LANES).text);
    case OPT_FASTER: return parse_speed_up(text, options, error);
    case OPT_ON: return parse_pattern(text, &options->on, error);
    case OPT_STEP: return parse_steps(text, options, error);
    case OPT_CPUFREQ:
        return parse_real(text, 1e3, 1e13, &hz)
                   ? (load->tick_hz = llround(hz))
                   : FAIL(error, "expected ticks a second, such as 2600000000 or 2.6e9");
    case OPT_ALIGN:
        index = choice(text, "auto step raw causal start none"); /* the last three are synonyms */
        options->alignment = (enum alignment)(max_int(index, 0) % 3);
        return index >= 0 || FAIL(error, "expected auto, step or raw");
    case OPT_RELEASE:
        release_names(known, sizeof known);
        return release_exists(load->release = text) || FAIL(error, "expected one of %s", known);
    case OPT_FORMAT:
        format_names(known, sizeof known);
        return format_exists(load->format = text) || FAIL(error, "expected one of %s", known);
    case OPT_START: load->start_prefix = text; return true;
    case OPT_STOP: load->stop_prefix = text; return true;
    default: load->metric = text; return true;
    }
}

static bool take_option(struct options *options, int id, const char *text, struct error *error) {
    switch (id) {
    case 'o': options->output = text; return true;
    case 'm': options->motion = true; return true;
    case 'v': options->verbose = true; return true;
    case 'h': options->help = true; return true;
    case OPT_FOLLOW: options->load.following = true; return true;
    case OPT_RSH: options->rsh = text; return true;
    case OPT_REMOTE_PROGRAM: options->remote_program = text; return true;
    case OPT_ARGUMENTS: options->all_arguments = true; return true;
    case OPT_RATE:
        return parse_integer(text, 1, 10000, &options->rate) ||
               FAIL(error, "expected a number from 1 to 10,000");
    case OPT_STRICT: options->strict = true; return true;
    case OPT_STEPS: options->load.all_steps = true; return true;
    case OPT_NO_MESSAGES: options->view.arrows_off = true; return true;
    case OPT_HEAT: options->view.heat = true; return true;
    case OPT_PATH: options->view.path = true; return true;
    case OPT_FOLD_IDLE: options->view.folds_idle = true; return true;
    case OPT_SEARCH:
        return strlen(options->view.search = text) < SEARCH_BYTES ||
               FAIL(error, "expected at most %d bytes", SEARCH_BYTES - 1);
    case OPT_BY_ARG: options->by_argument = text; return true;
    case OPT_SQL: options->sql = text; return true;
    case OPT_SQL_FILE: options->sql_file = text; return true;
    case OPT_TABLE: options->table = text; return true;
    case OPT_AGAINST:
        options->against = text;
        options->load.peers = &options->against;
        options->load.peer_count = 1;
        return true;
    case OPT_INVERTED: options->inverted = true; return true;
    case OPT_ARGS: options->with_args = true; return true;
    case OPT_COLOUR:
        options->view.colouring = (enum colouring)max_int(choice(text, "kind class duration"), 0);
        return choice(text, "kind class duration") >= 0 || FAIL(error, "expected kind, class or duration");
    case OPT_RUNS: options->repeats = true; return true;
    case OPT_FAIL_ABOVE:
        return parse_limit(text, &options->fail_above) || FAIL(error, "expected a percentage such as 5%%");
    case OPT_SCALING:
        options->weak = !choice(text, "weak");
        return choice(text, "strong weak") >= 0 || FAIL(error, "expected strong or weak");
    case OPT_MARKDOWN:
    case OPT_JSON:
    case OPT_CSV: {
        enum form before = options->form;
        options->form = id == OPT_JSON ? FORM_JSON : id == OPT_CSV ? FORM_CSV : FORM_MARKDOWN;
        return before == FORM_TEXT || before == options->form ||
               FAIL(error, options->command == COMPARE ? "give one of --json, --csv and --markdown"
                                                       : "give --json or --csv, not both");
    }
    case OPT_WIDTH:
    case OPT_HEIGHT:
        return parse_inches(text, id == OPT_WIDTH ? &options->width : &options->height) ||
               FAIL(error, "expected 0.64 to 163 inches");
    case OPT_SIZE:
        return parse_size(text, options) ||
               FAIL(error,
                    "expected a size such as 1600x900, each side within the limit of 64 to 16,384 pixels");
    case OPT_RENDERER:
        return choice(options->renderer = text, "auto gl software") >= 0 ||
               FAIL(error, "expected auto, gl or software");
    case OPT_THEME:
        options->theme = choice(text, "dark") ? &LIGHT_THEME : &DARK_THEME;
        return choice(text, "dark light") >= 0 || FAIL(error, "expected dark or light");
    case OPT_BY:
        options->by_class = !choice(text, "class");
        return choice(text, "kind class") >= 0 || FAIL(error, "expected kind or class");
    case OPT_COUNT:
        return parse_integer(text, 1, MAX_BUCKETS, &options->bucket_count) ||
               FAIL(error, "expected a number within the limit of 1 to 1,000,000");
    default: return take_reading_option(options, id, text, error);
    }
}

static bool check_output(struct options *options, const struct command *command, struct error *error) {
    if (!options->output)
        return !(command->id & (RENDER | EXPORT | PACK)) ||
               FAIL(error, "-o FILE is needed, ending in one of: %s", command->outputs);
    if (!strcmp(options->output, "-") && !(command->id & (RENDER | PACK))) return true;
    const char *extension = path_extension(options->output);
    if (choice(extension, command->outputs) < 0)
        return FAIL(error, "-o %s: the name must end in one of: %s", options->output, command->outputs);
    if (command->id == WHATIF && !choice(extension, "lanes")) {
        options->simulated = options->output;
        options->output = NULL;
        return true;
    }
    int form = choice(extension, "txt csv json html md");
    if (options->form != FORM_TEXT && (int)options->form != form)
        return FAIL(error, "-o %s: its ending asks for another form than --json or --csv", options->output);
    options->picture = is_picture_path(options->output);
    options->form = (enum form)max_int(form, 0);
    return true;
}

static bool check_sides(const struct options *options, struct error *error) {
    size_t paths = options->load.path_count, steps = options->steps.count;
    if (options->command != COMPARE)
        return steps <= (options->against ? 2 : 1) ||
               FAIL(error, "several steps go with compare, or as OLD,NEW with --against");
    if (steps > 1 && paths > 1 && steps != paths)
        return FAIL(error, "give --step one step, or one for each input");
    return paths > 1 || steps > 1 ||
           FAIL(error, "name two runs, OLD and NEW; or one SWIFT run with --step OLD,NEW");
}

/* A picture shows the simulated run under the recorded one. */
static bool check_change(struct options *options, struct error *error) {
    struct view_settings *view = &options->view;
    if (!(options->command & (VIEW | RENDER))) return true;
    if (options->fixes.count > 1 || options->faster.count > 1)
        return FAIL(error,
                    "a picture takes one --fix and one --faster; `whatif -o OUT.lanes` takes any number");
    view->change = (struct change){options->fixes.count ? (size_t)options->fixes.at[0] : 0, 0,
                                   options->faster.count ? options->faster.at->factor : 0, options->cores};
    view->faster = options->faster.count ? options->faster.at->pattern : NULL;
    if (view->folds_idle && (options->against || change_exists(view->change)))
        return FAIL(error, "--fold-idle goes with neither --against nor a simulation");
    return !change_exists(view->change) || !(options->against || options->load.following) ||
           FAIL(error, "a simulation goes with neither --against nor --follow");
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

static bool check(struct options *options, const struct command *command, struct error *error) {
    if (command->id == RECORD)
        return options->load.path_count || FAIL(error, "name the command to record, after --");
    if (options->sql && options->sql_file) return FAIL(error, "give --sql or --sql-file, not both");
    if (command->id == QUERY && !options->sql && !options->sql_file && isatty(STDIN_FILENO))
        return FAIL(error, "say what to ask, such as --sql 'SELECT * FROM intervals LIMIT 10'");
    if (command->id == QUERY && !options->sql_file && (!options->sql || !strcmp(options->sql, "-")))
        options->sql_file = "-";
    size_t pipes = (options->against && !strcmp(options->against, "-")) ||
                   (options->sql_file && !strcmp(options->sql_file, "-"));
    for (size_t i = 0; i < options->load.path_count; i++)
        pipes += !strcmp(options->load.paths[i], "-");
    if (!options->load.path_count && (command->id != VIEW || options->against))
        return FAIL(error, "name an input: a file, a folder, or - for standard input");
    if (command->id == WHATIF && !options->faster.count && !options->fixes.count && !options->cores)
        return FAIL(error, "say what would change, such as --fix 1, --cores 8 or --faster solve=2");
    if (options->load.following && options->against) return FAIL(error, "give --follow or --against, not both");
    if (options->by_argument && options->load.all_steps)
        return FAIL(error, "give --by-arg or --steps, not both");
    if (pipes > 1) return FAIL(error, "standard input can be named only once");
    if (options->has_to && options->range.end_ns <= options->range.start_ns)
        return FAIL(error, "--to must be later than %s", options->has_from ? "--from" : "0");
    if (options->bucket_count && options->bucket_ns) return FAIL(error, "give --count or --every, not both");
    if ((int64_t)options->width * options->height > MAX_PICTURE_AREA_PX)
        return FAIL(error, "the picture is past the limit of 67 million pixels");
    if (!check_sides(options, error) || !check_change(options, error) || !check_output(options, command, error))
        return false;
    return !options->table || options->form == FORM_CSV || FAIL(error, "--table goes with --csv");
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
        if (!take_option(options, id, optarg ? optarg : "", error))
            return spec->argument && FAIL(error, "--%s %s: %s", spec->name, optarg, error->text);
        note_reading_option(options, spec, optarg);
    }
    options->load.paths = (const char *const *)argv + optind;
    options->load.path_count = (size_t)(argc - optind);
    return options->help || check(options, command, error);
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
