/* whatif.c - laneview whatif: the run with some fixes made, some kinds faster, or another number of cores. */
#include "analysis/simulation/simulated_trace.h"
#include "base/text.h"
#include "cli/session.h"
#include "model/file/packing.h"
#include "report/reports.h"

#define CHANGE(whatif, ...) text_append((whatif)->change, sizeof(whatif)->change, __VA_ARGS__)

static const char *joint(const struct whatif *whatif) {
    return *whatif->change ? " and " : "with ";
}

static bool note_kind(struct whatif *whatif, const char *name) {
    vec_each (known, &whatif->kinds)
        if (*known == name) return true;
    return vec_push(&whatif->kinds, name);
}

/* The last --faster that matches a kind counts. */
static bool choose_kinds(struct session *session, double *scales, struct whatif *whatif, struct error *error) {
    const struct trace *trace = session->trace;
    for (size_t kind = 0; kind < trace->kinds.count; kind++)
        scales[kind] = -1;
    vec_each (rule, &session->options->faster) {
        int64_t matches = 0;
        bool waits = true;
        for (uint32_t kind = 0; kind < trace->kinds.count; kind++) {
            if (!pattern_matches(rule->pattern, trace->kinds.at[kind].name)) continue;
            if (scales[kind] < 0 && !vec_push(&whatif->kinds, trace->kinds.at[kind].name))
                return OUT_OF_MEMORY(error);
            struct meaning meaning = kind_meaning(trace, kind);
            scales[kind] = 1 / rule->factor;
            waits &= meaning.class == CLASS_WAIT && meaning.part != PART_SLEEP && meaning.part != PART_IO;
            if (!matches++) CHANGE(whatif, "%s%.200s", joint(whatif), kind_label(trace, kind));
        }
        if (matches > 1) CHANGE(whatif, " and %s more", format_count(matches - 1).text);
        if (matches) CHANGE(whatif, " %g times as fast", rule->factor);
        char warning[400];
        snprintf(warning, sizeof warning,
                 matches
                     ? "--faster %.200s matches only waits, which get shorter only when what they wait for does"
                     : "no kind matches --faster %.200s",
                 pattern_text(rule->pattern));
        if (!pattern_check(rule->pattern, error) || (waits && !session_warn(session, warning, error)))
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

static bool make_fixes(struct session *session, const struct diagnosis *diagnosis, struct edit *edit,
                       struct whatif *whatif, struct error *error) {
    int64_t count = (int64_t)diagnosis->causes.count -
                    (diagnosis->causes.count && vec_last(&diagnosis->causes).type == CAUSE_START_UP);
    vec_each (number, &session->options->fixes) {
        if (*number > count)
            return session->misused = true,
                   FAIL(error, "--fix %lld: explain finds %s cause%s that can be fixed here",
                        (long long)*number, count ? format_count(count).text : "no",
                        count ? plural(count) : "");
        const struct cause *cause = &diagnosis->causes.at[*number - 1];
        CHANGE(whatif, "%sfix %lld (%s%s%.120s: %s)", joint(whatif), (long long)*number,
               CAUSE_NAMES[cause->type], cause->subject.name ? " in " : "",
               cause->subject.name ? cause->subject.label : "", cause->remedy.text);
        if (!fix_apply(&cause->fix, &diagnosis->functions, edit) ||
            (cause->subject.name && !note_kind(whatif, cause->subject.name)))
            return OUT_OF_MEMORY(error);
    }
    return true;
}

static bool write_simulated(struct session *session, const struct edit *edit, const struct whatif *whatif,
                            struct error *error) {
    const struct options *options = session->options;
    struct packing packing;
    if (options->strict && session_about(session)->warnings.count)
        return FAIL(error, "nothing was written, since --strict allows no warning");
    if (!packing_begin(&packing, options->simulated, NULL, error)) return false;
    struct recording recording = {simulated_trace(edit, sum64(span_ns(session->range), -whatif->gain.ns),
                                                  whatif->change, packing.spill, NULL)};
    bool done = packing_check(&packing, error) && (recording.trace || OUT_OF_MEMORY(error)) &&
                packing_write(&packing, recording, error);
    recording_release(&recording);
    return packing_end(&packing, done, error);
}

static bool simulate_and_tell(struct session *session, const struct diagnosis *diagnosis, struct error *error) {
    const struct options *options = session->options;
    double *scales = allocate(session->trace->kinds.count, sizeof *scales);
    struct predictor predictor = {diagnosis->graph};
    struct whatif whatif = {.kinds = {0}};
    struct edit edit;
    bool_vec lanes = {0};
    bool done = ((edit_start(&edit, diagnosis->graph) && scales) || OUT_OF_MEMORY(error)) &&
                choose_kinds(session, scales, &whatif, error) && choose_lanes(session, &lanes, error);
    if (done) edit_speed_up(&edit, scales, &lanes);
    done = done && make_fixes(session, diagnosis, &edit, &whatif, error);
    if ((edit.cores = options->cores))
        CHANGE(&whatif, "%s%s core%s", joint(&whatif), format_count(edit.cores).text, plural(edit.cores));
    if (!*whatif.change) CHANGE(&whatif, "with nothing changed");
    done = done &&
           ((predict_gain(&predictor, &edit, &whatif.gain) && predict_range(&predictor, &edit, &whatif.gain)) ||
            OUT_OF_MEMORY(error)) &&
           session_check_graph(session, diagnosis->graph, predictor.circular, error) &&
           (!options->simulated || write_simulated(session, &edit, &whatif, error)) &&
           session_begin_report(session, "prediction", error);
    if (done) report_whatif(&session->report, diagnosis->graph, &whatif);
    edit_free(&edit);
    free(scales);
    vec_free(&lanes);
    vec_free(&whatif.kinds);
    return done && session_end_report(session, error);
}

/* Only a fix needs the whole diagnosis. */
static bool predict(struct session *session, struct error *error) {
    struct diagnosis diagnosis = {NULL};
    const struct options *options = session->options;
    if (options->simulated && !session_spares_input(session_about(session), options->simulated, error))
        return false;
    if (options->fixes.count && !session_count(session, error)) return false;
    bool done = options->fixes.count ? diagnosis_compute(&diagnosis, session->trace, &session->totals, NULL)
                                     : (diagnosis.graph = allocate(1, sizeof *diagnosis.graph)) &&
                                           graph_build(diagnosis.graph, session->trace, session->range, NULL);
    done = done ? simulate_and_tell(session, &diagnosis, error) : OUT_OF_MEMORY(error);
    diagnosis_free(&diagnosis);
    return done;
}

enum status command_whatif(const struct options *options) {
    return session_run(options, NEEDS_TIMELINE, predict);
}
