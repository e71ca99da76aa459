/* loading.h - the window's load: starting it, and showing what it has read. */
#ifndef LANEVIEW_VIEWER_LOADING_H
#define LANEVIEW_VIEWER_LOADING_H

#include "viewer/viewer.h"

/* Starts to read the inputs of the viewer's options. */
void viewer_load(struct viewer *viewer, bool keep_place);
/* Sets the first view, as the options ask. */
void viewer_go_home(struct viewer *viewer);
/* Opens that path instead. */
void viewer_load_other(struct viewer *viewer, const char *path);
/* Does not wait for them. */
void viewer_cancel_loads(struct viewer *viewer);
/* A packed file has proved damaged, or has been written to: shows that in its place, and offers to load it
 * again. */
void viewer_drop_changed_file(struct viewer *viewer);
/* False if nothing has happened. */
bool viewer_poll_load(struct viewer *viewer);

#endif
