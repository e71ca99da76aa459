/* frame.h - the title bar and the status bar, and what stands in for a chart that is not there. */
#ifndef LANEVIEW_VIEW_PANELS_FRAME_H
#define LANEVIEW_VIEW_PANELS_FRAME_H

#include "view/panels/calls.h"
#include "view/timeline/timeline.h"

/* What they show. They have no state of their own. */
struct frame {
    struct box title, toolbar, status;
    const struct calls *calls;
    const struct document *document;
    const struct timeline *timeline;
    const char *notice; /* empty if there is none */
    const char *note;   /* that is being typed; or NULL */
    bool selecting, typing, motion, help_open, pane_open;
};

void frame_draw(const struct frame *frame, const struct canvas *canvas);

#endif
