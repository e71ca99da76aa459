/* app.h - a viewer in a window on this machine, and the loop between them. It sleeps unless something has
 * changed. */
#ifndef LANEVIEW_APP_APP_H
#define LANEVIEW_APP_APP_H

#include "app/screen.h"
#include "viewer/viewer.h"

struct app {
    struct screen screen;
    struct viewer viewer;
    uint32_t wake_event;
    atomic_bool can_wake;
    int64_t frames;
};

bool app_open(struct app *app, const struct viewer_options *options, struct screen_options screen,
              struct error *error);
/* Handles what has happened, waiting up to wait_ms (or for ever if that is negative), and draws if need be. */
void app_step(struct app *app, int wait_ms);
void app_close(struct app *app);

#endif
