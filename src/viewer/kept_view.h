/* kept_view.h - the view, pinned lanes and notes, in a text file beside the trace. docs/window.md has its
 * format. A job reads and writes it, since the disk may be slow. */
#ifndef LANEVIEW_VIEWER_KEPT_VIEW_H
#define LANEVIEW_VIEWER_KEPT_VIEW_H

#include <limits.h>

#include "view/view.h"

/* A zeroed one is idle. */
struct kept_view {
    char path[PATH_MAX]; /* empty if nothing can be kept */
    bool read_due, write_due;
    bool unreadable; /* the file is there but was not understood, so it must not be replaced */

    struct job job; /* these are the job's while it runs */
    char job_path[PATH_MAX];
    bool writing;
    char_vec text, known; /* what is to be written, and what the file last held */
    int fault;            /* an errno */
};

/* Call when a load has ended; or with NULL, when one begins. */
void kept_view_find(struct kept_view *kept, const struct document *document);
void kept_view_save(struct kept_view *kept, struct view *view);
/* Takes the job's result, and starts what is due. True if the view has changed. */
bool kept_view_poll(struct kept_view *kept, struct view *view, int wait_ms);
void kept_view_free(struct kept_view *kept);

#endif
