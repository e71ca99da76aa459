/* text.c - TAU's text profiles: a file for each thread, and a folder of those for each metric. */
#include <inttypes.h>
#include <strings.h>

#include "base/text.h"
#include "base/units.h"
#include "read/tau/tau.h"

struct text_file {
    struct tau *tau;
    struct lines lines;
    struct input_errors errors;
    size_t metric;
    bool counts_calls; /* every metric's file repeats them */
};

static bool next_line(struct text_file *file, struct slice *line) {
    while (lines_next(&file->lines, line))
        if ((*line = slice_trim(*line)).size) return true;
    return false;
}

/* For a line such as "12 userevents". */
static bool is_heading(struct slice line, const char *word, int64_t *count) {
    struct slice fields[2];
    return slice_split(line, fields, 2) >= 2 && slice_starts(fields[1], word) &&
           slice_integer(fields[0], count) && *count >= 0;
}

static bool is_first_line(struct slice line) {
    int64_t count;
    return is_heading(line, "templated_functions", &count);
}

/* Quotes within a name are not escaped, so it ends at the last one. Gives the rest of the line. */
static bool split_name(struct slice line, struct slice *name, struct slice *rest) {
    const char *close = line.size > 1 && *line.at == '"' ? memrchr(line.at + 1, '"', line.size - 1) : NULL;
    if (!close) return false;
    *name = (struct slice){line.at + 1, (size_t)(close - line.at - 1)};
    *rest = slice_from(line, name->size + 2);
    return true;
}

static const char *read_timer(struct text_file *file, struct slice line) {
    if (slice_is(line, OVERLONG_LINE)) return OVERLONG_CAUSE;
    struct slice groups = {0}, name, rest, fields[4];
    for (struct slice after = line; (after = slice_after(after, "GROUP=\"")).at;)
        groups = after;
    if (groups.at) line.size = (size_t)(groups.at - line.at) - strlen("GROUP=\"");
    if (groups.at && (!groups.size || groups.at[--groups.size] != '"')) return "the timer's line is cut short";
    if (!split_name(line, &name, &rest) || slice_split(rest, fields, 4) < 5)
        return "expected a quoted timer name and five numbers";
    double values[4];
    for (size_t i = 0; i < 4; i++) {
        int64_t whole;
        char *end = (char *)fields[i].at + fields[i].size;
        values[i] = slice_integer(fields[i], &whole) ? (double)whole : strtod(fields[i].at, &end);
        if (end != fields[i].at + fields[i].size)
            return *end == ',' ? "a number has a decimal comma" : "a value is not a number";
    }
    uint32_t timer = tau_timer(file->tau, name);
    for (struct slice after; timer != NO_ID && groups.at; groups = after) {
        after = slice_after(groups, "|");
        file->tau->profile->timers.at[timer].duplicate |= tau_group_duplicates(
            (struct slice){groups.at, after.at ? groups.size - after.size - 1 : groups.size});
    }
    tau_add(file->tau, timer, file->counts_calls ? values[0] : 0, file->metric,
            &(struct amounts){values[2], values[3]}, 1);
    return NULL;
}

/* The metadata's "Metric Name" overrides the tag of the first line. */
static void name_metric(struct text_file *file, struct slice line) {
    struct slice name = slice_after(line, "_MULTI_");
    if (*line.at == '#') {
        name = slice_after(slice_after(line, "<name>Metric Name</name>"), "<value>");
        const char *end = name.at ? memchr(name.at, '<', name.size) : NULL;
        if (!end || end == name.at) return;
        name.size = (size_t)(end - name.at);
    } else if (!name.at) {
        name = slice_of(slice_after(line, "hw_counters").at ? "Hardware Counter" : "Time");
    }
    name = slice_trim(name);
    file->tau->profile->metrics.at[file->metric].name =
        builder_text(file->tau->builder, "%.*s", (int)min_size(name.size, 200), name.at);
}

static void read_lines(struct text_file *file) {
    struct builder *builder = file->tau->builder;
    int64_t stated = -1, timers = 0, aggregates;
    bool ended = false;
    struct slice line, name, rest;
    while (!ended && !builder->stopped && next_line(file, &line)) {
        if (stated < 0 && !is_heading(line, "templated_functions", &stated)) {
            stated = -1;
            builder_warn(builder, "%s: line %" PRId64 ": text before the profile's first line was ignored",
                         file->errors.file, file->lines.number);
            if (file->lines.number > 8) break;
        } else if (!timers && (*line.at == '#' || is_first_line(line))) {
            name_metric(file, line);
        } else if (!(ended = is_heading(line, "aggregates", &aggregates))) {
            const char *problem = read_timer(file, line);
            if (problem) input_error_add(&file->errors, file->lines.number, problem);
            timers++;
        }
    }
    if (!ended || timers != stated) {
        builder_warn(builder,
                     "%s: line %" PRId64 ": the file counts %" PRId64 " timers but holds %" PRId64 "%s",
                     file->errors.file, file->lines.number, stated, timers, ended ? "" : ", and is cut short");
        builder->trace->about.incomplete = true;
    }
    for (bool events = false; next_line(file, &line) && !builder->stopped;) {
        if (is_first_line(line)) {
            input_error_add(&file->errors, file->lines.number,
                            "another profile is joined on here, but only a file's name tells its thread");
            break;
        }
        if (events && split_name(line, &name, &rest)) tau_user_event(file->tau, name);
        events |= is_heading(line, "userevents", &aggregates);
    }
    input_errors_end(&file->errors);
}

/* The thread's identity is in the file's name alone: profile.<node>.<context>.<thread> */
static bool identify(const char *path, int32_t identity[3]) {
    const char *at = strchr(path_name(path), '.');
    for (size_t i = 0; i < 3; i++) {
        char *end;
        long long number = at && *at == '.' && is_digit(at[1]) ? strtoll(at + 1, &end, 10) : -1;
        if (number < 0 || number > INT32_MAX) return false;
        identity[i] = (int32_t)number;
        at = end;
    }
    return true;
}

/* The files of one metric share a folder. */
static uint32_t metric_of(struct tau *tau, struct dict *folders, const char *path) {
    uint32_t metric = dict_add(folders, path, (size_t)(path_name(path) - path));
    bool good = metric != NO_ID && (metric < tau->profile->metrics.count ||
                                    vec_push(&tau->profile->metrics, (struct metric){.name = "?"}));
    return builder_check(tau->builder, good) ? metric : NO_ID;
}

/* What the first line, which is left unread, says was measured. */
static const char *peek_tag(struct builder *builder, struct source *source) {
    size_t size;
    const char *bytes = source_peek(source, 1024, &size);
    struct slice rest = slice_after((struct slice){bytes, size}, "templated_functions"), tag;
    if (!slice_next_line(&rest, &tag) || !rest.size) return NULL;
    return builder_text(builder, "templated_functions%.*s", (int)min_size(tag.size, 200), tag.at);
}

struct file_set {
    struct dict folders, seen;
    text_vec tags; /* of each metric's first file */
};

static bool read_file(struct tau *tau, struct input *input, size_t metric, struct file_set *set) {
    int32_t identity[4] = {0, 0, 0, (int32_t)metric};
    if (!identify(input->path, identity) && tau->load->inputs.count > 1)
        return FAIL(&tau->load->error,
                    "%s: its name is not profile.<node>.<context>.<thread>, so its thread is unknown",
                    input->path);
    if (dict_find(&set->seen, identity, sizeof identity) != NO_ID) {
        builder_warn(tau->builder, "%s: this thread has been read already (left out)", input->path);
        return true;
    }
    struct source *source = load_open(tau->load, input);
    if (!source) return false;
    const char *tag = peek_tag(tau->builder, source), **usual = &set->tags.at[metric];
    if (!*usual) *usual = tag;
    bool fits = !tag || !strcasecmp(tag, *usual) ||
                FAIL(&tau->load->error, "%s: it is of another metric (%s) than the files before it (%s)",
                     input->path, tag, *usual);
    if (fits && builder_check(tau->builder, dict_add(&set->seen, identity, sizeof identity) != NO_ID) &&
        tau_select_thread(tau, identity[0], identity[1], identity[2]))
        read_lines(&(struct text_file){tau,
                                       {.source = source},
                                       input_errors_in(tau->builder, source->name, "line"),
                                       metric,
                                       !tau->thread->entries.count});
    load_close(tau->load, source);
    return fits;
}

/* A thread that lacks the metric to show would pass for idle, so all of it is left out. */
static void check_metrics(struct tau *tau, const struct dict *seen) {
    struct profile *profile = tau->profile;
    struct input_errors missing = input_errors_in(tau->builder, tau->builder->trace->about.title, "rank");
    size_t kept = 0;
    vec_each (thread, &profile->threads) {
        bool usable = true;
        for (size_t metric = 0; metric < profile->metrics.count; metric++) {
            int32_t identity[4] = {thread->node, thread->context, thread->thread, (int32_t)metric};
            if (dict_find(seen, identity, sizeof identity) != NO_ID) continue;
            input_error_add(&missing, thread->node,
                            builder_text(tau->builder, "profile.%d.%d.%d is missing for the metric %s",
                                         thread->node, thread->context, thread->thread,
                                         profile->metrics.at[metric].name));
            usable &= metric != profile->metric;
        }
        if (usable) {
            profile->threads.at[kept++] = *thread;
        } else {
            vec_free(&thread->entries);
            vec_free(&thread->amounts);
        }
    }
    profile->threads.count = kept;
    input_errors_end(&missing);
}

static bool read_texts(struct load *load) {
    struct tau tau;
    struct file_set set = {.tags = {0}};
    bool read = tau_begin(&tau, load), finals = false;
    vec_each (input, &load->inputs) {
        finals |= text_starts(path_name(input->path), "profile.");
        read = read && metric_of(&tau, &set.folders, input->path) != NO_ID;
        if (read && set.folders.count > 1 && !strstr(input->path, "MULTI_"))
            read = FAIL(&load->error, "%s is from another run; open one profile at a time", input->path);
    }
    read = read && builder_check(tau.builder, vec_extend(&set.tags, set.folders.count));
    if (read && set.folders.count > MAX_METRICS)
        read =
            FAIL(&load->error, "%s has more metrics than the limit of 1,024", load->builder.trace->about.title);
    for (size_t i = 0; read && i < load->inputs.count && load_progress(load); i++) {
        struct input *input = &load->inputs.at[i];
        if (finals && input->found && text_starts(path_name(input->path), "dump."))
            continue; /* an intermediate result */
        uint32_t metric = metric_of(&tau, &set.folders, input->path);
        if (metric != NO_ID && !read_file(&tau, input, metric, &set)) load_demote_error(load);
    }
    if ((read = read && tau_choose_metric(&tau))) check_metrics(&tau, &set.seen);
    dict_free(&set.folders);
    dict_free(&set.seen);
    vec_free(&set.tags);
    return tau_end(&tau, read);
}

static bool claims_name(const char *name) {
    return text_starts(name, "profile.") && is_digit(name[strlen("profile.")]);
}

static bool sniff(const char *bytes, size_t size) {
    return first_lines_have(bytes, size, is_first_line);
}

const struct format TAU_TEXT = {.name = "tau-text",
                                .takes = TAKES_METRIC,
                                .sniff = sniff,
                                .read = read_texts,
                                .claims_name = claims_name,
                                .several = true};
