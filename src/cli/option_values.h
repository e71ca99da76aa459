/* option_values.h - what each option's value means. */
#ifndef LANEVIEW_CLI_OPTION_VALUES_H
#define LANEVIEW_CLI_OPTION_VALUES_H

#include "cli/options.h"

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

/* The index of the text among words with blanks between; -1 if it is none of them. */
int word_index(const char *text, const char *words);

/* `id` is one of those, or a letter. The error does not name the option. */
bool options_take(struct options *options, int id, const char *text, struct error *error);

#endif
