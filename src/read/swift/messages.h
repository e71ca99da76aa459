/* messages.h - pairs the rows of the MPI-use reports into messages, and ties their ends to tasks. */
#ifndef LANEVIEW_READ_SWIFT_MESSAGES_H
#define LANEVIEW_READ_SWIFT_MESSAGES_H

#include "read/swift/run.h"

void swift_match(struct swift_run *run);

#endif
