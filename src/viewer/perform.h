/* perform.h - the actions that reach outside the window: printing, saving, copying and loading. */
#ifndef LANEVIEW_VIEWER_PERFORM_H
#define LANEVIEW_VIEWER_PERFORM_H

#include "viewer/viewer.h"

void viewer_perform(struct viewer *viewer, enum action action);

#endif
