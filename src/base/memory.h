/* memory.h - Linux kills a process that outgrows the machine or its control group instead of failing its
 * allocations, so a load watches its own size. */
#ifndef LANEVIEW_BASE_MEMORY_H
#define LANEVIEW_BASE_MEMORY_H

#include "base/core.h"

/* Call it once, before any thread is started. */
void memory_tune(void);
/* For a job whose memory matters more than its speed: the heap keeps small pages, of which only those that are
 * used count. */
void memory_be_frugal(void);

/* The resident size at which to stop: nine tenths of what this process can get. */
int64_t memory_limit_bytes(void);
/* Without mapped files, whose pages the system can take back. */
int64_t memory_resident_bytes(void);
/* The resident size that `ulimit` leaves room for; past that, allocations simply fail. */
int64_t memory_allowed_bytes(void);
/* What `ulimit -v` leaves for the heap and mapped files together; INT64_MAX without a limit. */
int64_t memory_free_address_bytes(void);

/* For code that fills the heap from many threads, after each allocation of less than 128 KiB. malloc writes
 * behind what it hands out while it holds its lock, so all would wait for each new page. This has the pages
 * made ahead, many at once. */
void memory_prepare_beyond(void *allocation, size_t size);

/* As realloc, for an array that may grow large while other threads allocate. */
void *memory_resize(void *allocation, size_t size, size_t new_size);

#endif
