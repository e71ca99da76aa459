/* collector.h - takes the events of the library and of the kernel as they come, in order of time. It unwinds
 * their stacks at once, so no copy of a stack reaches a file, and its memory follows the distinct stacks and
 * not the length of the run. */
#ifndef LANEVIEW_RECORD_COLLECTOR_H
#define LANEVIEW_RECORD_COLLECTOR_H

#include "base/shared_events.h"
#include "base/sort.h"
#include "record/kernel.h"

struct pending_record {
    const struct thread_event *event; /* of the library; or NULL, and then: */
    const struct kernel_buffer *buffer;
    uint64_t position;
};

/* Zero it, and set the first three. */
struct collector {
    struct shared_events *shared;
    struct kernel_source *kernel;
    struct event_sink sink;

    struct stack_table stacks;
    struct dict named_objects;
    bool heard_library;
    VEC(uint32_t) taken_bytes; /* of each chunk */
    VEC(struct pending_record) records;
    timed_index_vec order;
    size_t next;        /* in that order */
    uint32_t looked_up; /* the last process whose mappings were looked for in this round */
    unsigned rounds;
    _Alignas(8) char room[1 << 16];
};

/* Takes all events up to now. False when out of memory. */
bool collector_take(struct collector *collector);
void collector_free(struct collector *collector);

#endif
