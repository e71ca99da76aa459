#include "cli/session.h"

#include <unistd.h>

#include "analysis/causes/assumptions.h"
#include "base/text.h"
#include "base/units.h"
#include "model/filter/filter.h"
#include "remote/shell.h"
#include "view/figures/profile_chart.h"

enum { QUIET_NS = 400000000 };

struct progress {
    int64_t next_ns;
    bool shown;
};

static void show_progress(void *context, int64_t done_bytes, int64_t total_bytes) {
    struct progress *progress = context;
    if (monotonic_ns() < progress->next_ns) return;
    *progress = (struct progress){monotonic_ns() + QUIET_NS / 4, true};
    fprintf(stderr, "\rlaneview: read %s%s%-12s", format_bytes(done_bytes).text, total_bytes ? " of " : "",
            total_bytes ? format_bytes(total_bytes).text : "");
}

void session_tell(const struct about *about) {
    vec_each (warning, &about->warnings)
        say("warning: %s", *warning);
    vec_each (note, &about->notes)
        say("note: %s", *note);
}

bool session_warn(struct session *session, const char *warning, struct error *error) {
    say("warning: %s", warning);
    return about_warn(session_about(session), warning) || OUT_OF_MEMORY(error);
}

bool session_check_graph(struct session *session, const struct graph_census *census, struct error *error) {
    char warning[300];
    graph_warning(session->trace, census, warning, sizeof warning);
    return !*warning || session_warn(session, warning, error);
}

static void forewarn(void *context, const char *warning) {
    if (((const struct progress *)context)->shown) fprintf(stderr, "\r%50s\r", "");
    say("warning: %s", warning);
}

void session_hint_at_packing(const struct about *about, int64_t load_ns) {
    enum { LONG_S = 3 };
    if (load_ns > LONG_S * INT64_C(1000000000) && !about->names->mapping)
        say("hint: that load took %s. " PACK_ADVICE, format_duration(load_ns).text);
}

bool session_load(const struct load_options *load, struct recording *recording, struct error *error) {
    int64_t start_ns = monotonic_ns();
    struct progress progress = {start_ns + QUIET_NS, false};
    struct load_observer observer = {
        .progress = isatty(STDERR_FILENO) ? show_progress : NULL, .context = &progress, .forewarn = forewarn};
    bool loaded = load_recording(load, &observer, recording, error);
    if (progress.shown) fprintf(stderr, "\r%50s\r", "");
    if (!loaded && load->path_count && remote_host_length(load->paths[0]))
        error_set(error, "%s. HOST:PATH is for the window alone; run other commands on the host", error->text);
    if (loaded && !load->spill && !load->read)
        session_hint_at_packing(recording_about(*recording), monotonic_ns() - start_ns);
    return loaded;
}

static bool load_and_tell(const struct load_options *load, enum alignment alignment, bool chart,
                          struct recording *recording, struct error *error) {
    if (!session_load(load, recording, error)) return false;
    if (recording->trace ? !clocks_align(recording->trace, alignment)
                         : chart && !recording_add_chart(recording)) {
        recording_release(recording);
        return OUT_OF_MEMORY(error);
    }
    session_tell(recording_about(*recording));
    return true;
}

struct trace *session_load_trace(const struct load_options *load, struct error *error) {
    struct recording recording;
    return load_and_tell(load, ALIGN_AUTO, false, &recording, error) ? recording.trace : NULL;
}

bool session_spares(const char *input, const char *output, struct error *error) {
    return !output || !same_file(strcmp(input, "-") ? input : "/dev/stdin", output) ||
           FAIL(error, "%s is an input, and laneview never writes over its input", output);
}

bool session_spares_input(const struct about *about, const char *output, struct error *error) {
    vec_each (file, &about->files)
        if (!session_spares(*file, output, error)) return false;
    return true;
}

static bool warn_if_unmatched(struct session *session, bool any_lane, bool any_kind, struct error *error) {
    if (!pattern_check(session->options->lanes, error) || !pattern_check(session->options->kinds, error))
        return false;
    if (session->options->lanes && !any_lane) return session_warn(session, "no lane matches --lanes", error);
    return !session->options->kinds || any_kind || session_warn(session, "no kind matches --kinds", error);
}

static bool any_kept(const bool_vec *hidden) {
    return hidden->count && memchr(hidden->at, false, hidden->count);
}

static bool keep_matching(struct session *session, struct error *error) {
    const struct options *options = session->options;
    bool_vec lanes = {0}, *kinds = &session->hidden_kinds;
    struct trace *whole = session->trace;
    if (!options->lanes && !options->kinds)
        return vec_extend(kinds, whole->kinds.count) || OUT_OF_MEMORY(error);
    session->trace =
        trace_mark_unmatched(whole, options->lanes, options->kinds, &lanes, kinds)
            ? trace_filter(whole, (struct filter){&lanes, options->command == LIST ? NULL : kinds}, NULL)
            : NULL;
    bool any_lane = any_kept(&lanes), any_kind = any_kept(kinds) || (!kinds->count && options->load.all_steps);
    trace_release(whole);
    vec_free(&lanes);
    return session->trace ? warn_if_unmatched(session, any_lane, any_kind, error) : OUT_OF_MEMORY(error);
}

/* Its analyses take the patterns themselves. */
static bool check_profile(struct session *session, enum needs needs, struct error *error) {
    const struct options *options = session->options;
    const struct profile *profile = session->profile;
    if (needs == NEEDS_TIMELINE || options->has_from || options->has_to)
        return FAIL(error, "%s is a profile, which has totals but no timeline; %s", profile->about.title,
                    needs == NEEDS_TIMELINE ? "try `laneview balance`, `stats` or `render`"
                                            : "leave out --from and --to");
    bool any_thread = false, any_timer = false;
    vec_each (thread, &profile->threads)
        any_thread = any_thread || pattern_matches(options->lanes, profile_thread_name(thread).text);
    vec_each (timer, &profile->timers)
        any_timer = any_timer || pattern_matches(options->kinds, timer->name);
    return options->command == COMPARE || warn_if_unmatched(session, any_thread, any_timer, error);
}

static bool choose_part(struct session *session, enum needs needs, struct error *error) {
    const struct options *options = session->options;
    const struct trace *trace = session->trace;
    bool ranged = options->has_from || options->has_to;

    if (ranged && session->profile && options->command & (QUERY | EXPORT))
        return check_profile(session, needs, error);
    if (trace->timeless && (ranged || (needs != ANY_INPUT && options->command != MESSAGES)))
        return FAIL(error,
                    "%s has no tick rate, and so no timeline: give --cpufreq HZ, or try `laneview messages`%s",
                    trace->about.title, ranged ? " without a range" : "");
    struct span wanted = {options->range.start_ns, options->has_to ? options->range.end_ns : INT64_MAX};
    session->range = span_clip(wanted, trace_span(trace));
    if (wanted.start_ns > trace->extent_ns) {
        const char *warning = "--from is past the end of the trace";
        say("warning: %s (%s)", warning, format_exact(trace->extent_ns).text);
        session->range = (struct span){wanted.start_ns, wanted.start_ns};
        if (!vec_push(&session->trace->about.warnings, warning)) return OUT_OF_MEMORY(error);
    }
    return options->command == COMPARE || keep_matching(session, error);
}

bool session_open(struct session *session, enum needs needs, struct error *error) {
    const struct options *options = session->options;
    for (size_t i = 0; i < options->load.path_count; i++)
        if (!session_spares(options->load.paths[i], options->output, error)) return false;
    struct recording recording;
    struct load_options packed = {&options->packed, 1, .classes = options->load.classes,
                                  .class_count = options->load.class_count};
    if (!load_and_tell(options->packed ? &packed : &options->load, options->alignment, needs == NEEDS_BARS,
                       &recording, error))
        return false;
    session->trace = recording.trace;
    session->profile = recording.profile;
    return session_spares_input(session_about(session), options->output, error) &&
           (session->trace ? choose_part : check_profile)(session, needs, error);
}

bool session_open_against(struct session *session, struct session *old, struct options *options,
                          enum needs needs, struct error *error) {
    *options = *session->options;
    options->load = options_side(session->options, &session->options->against, 0);
    *old = (struct session){.options = options};
    if (!session_open(old, needs, error)) return FAIL(error, "--against: %s", error->text);
    if (!old->profile != !session->profile) return FAIL(error, "a profile cannot be compared with a timeline");
    vec_each (warning, &session_about(old)->warnings)
        if (!about_warn(session_about(session), *warning)) return OUT_OF_MEMORY(error);
    return true;
}

void session_close(struct session *session) {
    totals_free(&session->totals);
    vec_free(&session->hidden_kinds);
    draw_free(&session->list);
    fonts_free(session->fonts);
    trace_release(session->trace);
    profile_release(session->profile);
}

static bool is_damaged(const struct session *session, struct error *warning) {
    return session_about(session) && about_damage(session_about(session), warning);
}

bool session_note_damage(struct session *session) {
    struct about *about = session_about(session);
    struct error damage;
    if (!is_damaged(session, &damage)) return true;
    say("warning: %s", damage.text);
    session->told_of_damage = about->incomplete = true;
    return about_warn(about, damage.text);
}

enum status session_status(const struct session *session, bool done, const struct error *error) {
    struct error damage;
    bool damaged = is_damaged(session, &damage);
    if (damaged && !session->told_of_damage) say("warning: %s", damage.text);
    if (!done) say("error: %s", error->text);
    bool warned = damaged || (session_about(session) && session_about(session)->warnings.count);
    return session->misused                                ? STATUS_USAGE
           : !done || (session->options->strict && warned) ? STATUS_FAILED
                                                           : STATUS_OK;
}

enum status session_run(const struct options *options, enum needs needs,
                        bool (*run)(struct session *, struct error *)) {
    struct session session = {.options = options};
    struct error error;
    enum status status =
        session_status(&session, session_open(&session, needs, &error) && run(&session, &error), &error);
    /* The process is about to end, and that frees a large trace much faster than one thread can. */
    static struct trace *left;
    trace_release(left);
    left = trace_retain(session.trace);
    session_close(&session);
    return status;
}

bool session_take_all(struct session *session, struct error *error) {
    static const char NOTE[] = "--lanes changes no diagnosis, so this is of all lanes";
    struct trace *part = session->trace;
    if (trace_unfiltered(part) == part) return true;

    struct trace *all = trace_filter(trace_unfiltered(part), (struct filter){NULL}, NULL);
    if (!all) return OUT_OF_MEMORY(error);
    all->about.warnings.count = 0;
    bool ok = vec_append(&all->about.warnings, part->about.warnings.at, part->about.warnings.count) &&
              about_note(&all->about, NOTE);
    say("note: %s", NOTE);
    session->trace = all;
    trace_release(part);
    return ok || OUT_OF_MEMORY(error);
}

bool session_count(struct session *session, struct error *error) {
    return totals_compute(&session->totals, session->trace, session->range, NULL) || OUT_OF_MEMORY(error);
}

static void check_input(const void *about) {
    about_check_unchanged(about);
}

bool session_open_output(struct session *session, struct error *error) {
    struct about *about = session_about(session);
    about->incomplete |= about_damage(about, &(struct error){{0}});
    if (!output_open(&session->output, session->options->output, error)) return false;
    return !about->names->mapping || output_check_writes(&session->output, check_input, about) ||
           output_close(&session->output, OUT_OF_MEMORY(error), error);
}

bool session_close_output(struct session *session, bool complete, struct error *error) {
    about_check_unchanged(session_about(session));
    return output_close(&session->output, complete, error);
}

bool session_begin_report(struct session *session, const char *csv_table, struct error *error) {
    const struct options *options = session->options;
    if (!session_open_output(session, error)) return false;
    session->report = (struct report){session->output.file, options->form,
                                      .csv_table = options->table ? options->table : csv_table};
    report_begin(&session->report);
    return true;
}

bool session_end_report(struct session *session, struct error *error) {
    struct report *report = &session->report;
    report->failed |= !session_note_damage(session);
    report_end(report, &session_about(session)->warnings, &session_about(session)->notes);
    session->misused = report->form == FORM_CSV && !report->csv_written && !report->failed;
    if (report->failed) error_set(error, "out of memory");
    if (session->misused) error_set(error, "--table %s: expected one of %s", report->csv_table, report->tables);
    return session_close_output(session, !report->failed && !session->misused, error);
}

const struct theme *session_theme(const struct session *session) {
    return session->options->theme ? session->options->theme : &LIGHT_THEME;
}

bool session_begin_picture(struct session *session, struct error *error) {
    const struct options *options = session->options;
    if (!(session->fonts = fonts_create())) return OUT_OF_MEMORY(error);
    session->list.measurer = fonts_measurer(session->fonts);
    draw_begin(&session->list, options->width ? options->width : DEFAULT_WIDTH,
               options->height ? options->height : DEFAULT_HEIGHT, 1, session_theme(session)->chart);
    return true;
}

bool session_end_picture(struct session *session, struct error *error) {
    about_check_unchanged(session_about(session));
    return paint_file(&session->list, session->fonts, session->options->output, error);
}

void session_view(const struct session *session, struct view *view) {
    view_init(view, session_theme(session), FOR_FIGURE, session->list.width, session->list.height);
    view_apply_settings(view, &session->options->view);
    view->timeline.viewport.home = options_home(session->options);
    view_open(view, (struct recording){trace_retain(session->trace), profile_retain(session->profile)});
}
