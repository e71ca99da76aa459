/* render.c - laneview render: the window's picture as a file. */
#include "cli/session.h"

/* Its warnings count as the session's own. */
static bool open_against(struct session *session, struct view *view, struct error *error) {
    struct options options = *session->options;
    options.load = options_side(session->options, &session->options->against, 0);
    struct session old = {.options = &options};
    bool opened = session_open(&old, NEEDS_BARS, error) || FAIL(error, "--against: %s", error->text);
    if (opened && !old.profile != !session->profile)
        opened = FAIL(error, "a profile cannot be compared with a timeline");
    if (opened) {
        vec_each (warning, &old.trace->about.warnings)
            opened = opened && (about_warn(session_about(session), *warning) || OUT_OF_MEMORY(error));
        view_compare(view);
        view_open_against(view, (struct recording){trace_retain(old.trace), profile_retain(old.profile)});
    }
    session_close(&old);
    return opened;
}

static bool render(struct session *session, struct error *error) {
    if (!session_begin_picture(session, error)) return false;
    struct view view;
    session_view(session, &view);
    bool opened = !session->options->against || open_against(session, &view, error);
    if (opened) view_compose(&view, &session->list);
    session->list.failed |= !document_answer(&view.document, TOPIC_VIEW);
    view_free(&view);
    return opened && session_end_picture(session, error);
}

enum status command_render(const struct options *options) {
    return session_run(options, NEEDS_BARS, render);
}
