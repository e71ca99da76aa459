#include "read/load.h"

#include "base/memory.h"
#include "base/text.h"
#include "builder/capacity.h"
#include "builder/gather.h"
#include "builder/snapshot.h"
#include "read/checkpoint.h"
#include "read/inputs.h"
#include "read/meanings.h"

static void name_trace(struct load *load) {
    const struct load_options *options = load->options;
    const char *path = options->paths[0];
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    const char *slash = length > 1 ? memrchr(path, '/', length) : NULL, *start = slash ? slash + 1 : path;
    const char *name = strcmp(path, "-")
                           ? builder_text(&load->builder, "%.*s", (int)(path + length - start), start)
                           : "standard input";
    load->builder.trace->about.title =
        options->path_count > 1 ? builder_text(&load->builder, "%s and %zu more", name, options->path_count - 1)
                                : name;
}

static bool lies_in(const char *path, const char *folder) {
    return *folder && text_starts(path, folder) && (path[strlen(folder)] == '/' || !*path_name(folder));
}

static bool name_inputs(struct about *about, const struct load_options *options) {
    text_vec paths = {0};
    bool enough = vec_append(&paths, options->peers, options->peer_count);
    for (size_t i = 0; i < options->path_count; i++) {
        bool inside = false;
        for (size_t peer = 0; peer < options->peer_count; peer++)
            inside |= lies_in(options->paths[i], options->peers[peer]);
        enough = enough && (inside || vec_push(&paths, options->paths[i]));
    }
    enough = enough && about_name_inputs(about, paths.at, paths.count);
    vec_free(&paths);
    return enough;
}

/* False when out of memory. */
static bool conclude(struct trace *trace, const struct load_options *options) {
    if (!options->as_recorded) return capacity_assign(trace);
    vec_each (kind, &trace->kinds) {
        struct meaning by_rule = meaning_of_kind(kind);
        kind->by_rule = !memcmp(&kind->meaning, &by_rule, sizeof by_rule);
    }
    return true;
}

static struct trace *finish(struct load *load, bool read) {
    struct builder *builder = &load->builder;
    for (size_t i = 0; i < COUNT_OF(load->recent); i++)
        trace_release(load->recent[i]);
    free(builder->reserve);
    builder->reserve = NULL;
    const char *stopped = builder->stopped;
    if (cancelled(load->observer->cancel)) {
        error_set(&load->error, "the load was cancelled");
        return NULL;
    }
    if (stopped && (!read || builder->share || (load->options->whole_or_nothing && strstr(stopped, "memory")) ||
                    (!builder->added && !load->profile))) {
        error_set(&load->error, "%s: %s", builder->trace->about.title, stopped);
        return NULL;
    }
    if (!read) {
        /* Under MPI, one that had nothing to read waits for another to quit, and say why. */
        if (!*load->error.text && share_any(builder, true))
            error_set(&load->error, "%s holds nothing that can be shown", builder->trace->about.title);
        /* Damage that was noted on the way is often the cause. */
        const text_vec *warnings = &builder->trace->about.warnings;
        const char *cause = load->damage ? load->damage : warnings->count ? warnings->at[0] : NULL;
        struct error shortened = load->error;
        short_paths_apply(&builder->trace->about.names->short_paths, shortened.text);
        if (cause && !strstr(cause, load->error.text) && !strstr(cause, shortened.text))
            error_set(&load->error, "%s (%s)", load->error.text, cause);
        return NULL;
    }
    builder->stopped = NULL;
    if (stopped) {
        struct label intervals = label_printf(" and %s intervals", format_count(builder->added).text);
        builder_warn(builder, "%s: %s, so the load stopped after %s%s; the rest is missing%s",
                     builder->trace->about.title, stopped, format_bytes(load->closed_bytes).text,
                     load->profile ? "" : intervals.text,
                     strstr(stopped, "memory") && !builder->spill ? ". " PACK_ADVICE : "");
        builder->trace->about.incomplete = true;
    }
    struct trace *trace = builder->stopped ? NULL : builder_finish(builder);
    if (trace && conclude(trace, load->options) && (!builder->share || share_gather(builder, trace)))
        return trace;
    trace_release(trace);
    error_set(&load->error, "%s: %s", builder->trace->about.title,
              builder->share && builder->stopped ? builder->stopped : "memory ran out");
    return NULL;
}

static void note_ignored_options(struct load *load) {
    const struct load_options *options = load->options;
    const struct {
        const char *name;
        bool given;
        unsigned flag;
    } OPTIONS[] = {{"--cpufreq", options->tick_hz, TAKES_TICKS},
                   {"--swift-release", options->release, TAKES_TICKS},
                   {"--start", options->start_prefix, TAKES_PREFIXES},
                   {"--stop", options->stop_prefix, TAKES_PREFIXES},
                   {"--metric", options->metric, TAKES_METRIC}};
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++) {
        const struct format *format = load->inputs.at[0].format;
        if (!OPTIONS[i].given || format->takes & OPTIONS[i].flag) continue;
        if (format->open)
            builder_note(&load->builder,
                         "%s was ignored: it steers reading, and a packed trace has been read already",
                         OPTIONS[i].name);
        else
            builder_note(&load->builder, "%s was ignored: it does not apply to the format %s", OPTIONS[i].name,
                         load->builder.trace->about.format);
    }
    if (options->has_step && !load->builder.trace->steps.count)
        builder_warn(&load->builder, "--step was ignored: no file's name has a step");
}

static void overrule_timers(struct profile *profile, const struct load_options *options) {
    vec_each (timer, &profile->timers) {
        struct meaning meaning = {.class = timer->communication ? CLASS_COMMUNICATION : CLASS_WORK};
        meaning_overrule(&meaning, timer_last_element(timer->name), options);
        timer->communication = meaning.class != CLASS_WORK;
    }
}

static bool matches_any(const struct load *load, const struct pattern *pattern) {
    vec_each (kind, &load->builder.trace->kinds)
        if (pattern_matches(pattern, kind->name)) return true;
    for (size_t i = 0; load->profile && i < load->profile->timers.count; i++)
        if (pattern_matches(pattern, timer_last_element(load->profile->timers.at[i].name))) return true;
    return false;
}

/* A reader may have renamed its kinds, or changed their classes, since the last snapshot. */
static bool apply_classes(struct load *load) {
    const struct load_options *options = load->options;
    load->overruled_kinds = 0;
    load_overrule_kinds(load);
    if (load->profile) overrule_timers(load->profile, options);
    for (size_t i = 0; i < options->class_count; i++) {
        bool used = share_any(&load->builder, matches_any(load, options->classes[i].pattern));
        if (!pattern_check(options->classes[i].pattern, &load->error)) return false;
        if (!used && !options->all_steps)
            builder_warn(&load->builder, "no kind matches --class %s",
                         pattern_text(options->classes[i].pattern));
    }
    return true;
}

/* A profile's reader has used the builder for its names and warnings alone. */
static bool hand_over(struct load *load, struct trace *trace, struct recording *recording) {
    if (!trace || !load->profile) return (recording->trace = trace);
    if (about_copy(&load->profile->about, &trace->about))
        recording->profile = profile_retain(load->profile);
    else
        error_set(&load->error, "%s: memory ran out", trace->about.title);
    trace_release(trace);
    return recording->profile;
}

static bool can_be_shared(struct load *load) {
    vec_each (input, &load->inputs)
        if (!input->format->shares || input->source)
            return FAIL(
                &load->error,
                "%s is %s%s, and only the files of a SWIFT run, an OTF2 archive or Chrome traces can be shared among processes; use `laneview pack`",
                input->path, input->source ? "no plain file" : "of the format ",
                input->source ? "" : input->format->name);
    share_insist(&load->builder, (int64_t)load->inputs.count);
    return true;
}

static bool read_all(struct load *load) {
    const struct load_options *options = load->options;
    load->builder.trace->about.format = load->inputs.at->format->name;
    if (!(options->read ? options->read(load, options->read_context) : load->inputs.at->format->read(load)))
        return false;
    load->builder.trace->about.incomplete |= load->lacks_inputs;
    share_position(&load->builder, LAST_STAGE, 0);
    if (share_any(&load->builder, load->builder.open_ended))
        builder_fact(&load->builder, FACT_OPEN_ENDED, "true");
    note_ignored_options(load);
    return apply_classes(load);
}

/* The builder is lent the result, so that the options are applied and remarked on as for any other. */
static bool open_whole(struct load *load, struct recording *recording) {
    struct trace *own = load->builder.trace;
    bool opened =
        (!load->options->read ||
         FAIL(&load->error, "%s is a packed trace, which this command cannot use", load->inputs.at->path)) &&
        load->inputs.at->format->open(load, recording);
    if (opened) {
        if (recording->trace) load->builder.trace = recording->trace;
        load->profile = profile_retain(recording->profile);

        note_ignored_options(load);
        opened = apply_classes(load) && (!recording->trace || conclude(recording->trace, load->options) ||
                                         OUT_OF_MEMORY(&load->error));
        load->builder.trace = own;
    }
    vec_each (warning, &own->about.warnings)
        opened = opened && (about_warn(recording_about(*recording), *warning) || OUT_OF_MEMORY(&load->error));
    vec_each (note, &own->about.notes)
        opened = opened && (about_note(recording_about(*recording), *note) || OUT_OF_MEMORY(&load->error));
    if (!opened) recording_release(recording);
    return opened;
}

bool load_recording(const struct load_options *options, const struct load_observer *observer,
                    struct recording *recording, struct error *error) {
    static const struct load_observer NOBODY = {0};
    struct load load = {.options = options,
                        .observer = observer ? observer : &NOBODY,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .memory_bytes = options->memory_bytes ? options->memory_bytes : memory_limit_bytes()};
    *recording = (struct recording){0};
    if (!builder_init(&load.builder)) return FAIL(error, "memory ran out");
    load.builder.spill = options->spill;
    load.builder.growing = options->following;
    load.first_resident_bytes = memory_resident_bytes();
    load.builder.share = options->share;
    share_position(&load.builder, 0, 0);
    name_trace(&load);
    builder_check(&load.builder, name_inputs(&load.builder.trace->about, options));
    bool read = inputs_find(&load) && (!options->share || can_be_shared(&load));
    bool loaded = read && load.inputs.at->format->open
                      ? open_whole(&load, recording)
                      : hand_over(&load, finish(&load, read && read_all(&load)), recording);
    if (!loaded) *error = load.error;
    vec_each (input, &load.inputs)
        source_close(input->source);
    vec_free(&load.inputs);
    profile_release(load.profile);
    load_review_checkpoint(&load);
    builder_free(&load.builder);
    return loaded;
}
