#include "read/swift/steps.h"

#include <inttypes.h>

#include "base/sort.h"
#include "base/text.h"
#include "read/catalogue.h"
#include "read/swift/pool.h"
#include "read/swift/tasks.h"

struct input_step {
    int64_t step;
    size_t input;
};

typedef VEC(struct input_step) input_step_vec;

int64_t swift_number_in_name(const struct input *input, const char *word) {
    const char *at = strstr(path_name(input->path), word);
    return at && is_digit(at[strlen(word)]) ? strtoll(at + strlen(word), NULL, 10) : -1;
}

static int compare_steps(const void *a, const void *b) {
    return compare64(*(const int64_t *)a, *(const int64_t *)b);
}

/* Lists the steps in the trace, and returns the first that has a timeline, or else -1. */
static int64_t list_steps(struct load *load) {
    int64_vec *steps = &load->builder.trace->steps;
    int64_t first = -1;
    vec_each (input, &load->inputs) {
        int64_t step = swift_number_in_name(input, "-step");
        if (step < 0) continue;
        builder_check(&load->builder, vec_push(steps, step));
        if (input->format->variant != FILE_REPORT &&
            (first < 0 || (load->options->following ? step > first : step < first)))
            first = step;
    }
    vec_sort(steps, compare_steps);
    size_t kept = 0;
    vec_each (step, steps)
        if (!kept || *step != steps->at[kept - 1]) steps->at[kept++] = *step;
    steps->count = kept;
    return first;
}

static void fill_catalogue(struct load *load, struct catalogue *catalogue) {
    input_step_vec order = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < load->inputs.count; i++)
        ok = vec_push(&order, (struct input_step){swift_number_in_name(&load->inputs.at[i], "-step"), i});
    if (builder_check(&load->builder, ok && sort_pairs(order.at, order.count) &&
                                          vec_reserve(&catalogue->files, order.count + 1))) {
        vec_each (entry, &order) {
            const struct input *input = &load->inputs.at[entry->input];
            if (entry->step < 0) catalogue->dump = ++catalogue->stepless;
            if (entry->step >= 0 && input->format->variant != FILE_REPORT)
                catalogue->dump = catalogue->files.count;
            catalogue->files.at[catalogue->files.count++] = (struct catalogued){.step = entry->step,
                                                                                .path = input->path,
                                                                                .format = input->format,
                                                                                .size = input->size,
                                                                                .found = input->found};
        }
    }
    vec_free(&order);
}

static void name_steps(const int64_vec *steps, int64_t except, char *text, size_t size) {
    enum { NAMED = 12 };
    *text = '\0';
    for (size_t i = 0; i < steps->count; i++) {
        if (steps->at[i] == except || (i >= NAMED && i + 1 < steps->count)) continue;
        text_append(text, size, "%s%s%" PRId64, *text ? ", " : "", i > NAMED ? "... " : "", steps->at[i]);
    }
}

/* Reports have no tick rate, but the dumps of the run's other steps do. */
static void borrow_tick_rate(struct swift_run *run, const struct input *dump) {
    enum { FIRST_LINES = 8 };
    struct error ignored;
    struct lines lines = {.source = dump->source ? NULL : source_open(dump->path, &ignored)};
    for (struct slice line;
         lines.source && !run->tick_hz && lines.number < FIRST_LINES && lines_next(&lines, &line);) {
        int64_t hz = dump->format->variant == FILE_TASKS ? swift_tasks_tick_hz(line) : swift_pool_tick_hz(line);
        if (hz >= LEAST_TICK_HZ) run->tick_hz = hz;
    }
    source_close(lines.source);
    if (run->tick_hz) builder_note(run->builder, "the tick rate is taken from %s", dump->path);
}

static bool names_step(const struct input *input, int64_t step) {
    return swift_number_in_name(input, "-step") == step;
}

/* A report's rows tell their step. A dump without one in its name could be of any, unless the user says. */
static bool fits_any_step(struct load *load, const struct input *input) {
    if (!names_step(input, -1)) return false;
    if (input->found && text_starts(path_name(input->path), "mpiuse-error-report")) {
        builder_note(&load->builder,
                     "%s is of the step that hung, and is passed over; name such files on their own",
                     input->path);
        return false;
    }
    if (input->format->variant == FILE_REPORT || load->builder.trace->steps.count == 1 ||
        (load->options->has_step && !input->found))
        return true;
    builder_warn(&load->builder,
                 "%s: its name has no step, and the run has several; put -stepN in it (left out)", input->path);
    return false;
}

static bool keep_step(struct swift_run *run, int64_t step) {
    struct load *load = run->load;
    __typeof__(load->inputs) kept = {0};
    if (!builder_check(run->builder, vec_reserve(&kept, load->inputs.count)))
        return OUT_OF_MEMORY(&load->error);
    bool has_dump = false;
    for (int named = 1; named >= 0; named--)
        vec_each (input, &load->inputs) {
            if (named ? !names_step(input, step) : !fits_any_step(load, input)) continue;
            has_dump |= input->format->variant != FILE_REPORT;
            kept.at[kept.count++] = *input;
            input->source = NULL;
        }
    vec_each (input, &load->inputs) {
        if (!has_dump && !run->tick_hz && input->format->variant != FILE_REPORT) borrow_tick_rate(run, input);
        source_close(input->source);
    }
    vec_free(&load->inputs);
    load->inputs = kept;
    return true;
}

bool swift_choose_step(struct swift_run *run) {
    struct load *load = run->load;
    run->tick_hz = load->options->tick_hz;
    vec_each (input, &load->inputs)
        run->one_step |= input->format->variant != FILE_REPORT;
    struct trace *trace = load->builder.trace;
    int64_t first = list_steps(load);
    if (!trace->steps.count) return true;
    /* Reports that the user names are matched all together, each within its own step. */
    if (!run->one_step && !load->options->has_step && !load->inputs.at[0].found && trace->steps.count > 1) {
        trace->steps.count = 0;
        return true;
    }
    run->one_step = true;
    if (load->options->catalogue && !load->options->catalogue->files.count)
        fill_catalogue(load, load->options->catalogue);
    trace->step = load->options->has_step ? load->options->step : first >= 0 ? first : trace->steps.at[0];
    char others[400];
    name_steps(&trace->steps, trace->step, others, sizeof others);
    if (!bsearch(&trace->step, trace->steps.at, trace->steps.count, sizeof trace->step, compare_steps))
        return FAIL(&load->error, "%s has no step %" PRId64 "; its steps are %s", trace->about.title,
                    trace->step, others);
    if (*others && !load->options->has_step && !load->options->all_steps)
        builder_note(&load->builder, "this is step %" PRId64 "; --step chooses another: %s", trace->step,
                     others);
    if (*others || load->inputs.at[0].found)
        trace->about.title = builder_text(&load->builder, "%s, step %" PRId64, trace->about.title, trace->step);
    return keep_step(run, trace->step);
}
