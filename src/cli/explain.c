/* explain.c - laneview explain: ranked findings, as a table or a page. */
#include "cli/session.h"
#include "report/page.h"

static bool tell(struct session *session, const struct findings *findings, struct error *error) {
    if (session->options->form == FORM_HTML) {
        if (!output_open(&session->output, session->options->output, error)) return false;
        bool written = page_write(session->output.file, session->trace, &session->totals, findings) ||
                       OUT_OF_MEMORY(error);
        return output_close(&session->output, written, error);
    }
    if (!session_begin_report(session, "findings", error)) return false;
    report_findings(&session->report, session->trace, findings);
    return session_end_report(session, error);
}

static bool explain(struct session *session, struct error *error) {
    struct findings findings;
    if (!session_take_all(session, error) || !session_count(session, error)) return false;
    bool done = findings_compute(&findings, session->trace, &session->totals, NULL)
                    ? tell(session, &findings, error)
                    : OUT_OF_MEMORY(error);
    findings_free(&findings);
    return done;
}

enum status command_explain(const struct options *options) {
    return session_run(options, NEEDS_TIMELINE, explain);
}
