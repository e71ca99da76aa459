/* meanings.h - what well-known functions mean, whichever recorder saw them. */
#ifndef LANEVIEW_READ_MEANINGS_H
#define LANEVIEW_READ_MEANINGS_H

#include "base/slice.h"
#include "model/trace.h"

struct meaning meaning_of_name(struct slice name);

#endif
