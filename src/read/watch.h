/* watch.h - tells whether an input has changed. It asks the files themselves, since a cluster's file system
 * sends no word of what another host writes. */
#ifndef LANEVIEW_READ_WATCH_H
#define LANEVIEW_READ_WATCH_H

#include "base/core.h"

/* It differs once a file, or one in a folder, has grown, come, gone or been replaced. */
uint64_t watch_signature(const char *const *paths, size_t count);

/* False if one of them is a pipe, which cannot be read again. */
bool watch_is_possible(const char *const *paths, size_t count);

#endif
