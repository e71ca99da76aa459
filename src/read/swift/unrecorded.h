/* unrecorded.h - the time of a SWIFT run that is in no dump. */
#ifndef LANEVIEW_READ_SWIFT_UNRECORDED_H
#define LANEVIEW_READ_SWIFT_UNRECORDED_H

#include "read/swift/run.h"

/* Once all files are read: marks it as unrecorded. */
void swift_mark_unrecorded(struct swift_run *run);

#endif
