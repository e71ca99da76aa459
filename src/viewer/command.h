/* command.h - the command line that gives a window's view again. */
#ifndef LANEVIEW_VIEWER_COMMAND_H
#define LANEVIEW_VIEWER_COMMAND_H

#include "viewer/viewer.h"

enum { COMMAND_BYTES = 16384 };

/* One that opens a window, or that renders a figure. The remark names what it leaves out; or, if this is false,
 * says why there is none. */
bool viewer_write_command(const struct viewer *viewer, bool renders, char command[COMMAND_BYTES],
                          struct error *remark);

#endif
