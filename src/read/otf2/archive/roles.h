/* roles.h - what a region means, by the role and paradigm that the recorder gave it. */
#ifndef LANEVIEW_READ_OTF2_ARCHIVE_ROLES_H
#define LANEVIEW_READ_OTF2_ARCHIVE_ROLES_H

#include <otf2/otf2.h>

#include "model/meaning.h"

/* The name decides what these leave open. */
struct meaning otf2_meaning(const char *name, OTF2_RegionRole role, OTF2_Paradigm paradigm);

#endif
