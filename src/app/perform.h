/* perform.h - the actions that reach outside the window: printing, saving, copying and loading. */
#ifndef LANEVIEW_APP_PERFORM_H
#define LANEVIEW_APP_PERFORM_H

#include "app/app.h"

void app_perform(struct app *app, enum action action);

#endif
