/* outliers.h - tells a stamp that is far from the rest because the program took that long from one that is
 * wrong.
 */
#ifndef LANEVIEW_READ_CHROME_OUTLIERS_H
#define LANEVIEW_READ_CHROME_OUTLIERS_H

#include "read/chrome/state.h"

/* At the end of a file, whose threads are those from `first_thread` on: its good stamps, as one epoch.
 * `outliers` becomes the count of the others. */
struct epoch outliers_set_apart(struct chrome *chrome, size_t first_thread, int64_t *outliers);

#endif
