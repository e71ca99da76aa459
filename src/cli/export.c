/* export.c - laneview export: a timeline as Chrome trace JSON. */
#include "report/export.h"

#include "base/text.h"
#include "cli/session.h"

static bool warn_of_hidden_children(struct trace *trace) {
    static const char WARNING[] =
        "--kinds left out intervals of nested lanes; in the export their time falls to those around them";
    vec_each (lane, &trace->lanes) {
        if (!lane->unfiltered || lane->unfiltered->count == lane->count) continue;
        say("warning: %s", WARNING);
        return vec_push(&trace->warnings, WARNING);
    }
    return true;
}

static bool export(struct session *session, struct error *error) {
    if (!warn_of_hidden_children(session->trace)) return OUT_OF_MEMORY(error);
    if (!output_open(&session->output, session->options->output, error)) return false;
    bool written = export_chrome(session->output.file, session->trace, session->range) || OUT_OF_MEMORY(error);
    return output_close(&session->output, written, error);
}

enum status command_export(const struct options *options) {
    return session_run(options, NEEDS_TIMELINE, export);
}
