/* deferred.h - the events of a Chrome trace that mean something only together with others. */
#ifndef LANEVIEW_READ_CHROME_DEFERRED_H
#define LANEVIEW_READ_CHROME_DEFERRED_H

#include "read/chrome/state.h"

/* Makes marks, async spans and messages of them. */
void chrome_join_deferred(struct chrome *chrome);

#endif
