#include "cli/option_values.h"

#include <math.h>
#include <strings.h>

#include "base/bounds.h"
#include "base/text.h"
#include "base/units.h"
#include "draw/paint.h"

enum { PX_PER_INCH = 100 };

int word_index(const char *text, const char *words) {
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
        index = word_index(text, "auto step raw causal start none"); /* the last three are synonyms */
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

bool options_take(struct options *options, int id, const char *text, struct error *error) {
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
        options->view.colouring = (enum colouring)max_int(word_index(text, "kind class duration"), 0);
        return word_index(text, "kind class duration") >= 0 || FAIL(error, "expected kind, class or duration");
    case OPT_RUNS: options->repeats = true; return true;
    case OPT_FAIL_ABOVE:
        return parse_limit(text, &options->fail_above) || FAIL(error, "expected a percentage such as 5%%");
    case OPT_SCALING:
        options->weak = !word_index(text, "weak");
        return word_index(text, "strong weak") >= 0 || FAIL(error, "expected strong or weak");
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
        return word_index(options->renderer = text, "auto gl software") >= 0 ||
               FAIL(error, "expected auto, gl or software");
    case OPT_THEME:
        options->theme = word_index(text, "dark") ? &LIGHT_THEME : &DARK_THEME;
        return word_index(text, "dark light") >= 0 || FAIL(error, "expected dark or light");
    case OPT_BY:
        options->by_class = !word_index(text, "class");
        return word_index(text, "kind class") >= 0 || FAIL(error, "expected kind or class");
    case OPT_COUNT:
        return parse_integer(text, 1, MAX_BUCKETS, &options->bucket_count) ||
               FAIL(error, "expected a number within the limit of 1 to 1,000,000");
    default: return take_reading_option(options, id, text, error);
    }
}
