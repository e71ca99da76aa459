/* explain.c - the commands that rest on links: explain, path and whatif. */
#include "analysis/causes/assumptions.h"
#include "analysis/causes/replay.h"
#include "cli/session.h"
#include "report/page.h"

static bool check_links(struct session *session, const struct links *links, struct error *error) {
    char warning[300];
    links_warning(links, warning, sizeof warning);
    return !*warning || session_warn(session, warning, error);
}

static bool tell(struct session *session, const struct diagnosis *diagnosis, struct error *error) {
    if (session->options->form == FORM_HTML) {
        if (!session_open_output(session, error)) return false;
        bool written = page_write(session->output.file, &session->totals, diagnosis) || OUT_OF_MEMORY(error);
        return session_close_output(session, written, error);
    }
    if (!session_begin_report(session, "findings", error)) return false;
    report_diagnosis(&session->report, diagnosis);
    return session_end_report(session, error);
}

static bool explain(struct session *session, struct error *error) {
    struct diagnosis diagnosis;
    if (!session_take_all(session, error) || !session_count(session, error)) return false;
    bool done = diagnosis_compute(&diagnosis, session->trace, &session->totals, NULL)
                    ? check_links(session, diagnosis.links, error) && tell(session, &diagnosis, error)
                    : OUT_OF_MEMORY(error);
    diagnosis_free(&diagnosis);
    return done;
}

enum status command_explain(const struct options *options) {
    return session_run(options, NEEDS_TIMELINE, explain);
}

static bool find_path(struct session *session, struct error *error) {
    struct links links;
    struct path path = {.links = NULL};
    bool done = ((links_compute(&links, session->trace, session->range, NULL) && path_compute(&path, &links)) ||
                 OUT_OF_MEMORY(error)) &&
                check_links(session, &links, error) && session_begin_report(session, "segments", error);
    if (done) report_path(&session->report, &path);
    path_free(&path);
    links_free(&links);
    return done && session_end_report(session, error);
}

enum status command_path(const struct options *options) {
    return session_run(options, NEEDS_TIMELINE, find_path);
}

/* The last --faster that matches a kind counts. */
static bool choose_kinds(struct session *session, double *rests, text_vec *names, struct error *error) {
    const struct trace *trace = session->trace;
    for (size_t kind = 0; kind < trace->kinds.count; kind++)
        rests[kind] = -1;
    vec_each (rule, &session->options->faster) {
        bool any = false, waits = false;
        for (uint32_t kind = 0; kind < trace->kinds.count; kind++) {
            if (!pattern_matches(rule->pattern, trace->kinds.at[kind].name)) continue;
            if (rests[kind] < 0 && !vec_push(names, trace->kinds.at[kind].name)) return OUT_OF_MEMORY(error);
            rests[kind] = 1 / rule->factor;
            waits = (waits || !any) && kind_meaning(trace, kind).class == CLASS_WAIT;
            any = true;
        }
        char warning[400];
        snprintf(warning, sizeof warning,
                 any ? "--faster %.200s matches only waits, which get shorter only when what they wait for does"
                     : "no kind matches --faster %.200s",
                 pattern_text(rule->pattern));
        if (!pattern_check(rule->pattern, error) || ((!any || waits) && !session_warn(session, warning, error)))
            return false;
    }
    return true;
}

static bool choose_lanes(struct session *session, bool_vec *lanes, struct error *error) {
    for (size_t id = 0; id < session->trace->lanes.count; id++)
        if (pattern_matches(session->options->on, session->trace->lanes.at[id].title) && !flag_set(lanes, id))
            return OUT_OF_MEMORY(error);
    return pattern_check(session->options->on, error) &&
           (lanes->count || !session->options->on || session_warn(session, "no lane matches --on", error));
}

static bool predict(struct session *session, struct error *error) {
    double *rests = allocate(session->trace->kinds.count, sizeof *rests);
    bool_vec lanes = {0};
    text_vec names = {0};
    struct links links = {.trace = NULL};
    int64_t gain_ns = 0;
    bool done = (rests || OUT_OF_MEMORY(error)) && choose_kinds(session, rests, &names, error) &&
                choose_lanes(session, &lanes, error) &&
                ((links_compute(&links, session->trace, session->range, NULL) &&
                  replay_gain(&links, &(struct change){.fix = FIX_FASTER, .rests = rests, .chosen = &lanes},
                              NULL, &gain_ns)) ||
                 OUT_OF_MEMORY(error)) &&
                check_links(session, &links, error) && session_begin_report(session, "prediction", error);
    if (done) report_whatif(&session->report, &links, &names, gain_ns);
    links_free(&links);
    free(rests);
    vec_free(&lanes);
    vec_free(&names);
    return done && session_end_report(session, error);
}

enum status command_whatif(const struct options *options) {
    return session_run(options, NEEDS_TIMELINE, predict);
}
