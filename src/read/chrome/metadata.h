/* metadata.h - events of type M: the names and order of threads, and what laneview's exports say beyond what
 * the format can. */
#ifndef LANEVIEW_READ_CHROME_METADATA_H
#define LANEVIEW_READ_CHROME_METADATA_H

#include "read/chrome/state.h"

/* Returns why the event was left out, or NULL. */
const char *chrome_metadata(struct chrome *chrome, uint32_t thread, const struct chrome_event *event);

#endif
