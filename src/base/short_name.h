/* short_name.h - a name of C++, cut down to what tells it from others. */
#ifndef LANEVIEW_BASE_SHORT_NAME_H
#define LANEVIEW_BASE_SHORT_NAME_H

#include "base/core.h"

enum { SHORT_NAME_BYTES = 80 };

/* Leaves out the return type, namespaces and parameters, and of template arguments all but the first names.
 * False if the name is short already, or no such name. */
bool shorten_name(const char *name, char short_name[SHORT_NAME_BYTES]);

#endif
