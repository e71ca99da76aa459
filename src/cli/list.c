/* list.c - laneview list: the intervals, by start. */
#include "cli/session.h"
#include "report/reports.h"

static bool list(struct session *session, struct error *error) {
    if (!session_begin_report(session, "intervals", error)) return false;
    report_list(&session->report, session->trace, session->range);
    return session_end_report(session, error);
}

enum status command_list(const struct options *options) {
    return session_run(options, NEEDS_TIMELINE, list);
}
