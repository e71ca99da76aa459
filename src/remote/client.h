/* client.h - the end of a window over ssh that has the screen. It knows no trace: it passes input up, and takes
 * draw lists. It saves and copies only what the user has just asked for. It does no input or output of packets
 * itself. */
#ifndef LANEVIEW_REMOTE_CLIENT_H
#define LANEVIEW_REMOTE_CLIENT_H

#include "remote/frames.h"
#include "viewer/viewer.h"

/* Zero it, and set `desktop` (its `copy`, `save` and `context`) and `measurer`. */
struct client {
    struct desktop desktop;
    struct measurer measurer;
    struct writer outbox; /* for its owner to send, and empty */
    struct inbox printed; /* and to print */
    struct frames frames;
    struct draw_list list; /* the latest frame; its width is 0 before the first */
    char title[TITLE_BYTES];
    int unshown; /* frames since client_shown */
    struct consent {
        enum action action;
        bool by_key; /* a click's meaning is known only from what the host has drawn */
        int64_t until_ns;
    } consents[8]; /* to save or to copy, the latest last */
    int width, height;
    float scale; /* as the host knows them */
    bool ended;
    int status;
};

void client_free(struct client *client);

/* The words are the command line, without the program's name. */
void client_open(struct client *client, struct slice host, const char *const *words, size_t count);
void client_resize(struct client *client, int width, int height, float scale);
void client_send_event(struct client *client, struct event event);
/* For the status bar. */
void client_notify(struct client *client, const char *notice);
/* Call after drawing its list. */
void client_shown(struct client *client);

/* Takes all whole packets. False if one makes no sense. */
bool client_take(struct client *client, struct inbox *inbox);

#endif
