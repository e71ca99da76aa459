/* list.c - laneview list: the intervals, by start. */
#include "cli/session.h"
#include "report/reports.h"

static bool list(struct session *session, struct error *error) {
    if (!session_begin_report(session, "intervals", error)) return false;
    report_list(&session->report, session->trace, session->range, &session->hidden_kinds,
                &session->options->conditions, session->options->with_args);
    if (!conditions_check(&session->options->conditions, error)) {
        vec_free(&session->report.held);
        return output_close(&session->output, false, error);
    }
    return session_end_report(session, error);
}

enum status command_list(const struct options *options) {
    return session_run(options, NEEDS_TIMELINE, list);
}
