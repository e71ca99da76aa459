/* kernel.h - the kernel's own samples and records of a process and all that it starts, through perf_event_open.
 */
#ifndef LANEVIEW_RECORD_KERNEL_H
#define LANEVIEW_RECORD_KERNEL_H

#include <poll.h>

#include "stacks/perf_records.h"

struct kernel_buffer {
    struct perf_event_mmap_page *page;
    size_t size;   /* of the ring that follows it */
    uint64_t next; /* the position of the first record that has not been listed */
};

struct kernel_source {
    struct perf_event_attr attributes;
    VEC(struct kernel_buffer) buffers; /* one for each core; none if the kernel refuses */
    VEC(struct pollfd) descriptors;
    int64_t ahead_ns; /* how far the program's monotonic clock is ahead of the records' times */
    int refusal;      /* an errno */
};

/* Recording begins when the process next runs a program. False if the kernel refuses. */
bool kernel_open(struct kernel_source *kernel, int pid, int64_t period_ns);
void kernel_close(struct kernel_source *kernel);

/* The record at that position, which is copied to `room` if it goes round the ring's end. That holds 64 KiB. */
struct slice kernel_record(const struct kernel_buffer *buffer, uint64_t position, char *room);
/* The position after the last record that has been written. */
uint64_t kernel_end(const struct kernel_buffer *buffer);
/* Gives the room of all records before `next` back. */
void kernel_release(struct kernel_source *kernel);

#endif
