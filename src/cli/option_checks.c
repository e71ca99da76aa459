#include "cli/option_checks.h"

#include <strings.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/text.h"
#include "cli/option_values.h"
#include "draw/paint.h"

static bool check_output(struct options *options, const struct command *command, struct error *error) {
    if (!options->output)
        return !(command->id & (RENDER | EXPORT | PACK)) ||
               FAIL(error, "-o FILE is needed, ending in one of: %s", command->outputs);
    if (!strcmp(options->output, "-") && !(command->id & (RENDER | PACK))) return true;
    const char *extension = path_extension(options->output);
    if (word_index(extension, command->outputs) < 0)
        return FAIL(error, "-o %s: the name must end in one of: %s", options->output, command->outputs);
    if (command->id == WHATIF && !word_index(extension, "lanes")) {
        options->simulated = options->output;
        options->output = NULL;
        return true;
    }
    int form = word_index(extension, "txt csv json html md");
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

bool options_check(struct options *options, const struct command *command, struct error *error) {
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
