/* settings.h - what the command line can say of a view, for a window and a figure alike. */
#ifndef LANEVIEW_VIEW_SETTINGS_H
#define LANEVIEW_VIEW_SETTINGS_H

#include "base/pattern.h"
#include "view/view.h"

struct view_settings {
    enum colouring colouring;
    bool arrows_off, heat, path, folds_idle;
    const char *search; /* shorter than SEARCH_BYTES; or NULL */

    struct change change;         /* to simulate; its kind is the one */
    const struct pattern *faster; /* that this matches */
};

void view_apply_settings(struct view *view, const struct view_settings *settings);
/* Once the trace is loaded. False if the change cannot be simulated on it. */
bool view_apply_change(struct view *view, const struct view_settings *settings, struct error *error);

#endif
