/* guest.h - the end of a window over ssh that has the screen. It knows no trace: it passes input up, and takes
 * draw lists. It saves and copies only what the user has just asked for. It does no input or output of letters
 * itself. */
#ifndef LANEVIEW_REMOTE_GUEST_H
#define LANEVIEW_REMOTE_GUEST_H

#include "remote/frames.h"
#include "viewer/viewer.h"

/* Zero it, and set `desktop` (its `copy`, `save` and `context`) and `measurer`. */
struct guest {
    struct desktop desktop;
    struct measurer measurer;
    struct writer outbox; /* for its owner to send, and empty */
    struct inbox printed; /* and to print */
    struct frames frames;
    struct draw_list list; /* the latest frame; its width is 0 before the first */
    char title[TITLE_BYTES];
    int unshown; /* frames since guest_shown */
    int wanted_pictures, wanted_copies;
    int width, height;
    float scale; /* as the host knows them */
    bool ended;
    int status;
};

void guest_free(struct guest *guest);

/* The words are the command line, without the program's name. */
void guest_open(struct guest *guest, struct slice host, const char *const *words, size_t count);
void guest_resize(struct guest *guest, int width, int height, float scale);
void guest_send_event(struct guest *guest, struct event event);
/* For the status bar. */
void guest_notify(struct guest *guest, const char *notice);
/* Call after drawing its list. */
void guest_shown(struct guest *guest);

/* Takes all whole letters. False if one makes no sense. */
bool guest_take(struct guest *guest, struct inbox *inbox);

#endif
