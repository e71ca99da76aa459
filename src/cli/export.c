/* export.c - laneview export: a timeline as Chrome trace JSON. */
#include "report/export.h"

#include "cli/session.h"

static bool warn_of_hidden_children(struct session *session, struct error *error) {
    vec_each (lane, &session->trace->lanes)
        if (lane->thinned)
            return session_warn(
                session,
                "--kinds left out intervals of nested lanes; in the export their time falls to those around them",
                error);
    return true;
}

static bool export(struct session *session, struct error *error) {
    if (!warn_of_hidden_children(session, error)) return false;
    if (!session_open_output(session, error)) return false;
    bool written = export_chrome(session->output.file, session->trace, session->range) || OUT_OF_MEMORY(error);
    return session_close_output(session, written, error);
}

enum status command_export(const struct options *options) {
    return session_run(options, NEEDS_TIMELINE, export);
}
