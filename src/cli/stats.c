/* stats.c - laneview stats: totals of one trace, or a line for each step of a run. */
#include "base/text.h"
#include "cli/session.h"
#include "read/catalogue.h"
#include "report/reports.h"

static bool report_on_profile(struct session *session, struct error *error) {
    const struct options *options = session->options;
    struct report *report = &session->report;
    struct profile_totals totals;
    bool begun = (profile_totals_compute(&totals, session->profile, options->lanes, options->kinds) ||
                  OUT_OF_MEMORY(error)) &&
                 pattern_check(options->lanes, error) && pattern_check(options->kinds, error) &&
                 session_begin_report(session, options->load.all_steps ? "steps" : "timers", error);
    if (begun && options->load.all_steps) {
        report_steps_begin(report, &session->profile->about);
        report_profile_as_step(report, session->profile, &totals);
        report_table_end(report);
    } else if (begun) {
        report_profile(report, session->profile, &totals);
    }
    profile_totals_free(&totals);
    return begun && session_end_report(session, error);
}

static bool report_one(struct session *session, struct error *error) {
    if (!session_count(session, error) || !session_begin_report(session, "kinds", error)) return false;
    report_stats(&session->report, session->trace, &session->totals);
    return session_end_report(session, error);
}

/* People are shown only what they have asked for. */
static bool report_by_argument(struct session *session, struct error *error) {
    const char *key = session->options->by_argument;
    struct value_totals totals = {{0}};
    char warning[300];
    snprintf(warning, sizeof warning,
             "no interval has an argument %.200s; `list --args` shows those that there are", key);
    bool done = session_count(session, error) &&
                (value_totals_compute(&totals, session->trace, session->range, key) || OUT_OF_MEMORY(error)) &&
                (totals.list.count || session_warn(session, warning, error)) &&
                session_begin_report(session, "values", error);
    if (done && !report_for_people(&session->report))
        report_stats(&session->report, session->trace, &session->totals);
    if (done) report_values(&session->report, session->trace, &totals, key);
    value_totals_free(&totals);
    return done && session_end_report(session, error);
}

/* The warnings of every step end up in the first one's list. */
static bool report_step_numbered(struct session *session, int64_t step) {
    struct trace *first = session->trace;
    struct options options = *session->options;
    struct session other = {.options = &options};
    struct error error;
    options.load.has_step = true;
    options.load.step = step;
    options.output = NULL; /* the first load has checked it against every input */
    bool read = session_open(&other, ANY_INPUT, &error) && session_count(&other, &error), kept = true;
    if (read) {
        report_step(&session->report, other.trace, &other.totals);
        vec_each (warning, &other.trace->about.warnings)
            kept = kept && about_warn(&first->about, *warning);
    } else {
        say("warning: step %lld: %s", (long long)step, error.text);
        kept = about_warn(&first->about, error.text);
    }
    session_close(&other);
    return kept;
}

static bool report_all(struct session *session, struct error *error) {
    const struct trace *first = session->trace;
    if (!session_count(session, error) || !session_begin_report(session, "steps", error)) return false;
    report_steps_begin(&session->report, &first->about);
    if (!first->steps.count) report_step(&session->report, first, &session->totals);
    vec_each (step, &first->steps) {
        if (*step == first->step)
            report_step(&session->report, first, &session->totals);
        else
            session->report.failed |= !report_step_numbered(session, *step);
    }
    report_table_end(&session->report);
    return session_end_report(session, error);
}

static bool report(struct session *session, struct error *error) {
    if (session->options->by_argument)
        return session->profile ? FAIL(error, "a profile has no arguments")
                                : report_by_argument(session, error);
    if (session->profile) return report_on_profile(session, error);
    return session->options->load.all_steps ? report_all(session, error) : report_one(session, error);
}

enum status command_stats(const struct options *options) {
    struct catalogue catalogue = {.stepless = 0};
    struct options own = *options;
    if (own.load.all_steps) own.load.catalogue = &catalogue;
    enum status status = session_run(&own, ANY_INPUT, report);
    catalogue_free(&catalogue);
    return status;
}
