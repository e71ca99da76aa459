/* browsing.h - lists folders for the choice of a file, and keeps the list of recent traces. A job does both,
 * since the disk may be slow. */
#ifndef LANEVIEW_VIEWER_BROWSING_H
#define LANEVIEW_VIEWER_BROWSING_H

#include <limits.h>

#include "view/view.h"

/* Zero it, and set `recent_path` unless no list is to be kept. */
struct browsing {
    const char *recent_path;
    char opened[PATH_MAX]; /* is to be added to the list; or empty */

    struct job job; /* these are the job's while it runs */
    char adding[PATH_MAX], folder[TEXT_BOX_BYTES], place[PATH_MAX];
    bool lists;
    char_vec entries, recent;
    int fault;
};

/* Takes the job's result, and starts what is due. True if the view has changed. */
bool browsing_poll(struct browsing *browsing, struct view *view, int wait_ms);
void browsing_free(struct browsing *browsing);

/* With the home folder for a leading ~/. */
void expand_home(char path[PATH_MAX], const char *typed);

#endif
