/* brief.h - a name of C++, cut down to what tells it from others. */
#ifndef LANEVIEW_BASE_BRIEF_H
#define LANEVIEW_BASE_BRIEF_H

#include "base/core.h"

enum { BRIEF_BYTES = 80 };

/* Leaves out the return type, namespaces and parameters, and of template arguments all but the first names.
 * False if the name is short already, or no such name. */
bool brief_name(const char *name, char brief[BRIEF_BYTES]);

#endif
