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

static bool choose_fixes(struct session *session, const struct diagnosis *diagnosis, struct whatif *whatif,
                         struct error *error) {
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
        if (cause->subject.name && !note_kind(whatif, cause->subject.name)) return OUT_OF_MEMORY(error);
    }
    return true;
}

struct trial {
    const struct options *options;
    const struct diagnosis *diagnosis;
    double *scales;
    bool_vec lanes;
    struct whatif whatif;
    int64_t widest_ns; /* see gain_add */
};

/* Free the edit either way. */
static bool make_edit(struct edit *edit, const struct trial *trial, const struct time_slice *slice) {
    if (!edit_start(edit, &slice->graph)) return false;
    edit_speed_up(edit, trial->scales, &trial->lanes);
    vec_each (number, &trial->options->fixes)
        if (!fix_apply(&trial->diagnosis->causes.at[*number - 1].fix, &slice->naming, edit)) return false;
    edit->cores = trial->options->cores;
    return true;
}

static bool simulate_slice(void *context, struct time_slice *slice, struct summary *summary) {
    struct predictor predictor = {&slice->graph};
    struct edit edit;
    struct gain gain;
    bool ok = make_edit(&edit, context, slice) && predict_gain(&predictor, &edit, &gain) &&
              predict_range(&predictor, &edit, &gain);
    struct graph_census census = graph_census_of(&slice->graph, predictor.circular);
    edit_free(&edit);
    return ok && summary_put(summary, &gain, 1) && summary_put(summary, &census, 1);
}

static bool add_gain(void *context, struct summary *summary) {
    struct trial *trial = context;
    gain_add(&trial->whatif.gain, &trial->widest_ns, *(const struct gain *)summary_take(summary));
    graph_census_add(&trial->whatif.census, summary_take(summary));
    return true;
}

static bool write_simulated(struct session *session, const struct trial *trial, struct slices *slices,
                            struct error *error) {
    const struct options *options = session->options;
    struct packing packing;
    if (options->strict && session_about(session)->warnings.count)
        return FAIL(error, "nothing was written, since --strict allows no warning");
    if (!slices_build_whole(slices))
        return FAIL(
            error,
            "out of memory: a simulated trace needs the graph of its whole range; narrow that with --from and --to");
    if (!packing_begin(&packing, options->simulated, NULL, error)) return false;
    struct edit edit;
    struct recording recording = {NULL};
    if (make_edit(&edit, trial, slices->whole))
        recording.trace = simulated_trace(&edit, sum64(span_ns(session->range), -trial->whatif.gain.ns),
                                          trial->whatif.change, packing.spill, NULL);
    edit_free(&edit);
    bool done = packing_check(&packing, error) && (recording.trace || OUT_OF_MEMORY(error)) &&
                packing_write(&packing, recording, error);
    recording_release(&recording);
    return packing_end(&packing, done, error);
}

static bool simulate_and_tell(struct session *session, struct diagnosis *diagnosis, struct error *error) {
    const struct options *options = session->options;
    struct trial trial = {options, diagnosis, allocate(session->trace->kinds.count, sizeof(double))};
    struct whatif *whatif = &trial.whatif;
    bool done = (trial.scales || OUT_OF_MEMORY(error)) && choose_kinds(session, trial.scales, whatif, error) &&
                choose_lanes(session, &trial.lanes, error) && choose_fixes(session, diagnosis, whatif, error);
    if (options->cores)
        CHANGE(whatif, "%s%s core%s", joint(whatif), format_count(options->cores).text, plural(options->cores));
    if (!*whatif->change) CHANGE(whatif, "with nothing changed");
    done = done &&
           (slices_run(&diagnosis->slices, (struct slice_pass){simulate_slice, add_gain, &trial}) ||
            OUT_OF_MEMORY(error)) &&
           session_check_graph(session, &whatif->census, error) &&
           (!options->simulated || write_simulated(session, &trial, &diagnosis->slices, error)) &&
           session_begin_report(session, "prediction", error);
    if (done) report_whatif(&session->report, session->trace, session->range, whatif);
    free(trial.scales);
    vec_free(&trial.lanes);
    vec_free(&whatif->kinds);
    return done && session_end_report(session, error);
}

/* Only a fix needs more of a diagnosis than its time slices. */
static bool predict(struct session *session, struct error *error) {
    struct diagnosis diagnosis = {NULL};
    const struct options *options = session->options;
    if ((options->simulated && !session_spares_input(session_about(session), options->simulated, error)) ||
        !session_count(session, error))
        return false;
    bool done = options->fixes.count ? diagnosis_compute(&diagnosis, session->trace, &session->totals,
                                                         (struct slice_options){NULL})
                                     : slices_plan(&diagnosis.slices, session->trace, &session->totals,
                                                   (struct slice_options){.without_paths = true});
    done = done ? simulate_and_tell(session, &diagnosis, error) : OUT_OF_MEMORY(error);
    diagnosis_free(&diagnosis);
    return done;
}

enum status command_whatif(const struct options *options) {
    return session_run(options, NEEDS_TIMELINE, predict);
}
