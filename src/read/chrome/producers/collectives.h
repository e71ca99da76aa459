/* collectives.h - finds which kernels of different ranks are one collective operation. Nothing in a trace says
 * so, the ranks' clocks may differ, and their recordings need not hold the same operations. */
#ifndef LANEVIEW_READ_CHROME_COLLECTIVES_H
#define LANEVIEW_READ_CHROME_COLLECTIVES_H

#include "read/chrome/state.h"

/* Notes a kernel or call, if it is one that cannot end before its peers have begun. */
void collectives_note(struct chrome *chrome, uint32_t lane, struct slice args, struct interval interval);

/* Once all files have been placed in time. */
void collectives_match(struct chrome *chrome);

#endif
