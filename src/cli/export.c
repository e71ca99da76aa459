/* export.c - laneview export: a timeline as Chrome trace JSON, or the tables of `query` as a database. */
#include <strings.h>

#include "report/export.h"

#include "base/text.h"
#include "cli/session.h"
#include "query/store.h"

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

static bool store(struct session *session, struct error *error) {
    const char *path = session->options->output,
               *temporary = output_open_for_several(&session->output, path, error);
    if (!temporary) return false;
    struct query_input input = {session->trace, session->profile, session->range};
    bool stored = (*temporary || FAIL(error, "a database must be a plain file")) &&
                  tables_store(&input, temporary, error);
    if (!stored) error_set(error, "cannot write %s: %s", path, error->text);
    query_input_free(&input);
    return session_close_output(session, stored, error);
}

enum status command_export(const struct options *options) {
    bool as_json = !strcmp(options->output, "-") || !strcasecmp(path_extension(options->output), "json");
    return as_json ? session_run(options, NEEDS_TIMELINE, export) : session_run(options, NEEDS_BARS, store);
}
