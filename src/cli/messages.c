/* messages.c - laneview messages: matching, delays, and the matrix of who talks to whom. */
#include "cli/session.h"
#include "report/reports.h"
#include "view/figures/matrix.h"

static bool tell(struct session *session, const struct messages *messages, struct error *error) {
    if (session->options->picture) {
        if (!session_begin_picture(session, error)) return false;
        chart_matrix(&session->list, session_theme(session), session->trace, messages);
        return session_end_picture(session, error);
    }
    if (!session_begin_report(session, "pairs", error)) return false;
    report_messages(&session->report, session->trace, messages);
    return session_end_report(session, error);
}

static bool analyse(struct session *session, struct error *error) {
    const struct pattern *subtypes = session->options->subtypes;
    struct messages messages;
    bool done =
        (messages_compute(&messages, session->trace, session->range, subtypes, NULL) || OUT_OF_MEMORY(error)) &&
        pattern_check(subtypes, error) &&
        (!subtypes || messages.all.count || session_warn(session, "no message matches --subtype", error)) &&
        tell(session, &messages, error);
    messages_free(&messages);
    return done;
}

enum status command_messages(const struct options *options) {
    return session_run(options, NEEDS_TIMELINE, analyse);
}
