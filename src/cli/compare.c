/* compare.c - laneview compare: what changed between runs, and a status for CI. */
#include <math.h>

#include "base/text.h"
#include "cli/gate.h"
#include "cli/page.h"
#include "cli/session.h"
#include "view/figures/differences.h"

struct comparing {
    struct session session; /* for the result alone */
    struct about about;
    struct sides sides;
    struct digest *medians; /* for each side */
    size_t *repeats;
    struct study study;
};

static bool is_drawn(const struct sides *sides, size_t index) {
    return sides->options->form == FORM_HTML && (!index || index + 1 == sides->count);
}

static bool load_sides(const struct sides *sides, struct error *error) {
    for (size_t i = 0; i < sides->count; i++) {
        const struct side *side = &sides->at[i];
        if (!side_load(sides, i, is_drawn(sides, i), error))
            return FAIL(error, "%s: %s",
                        !i                  ? "OLD"
                        : sides->count == 2 ? "NEW"
                                            : label_printf("run %zu", i + 1).text,
                        error->text);
        bool of_profile = side->runs.at->digest.of_profile;
        if (of_profile != sides->at->runs.at->digest.of_profile)
            return FAIL(error, "%s is a profile, and cannot be compared with a timeline",
                        (of_profile ? side : sides->at)->name);
    }
    return sides_leave_out_cut_runs(sides) || OUT_OF_MEMORY(error);
}

static bool judge(struct comparing *comparing, struct error *error) {
    const struct sides *sides = &comparing->sides;
    struct study *study = &comparing->study;
    const struct gate *gate = &study->gate;
    struct shift shift;
    if (!gate_judge(&study->gate, &shift, sides, error)) return false;
    for (size_t i = 0; i < sides->count; i++) {
        comparing->repeats[i] = sides->at[i].runs.count;
        if (!side_take_median(sides, i, is_drawn(sides, i), &comparing->medians[i], error)) return false;
    }
    study->scaling = (struct scaling){comparing->medians, sides->count, sides->options->weak};
    study->repeats = comparing->repeats;
    if (!comparison_compute(&study->comparison, comparing->medians, &comparing->medians[sides->count - 1],
                            &shift,
                            gate->limit < 0 || gate->kinds ? LEAST_CHANGE : fmin(LEAST_CHANGE, gate->limit)))
        return OUT_OF_MEMORY(error);
    return !sides->options->repeats || shift.bounded ||
           session_warn(&comparing->session, "each side has one run, so the noise is not known", error);
}

static bool tell(struct comparing *comparing, struct error *error) {
    struct session *session = &comparing->session;
    const struct options *options = session->options;
    const struct study *study = &comparing->study;
    if (options->picture) {
        if (!session_begin_picture(session, error)) return false;
        if (comparing->sides.count > 2)
            chart_scaling(&session->list, session_theme(session), study->scaling);
        else
            chart_changes(&session->list, session_theme(session), &study->comparison);
        return session_end_picture(session, error);
    }
    if (options->form == FORM_HTML) {
        if (!session_open_output(session, error)) return false;
        bool written = page_write_comparison(session->output.file, study, comparing->sides.at->recording,
                                             comparing->sides.at[comparing->sides.count - 1].recording,
                                             &comparing->about, options_home(options)) ||
                       OUT_OF_MEMORY(error);
        return session_close_output(session, written, error);
    }
    if (!session_begin_report(session, comparing->sides.count > 2 ? "runs" : "kinds", error)) return false;
    report_verdict(&session->report, study);
    report_differences(&session->report, study);
    return session_end_report(session, error);
}

enum status command_compare(const struct options *options) {
    size_t count = options->steps.count > 1 ? options->steps.count : options->load.path_count;
    struct comparing comparing = {
        .session = {.options = options, .report_about = &comparing.about},
        .sides = {options, &comparing.about, allocate(count, sizeof(struct side)), count},
        .medians = allocate(count, sizeof(struct digest)),
        .repeats = allocate(count, sizeof(size_t))};
    struct error error;
    bool ready = about_init(&comparing.about) && comparing.sides.at && comparing.medians && comparing.repeats &&
                 about_name_inputs(&comparing.about, options->load.paths, options->load.path_count);
    const struct gate *gate = &comparing.study.gate;
    bool done =
        (ready || OUT_OF_MEMORY(&error)) && load_sides(&comparing.sides, &error) && judge(&comparing, &error) &&
        tell(&comparing, &error) &&
        (!*gate->obstacle.text || FAIL(&error, "--fail-above cannot be checked: %s", gate->obstacle.text));
    enum status status = session_status(&comparing.session, done, &error);
    if (status == STATUS_OK && gate->exceeded) {
        say("the last run is more than %g%% slower than the first%s", 100 * options->fail_above,
            options->kinds ? " in the chosen kinds" : "");
        status = STATUS_SLOWER;
    }
    comparison_free(&comparing.study.comparison);
    for (size_t i = 0; ready && i < count; i++) {
        side_free(&comparing.sides.at[i]);
        digest_free(&comparing.medians[i]);
    }
    free(comparing.sides.at);
    free(comparing.medians);
    free(comparing.repeats);
    about_free(&comparing.about);
    session_close(&comparing.session);
    return status;
}
