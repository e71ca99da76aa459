/* timeline.h - the way into the GHC reader for those who want the log's keys. */
#ifndef LANEVIEW_READ_GHC_TIMELINE_H
#define LANEVIEW_READ_GHC_TIMELINE_H

#include "read/ghc/keys.h"

/* A `read` for load_options, whose context is a ghc_log that receives the keys. Free that afterwards. */
bool ghc_read_into(struct load *load, void *log);

#endif
