/* loading.h - the window's load: starting it, and showing what it has read. */
#ifndef LANEVIEW_APP_LOADING_H
#define LANEVIEW_APP_LOADING_H

#include "app/app.h"

/* Starts to read the inputs of the app's options. */
void app_load(struct app *app, bool keep_place);
/* Opens that path instead. */
void app_load_dropped(struct app *app, const char *path);
/* False if nothing has happened. */
bool app_poll_load(struct app *app);

#endif
