#include "cli/session.h"

#include <unistd.h>

#include "base/text.h"
#include "base/units.h"
#include "model/filter.h"
#include "model/profile.h"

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

void session_tell(const struct trace *trace) {
    vec_each (warning, &trace->warnings)
        say("warning: %s", *warning);
    vec_each (note, &trace->notes)
        say("note: %s", *note);
}

struct trace *session_load(const struct load_options *load, enum alignment alignment, struct error *error) {
    struct progress progress = {monotonic_ns() + QUIET_NS, false};
    struct load_observer observer = {.progress = isatty(STDERR_FILENO) ? show_progress : NULL,
                                     .context = &progress};
    struct trace *trace = load_trace(load, &observer, error);
    if (progress.shown) fprintf(stderr, "\r%50s\r", "");
    if (trace && !clocks_align(trace, alignment)) {
        trace_release(trace);
        error_set(error, "out of memory");
        return NULL;
    }
    if (trace) session_tell(trace);
    return trace;
}

bool session_spares(const char *input, const char *output, struct error *error) {
    return !output || !same_file(strcmp(input, "-") ? input : "/dev/stdin", output) ||
           FAIL(error, "%s is an input, and laneview never writes over its input", output);
}

bool session_spares_input(const struct trace *trace, const char *output, struct error *error) {
    vec_each (file, &trace->annex->files)
        if (!session_spares(*file, output, error)) return false;
    return true;
}

struct span options_home(const struct options *options) {
    int64_t start_ns = options->range.start_ns;
    return (struct span){start_ns, options->has_to     ? options->range.end_ns
                                   : options->limit_ns ? start_ns + options->limit_ns
                                                       : 0};
}

static bool keep_matching(struct session *session, struct error *error) {
    const struct options *options = session->options;
    if (!options->lanes && !options->kinds) return true;
    bool_vec lanes = {0}, kinds = {0};
    struct trace *whole = session->trace;
    session->trace = trace_mark_unmatched(whole, options->lanes, options->kinds, &lanes, &kinds)
                         ? trace_filter(whole, &lanes, &kinds, NULL)
                         : NULL;
    bool no_lane = options->lanes && (!lanes.count || !memchr(lanes.at, false, lanes.count)),
         no_kind =
             options->kinds && (kinds.count ? !memchr(kinds.at, false, kinds.count) : !options->load.all_steps);
    const struct profile *profile = options->command == STATS ? whole->annex->profile : NULL;
    for (size_t i = 0; profile && no_kind && i < profile->timers.count; i++) /* call paths are no kinds */
        no_kind = !pattern_matches(options->kinds, profile->timers.at[i].name);
    trace_release(whole);
    vec_free(&lanes);
    vec_free(&kinds);
    if (!session->trace) return OUT_OF_MEMORY(error);
    const char *warning = no_lane ? "no lane matches --lanes" : no_kind ? "no kind matches --kinds" : NULL;
    if (warning) say("warning: %s", warning);
    return !warning || vec_push(&session->trace->warnings, warning) || OUT_OF_MEMORY(error);
}

static bool choose_part(struct session *session, enum needs needs, struct error *error) {
    const struct options *options = session->options;
    const struct trace *trace = session->trace;
    bool ranged = options->has_from || options->has_to;
    if (trace->annex->profile && (needs == NEEDS_TIMELINE || (ranged && options->command != RENDER)))
        return FAIL(error, "%s is a profile, which has totals but no timeline; %s", trace->title,
                    needs == NEEDS_TIMELINE ? "try `laneview balance`, `stats` or `render`"
                                            : "leave out --from and --to");
    if (trace->timeless && (ranged || (needs != ANY_INPUT && options->command != MESSAGES)))
        return FAIL(error,
                    "%s has no tick rate, and so no timeline: give --cpufreq HZ, or try `laneview messages`%s",
                    trace->title, ranged ? " without a range" : "");
    struct span wanted = {options->range.start_ns, options->has_to ? options->range.end_ns : INT64_MAX};
    session->range = span_clip(wanted, trace_span(trace));
    if (wanted.start_ns > trace->extent_ns) {
        const char *warning = "--from is past the end of the trace";
        say("warning: %s (%s)", warning, format_exact(trace->extent_ns).text);
        session->range = (struct span){wanted.start_ns, wanted.start_ns};
        if (!vec_push(&session->trace->warnings, warning)) return OUT_OF_MEMORY(error);
    }
    return keep_matching(session, error);
}

bool session_open(struct session *session, enum needs needs, struct error *error) {
    const struct options *options = session->options;
    for (size_t i = 0; i < options->load.path_count; i++)
        if (!session_spares(options->load.paths[i], options->output, error)) return false;
    session->trace = session_load(&options->load, options->alignment, error);
    return session->trace && session_spares_input(session->trace, options->output, error) &&
           choose_part(session, needs, error);
}

void session_close(struct session *session) {
    totals_free(&session->totals);
    draw_free(&session->list);
    fonts_free(session->fonts);
    trace_release(session->trace);
}

enum status session_run(const struct options *options, enum needs needs,
                        bool (*run)(struct session *, struct error *)) {
    struct session session = {.options = options};
    struct error error;
    bool done = session_open(&session, needs, &error) && run(&session, &error);
    if (!done) say("error: %s", error.text);
    bool warned = session.trace && session.trace->warnings.count;
    session_close(&session);
    return session.misused ? STATUS_USAGE : !done || (options->strict && warned) ? STATUS_FAILED : STATUS_OK;
}

bool session_count(struct session *session, struct error *error) {
    return totals_compute(&session->totals, session->trace, session->range, NULL) || OUT_OF_MEMORY(error);
}

bool session_begin_report(struct session *session, const char *csv_table, struct error *error) {
    const struct options *options = session->options;
    if (!output_open(&session->output, options->output, error)) return false;
    session->report = (struct report){session->output.file, options->form,
                                      .csv_table = options->table ? options->table : csv_table};
    report_begin(&session->report);
    return true;
}

bool session_end_report(struct session *session, struct error *error) {
    struct report *report = &session->report;
    report_end(report, &session->trace->warnings, &session->trace->notes);
    session->misused = report->form == FORM_CSV && !report->csv_written && !report->failed;
    if (report->failed) error_set(error, "out of memory");
    if (session->misused) error_set(error, "--table %s: expected one of %s", report->csv_table, report->tables);
    return output_close(&session->output, !report->failed && !session->misused, error);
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
    return paint_file(&session->list, session->fonts, session->options->output, error);
}

void session_view(const struct session *session, struct view *view) {
    view_init(view, session_theme(session), session->list.width, session->list.height);
    view->figure = true;
    view->arrows_off = session->options->arrows_off;
    view->viewport.home = options_home(session->options);
    view_set_trace(view, trace_retain(session->trace));
}
