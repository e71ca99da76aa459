/* compare.c - laneview compare: what changed between runs, and a status for CI. */
#include <math.h>

#include "base/text.h"
#include "cli/session.h"
#include "cli/sides.h"
#include "report/page.h"
#include "view/figures/differences.h"

struct comparing {
    struct session session; /* for the result alone */
    struct about about;
    size_t count;
    struct side *sides;
    struct digest *digests; /* those of the sides, side by side */
    size_t *repeats;
    struct study study;
};

static bool load_sides(struct comparing *comparing, struct error *error) {
    const struct options *options = comparing->session.options;
    for (size_t i = 0; i < comparing->count; i++) {
        struct side *side = &comparing->sides[i];
        bool drawn = options->form == FORM_HTML && (!i || i + 1 == comparing->count);
        if (!side_load(side, options, i, drawn, &comparing->about, error))
            return FAIL(error, "%s: %s",
                        !i                      ? "OLD"
                        : comparing->count == 2 ? "NEW"
                                                : label_printf("run %zu", i + 1).text,
                        error->text);
        if (side->digest.of_profile != comparing->sides->digest.of_profile)
            return FAIL(error, "%s is a profile, and cannot be compared with a timeline",
                        (side->digest.of_profile ? side : comparing->sides)->digest.name);
        comparing->digests[i] = side->digest;
        comparing->repeats[i] = side->elapsed_ns.count;
    }
    return true;
}

/* Among repeats, the gate closes only on a slowdown that is not noise. */
static bool judge(struct comparing *comparing, struct error *error) {
    const struct options *options = comparing->session.options;
    struct side *old = comparing->sides, *new = old + comparing->count - 1;
    struct study *study = &comparing->study;
    struct gate *gate = &study->gate;
    struct shift shift;
    if (options->kinds && !old->any_chosen && !new->any_chosen)
        return FAIL(error, "no kind of either run matches --kinds %s", pattern_text(options->kinds));
    study->scaling = (struct scaling){comparing->digests, comparing->count, options->weak};
    study->repeats = comparing->repeats;
    *gate = (struct gate){.limit = options->fail_above,
                          .kinds = options->kinds ? pattern_text(options->kinds) : NULL};
    if (!shift_estimate(&shift, &old->elapsed_ns, &new->elapsed_ns) ||
        (gate->kinds && !shift_estimate(&gate->shift, &old->chosen_ns, &new->chosen_ns)) ||
        !comparison_compute(&study->comparison, comparing->digests, &comparing->digests[comparing->count - 1],
                            &shift,
                            gate->limit < 0 || gate->kinds ? LEAST_CHANGE : fmin(LEAST_CHANGE, gate->limit)))
        return OUT_OF_MEMORY(error);
    if (!gate->kinds) gate->shift = shift;
    gate->exceeded = gate->limit >= 0 && gate->shift.low_ns > 0 &&
                     (double)shift_change_ns(&gate->shift) > gate->limit * (double)gate->shift.old_ns;
    return !options->repeats || shift.bounded ||
           session_warn(&comparing->session, "each side has one run, so the noise is not known", error);
}

static bool tell(struct comparing *comparing, struct error *error) {
    struct session *session = &comparing->session;
    const struct options *options = session->options;
    const struct study *study = &comparing->study;
    if (options->picture) {
        if (!session_begin_picture(session, error)) return false;
        if (comparing->count > 2)
            chart_scaling(&session->list, session_theme(session), study->scaling);
        else
            chart_changes(&session->list, session_theme(session), &study->comparison);
        return session_end_picture(session, error);
    }
    if (options->form == FORM_HTML) {
        if (!output_open(&session->output, options->output, error)) return false;
        bool written = page_write_comparison(session->output.file, study, comparing->sides->recording,
                                             comparing->sides[comparing->count - 1].recording,
                                             &comparing->about, options_home(options)) ||
                       OUT_OF_MEMORY(error);
        return output_close(&session->output, written, error);
    }
    if (!session_begin_report(session, comparing->count > 2 ? "runs" : "kinds", error)) return false;
    report_verdict(&session->report, study);
    report_differences(&session->report, study);
    return session_end_report(session, error);
}

enum status command_compare(const struct options *options) {
    size_t count = options->steps.count > 1 ? options->steps.count : options->load.path_count;
    struct comparing comparing = {.session = {.options = options, .report_about = &comparing.about},
                                  .count = count,
                                  .sides = allocate(count, sizeof(struct side)),
                                  .digests = allocate(count, sizeof(struct digest)),
                                  .repeats = allocate(count, sizeof(size_t))};
    struct error error;
    bool done = ((about_init(&comparing.about) && comparing.sides && comparing.digests && comparing.repeats) ||
                 OUT_OF_MEMORY(&error)) &&
                load_sides(&comparing, &error) && judge(&comparing, &error) && tell(&comparing, &error);
    enum status status = session_status(&comparing.session, done, &error);
    if (status == STATUS_OK && comparing.study.gate.exceeded) {
        say("the last run is more than %g%% slower than the first%s", 100 * options->fail_above,
            options->kinds ? " in the chosen kinds" : "");
        status = STATUS_SLOWER;
    }
    comparison_free(&comparing.study.comparison);
    for (size_t i = 0; comparing.sides && i < count; i++)
        side_free(&comparing.sides[i]);
    free(comparing.sides);
    free(comparing.digests);
    free(comparing.repeats);
    about_free(&comparing.about);
    session_close(&comparing.session);
    return status;
}
