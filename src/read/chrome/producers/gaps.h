/* gaps.h - stretches in which a thread records nothing, which is how PyTorch's threads wait for each other.
 */
#ifndef LANEVIEW_READ_CHROME_GAPS_H
#define LANEVIEW_READ_CHROME_GAPS_H

#include "model/trace.h"

/* The stretch around the time in which nothing begins or ends on the lane of a snapshot. Times are the
 * reader's. */
struct span gap_around(const struct trace *trace, uint32_t lane, int64_t time_ns);

#endif
