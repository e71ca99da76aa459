/* render.c - laneview render: the window's picture as a file. */
#include "cli/session.h"

static bool render(struct session *session, struct error *error) {
    if (!session_begin_picture(session, error)) return false;
    struct view view;
    session_view(session, &view);
    view_compose(&view, &session->list);
    session->list.failed |= !document_answer(&view.document, TOPIC_VIEW);
    view_free(&view);
    return session_end_picture(session, error);
}

enum status command_render(const struct options *options) {
    return session_run(options, NEEDS_BARS, render);
}
