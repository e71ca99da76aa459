/* balance.c - laneview balance: load balance and efficiency, of the whole run and of each iteration. */
#include "analysis/balance/network.h"
#include "cli/session.h"
#include "model/facts/edges.h"
#include "report/reports.h"
#include "view/figures/efficiency.h"

static bool tell(struct session *session, const struct balance *balance, struct error *error) {
    const struct about *about = session_about(session);
    if (session->options->picture) {
        char title[512];
        snprintf(title, sizeof title, "%s%s", about->incomplete ? "INCOMPLETE: " : "", about->title);
        if (!session_begin_picture(session, error)) return false;
        chart_balance(&session->list, session_theme(session), title, balance);
        return session_end_picture(session, error);
    }
    if (!session_begin_report(session, "iterations", error)) return false;
    report_balance(&session->report, about, balance);
    return session_end_report(session, error);
}

/* A part of the lanes or kinds cannot be simulated. */
static bool simulate_transfer(const struct session *session, struct balance *balance) {
    const struct trace *trace = session->trace;
    int64_t gain_ns;
    if (trace_unfiltered(trace) != trace ||
        !(message_count(trace) || totals_class_ns(&session->totals, trace, CLASS_COMMUNICATION)))
        return true;
    if (!predict_ideal_network(trace, &session->totals, &gain_ns)) return false;
    balance->whole.transfer = (double)gain_ns;
    return true;
}

static bool analyse(struct session *session, struct error *error) {
    const struct options *options = session->options;
    const struct profile *profile = session->profile;
    if ((session->misused = profile && (options->lanes || options->kinds)))
        return FAIL(error, "--lanes and --kinds do not go with the balance of a profile");
    struct balance balance = {.unit = NULL};
    bool done = profile
                    ? balance_of_profile(&balance, profile, options->iteration)
                    : session_count(session, error) &&
                          balance_of_trace(&balance, session->trace, &session->totals, options->iteration) &&
                          simulate_transfer(session, &balance);
    done = done ? pattern_check(options->iteration, error) && tell(session, &balance, error)
                : OUT_OF_MEMORY(error);
    balance_free(&balance);
    return done;
}

enum status command_balance(const struct options *options) {
    return session_run(options, NEEDS_TIMES, analyse);
}
