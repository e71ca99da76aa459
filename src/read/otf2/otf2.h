/* otf2.h - OTF2 archives. Only builds with libotf2 have this folder's sources. */
#ifndef LANEVIEW_READ_OTF2_OTF2_H
#define LANEVIEW_READ_OTF2_OTF2_H

#include "read/reader.h"

bool otf2_read(struct load *load);

#endif
