/* memory.h - Linux kills a process that outgrows the machine or its control group instead of failing its
 * allocations, so a load watches its own size. */
#ifndef LANEVIEW_BASE_MEMORY_H
#define LANEVIEW_BASE_MEMORY_H

#include "base/core.h"

/* Call it once, before any thread is started. */
void memory_tune(void);
/* For a job whose memory matters more than its speed: the heap keeps small pages, of which only those that are
 * used count. */
void memory_keep_small_pages(void);

/* The resident size at which to stop: nine tenths of what this process can get. */
int64_t memory_limit_bytes(void);
/* Without mapped files, whose pages the system can take back. */
int64_t memory_resident_bytes(void);
/* The resident size that `ulimit` leaves room for; past that, allocations simply fail. */
int64_t memory_allowed_bytes(void);
/* What `ulimit -v` leaves for the heap and mapped files together; INT64_MAX without a limit. */
int64_t memory_free_address_bytes(void);

/* For code that may fill much memory, after it has allocated some: has that made of huge pages. */
void memory_note_allocation(void *allocation, size_t size);

/* Has the kernel supply the heap's next huge page, if that is due. That can take milliseconds, so call it while
 * no other thread waits for this one: otherwise all stop at the first byte that is written there. */
void memory_fault_ahead(void);

#endif
