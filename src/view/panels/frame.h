/* frame.h - the title bar, and what stands in for a chart that is not there. */
#ifndef LANEVIEW_VIEW_PANELS_FRAME_H
#define LANEVIEW_VIEW_PANELS_FRAME_H

#include "view/common/text_box.h"
#include "view/panels/calls.h"
#include "view/timeline/timeline.h"

/* What they show. They have no state of their own. */
struct frame {
    struct box title, toolbar, status;
    const struct calls *calls;
    const struct document *document;
    const struct timeline *timeline;
    const char *notice;                   /* empty if there is none */
    const struct text_box *note, *search; /* that is being typed; or NULL */
    bool selecting, motion, pane_open;
};

static inline bool frame_has_error(const struct frame *frame) {
    return *frame->document->failure.text && !frame->document->waiting;
}

/* Takes its room from that end of the bar. It is left out if there is none. */
void button_draw(const struct canvas *canvas, struct box *bar, enum align end, const char *label,
                 enum action action, bool lit);

void frame_draw(const struct frame *frame, const struct canvas *canvas);

#endif
