/* memory.h - Linux kills a process that outgrows the machine or its control group instead of failing its
 * allocations, so a load watches its own size. */
#ifndef LANEVIEW_BASE_MEMORY_H
#define LANEVIEW_BASE_MEMORY_H

#include "base/core.h"

/* The resident size at which to stop: nine tenths of what this process can get. */
int64_t memory_limit_bytes(void);
/* Without mapped files, whose pages the system can take back. */
int64_t memory_resident_bytes(void);
/* The resident size that `ulimit` leaves room for; past that, allocations simply fail. */
int64_t memory_allowed_bytes(void);

/* For code that fills the heap from many threads, after each small allocation. malloc writes behind what it
 * hands out while it holds its lock, so all would wait for each new page. This has the pages made ahead, many
 * at once. */
void memory_prepare_beyond(void *allocation, size_t size);

#endif
