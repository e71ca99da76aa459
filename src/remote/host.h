/* host.h - the end of a window over ssh that has the trace. It runs a viewer, and sends its draw lists. */
#ifndef LANEVIEW_REMOTE_HOST_H
#define LANEVIEW_REMOTE_HOST_H

#include "base/dict.h"
#include "remote/frames.h"
#include "viewer/viewer.h"
#include <pthread.h>
#include <stdio.h>

struct host {
    int in, out, wake;
    pthread_mutex_t sending;
    atomic_bool cut_off;
    struct inbox inbox;
    char_vec opening;  /* the text of `words` */
    VEC(char *) words; /* the name that the user calls this host by, and then the user's command line */

    struct viewer viewer;
    struct frames frames;
    int unshown; /* frames that are on their way */
    char title[TITLE_BYTES];
    /* The widths of characters in the user's fonts. One that is not known yet is guessed, and asked for. */
    struct dict glyphs;
    VEC(float) advances;
    size_t asked;
};

/* Greets the other end through those descriptors, and waits for its command line. Close the host either way. */
bool host_open(struct host *host, int in, int out);
/* A stream whose text is printed at the other end; NULL when out of memory. Close it before the host. */
FILE *host_printer(struct host *host);
/* Until the user quits or the connection ends. True unless the viewer has failed. */
bool host_serve(struct host *host, const struct viewer_options *options, bool strict);
void host_close(struct host *host, int status);

#endif
