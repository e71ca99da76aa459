/* render.c - laneview render: the window's picture as a file. */
#include "cli/session.h"

static bool open_against(struct session *session, struct view *view, struct error *error) {
    struct options options;
    struct session old;
    bool opened = session_open_against(session, &old, &options, NEEDS_BARS, error);
    if (opened) {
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
    bool opened = (!session->options->against || open_against(session, &view, error)) &&
                  view_apply_change(&view, &session->options->view, error);
    if (opened) view_compose(&view, &session->list);
    const struct answer *simulation = document_answer(&view.document, TOPIC_SIMULATION);
    session->list.failed |=
        !document_answer(&view.document, TOPIC_VIEW) || (change_exists(view.document.change) && !simulation);
    if (simulation && (session->misused = simulation->forecast.lacks_cause))
        opened = FAIL(error, "--fix %zu: `laneview explain` lists fewer causes", view.document.change.cause);
    view_free(&view);
    return opened && session_end_picture(session, error);
}

enum status command_render(const struct options *options) {
    return session_run(options, NEEDS_BARS, render);
}
