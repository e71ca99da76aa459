/* shared_events.h - the memory that the recorder shares with all recorded processes. A thread takes a free
 * chunk, and appends events to it; the recorder reads them as they come, and frees the chunk. So a process that
 * is killed loses nothing. It is a System V segment, which needs no descriptor and goes away with its last
 * user. */
#ifndef LANEVIEW_BASE_SHARED_EVENTS_H
#define LANEVIEW_BASE_SHARED_EVENTS_H

#include <stdatomic.h>

#include "base/thread_event.h"

#define LIBRARY_NAME "liblaneview-record.so"
#define SEGMENT_VARIABLE "LANEVIEW_RECORDING" /* has the segment's id */
#define SEGMENT_MAGIC UINT64_C(0x4C56524543303031)

enum {
    CHUNK_BYTES = 64 << 10,
    CHUNKS = 1 << 14,
    SYNC_OBJECTS = 1 << 12,
    MOST_STACK_BYTES = 48 << 10,
    CALL_NAME_BYTES = 40
};

/* What follows a sample or the entry of a call, before the stack itself. None of it is stored. */
struct stack_copy {
    uint64_t pc, sp, bp, bx;
    char call[CALL_NAME_BYTES];
};

struct chunk_head {
    _Alignas(64) atomic_uint state;
    atomic_uint size, pid;
};

enum { CHUNK_FREE, CHUNK_TAKEN, CHUNK_FULL };

/* A thread that may end a wait leaves its mark here, and the one that has waited copies it into its own event.
 * So waking costs no event. Objects whose hashes meet share an entry, and may lose a mark. */
struct sync_object {
    _Alignas(128) atomic_uint waiters;
    atomic_uint watched; /* how many more times a lock is timed, after somebody has waited for it */
    struct waker_mark {
        _Atomic uint64_t object;
        _Atomic int64_t time_ns;
        atomic_uint tid;
    } first, last, holder; /* since a waiter came; of all; and the taking of a lock */
};

struct shared_events {
    uint64_t magic;
    int64_t period_ns;
    bool by_kernel;          /* that takes the samples, and tells of mappings */
    bool all_arguments;      /* go into a process's name */
    atomic_bool stopped;     /* by the recorder */
    atomic_uint used_chunks; /* none past these has been taken yet */
    _Atomic int64_t lost;
    struct sync_object objects[SYNC_OBJECTS];
    struct chunk_head heads[CHUNKS];
    _Alignas(4096) char chunks[CHUNKS][CHUNK_BYTES];
};

#endif
