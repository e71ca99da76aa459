/* thread_event.h - one thing that happened to a thread. The preloaded library and the kernel's records both
 * give these, and a part of a recording is a file of them. So all numbers here are stored: add new ones at the
 * ends. */
#ifndef LANEVIEW_BASE_THREAD_EVENT_H
#define LANEVIEW_BASE_THREAD_EVENT_H

#include <stdbool.h>
#include <stdint.h>

/* Such a file is these 16 bytes, and then the events with their texts: the definitions first, and the rest by
 * time. */
#define EVENT_FILE_MAGIC "\x89LANEVIEW EV 1\r\n"

/* After each type stand the fields that it uses, besides the time, pid and tid. "Clock" is cpu_ns and the two
 * flags that go with it. */
enum thread_event_type {
    /* Definitions, each numbered from 0 in its order: */
    ON_HOST, /* object: the host; other_ns: what its wall clock is ahead; amount: its control group's cores, or
                0; text: a title */
    ON_FUNCTION, /* text: name, module and file, each ended by a NUL; amount: line; sort, if it is a recorded
                    call */
    ON_FRAME,    /* stack: 1 + the caller's frame, or 0; object: function; amount: line */
    ON_STACK,    /* stack: 1 + its innermost frame, or 0 */

    ON_PROCESS, /* begins or runs a new program. Clock; other_tid: its creator; text: its name, or none after a
                 * fork; amount, object: its cores' count and mask */
    ON_THREAD,  /* begins. Clock; other_tid and other_ns: its creation */
    ON_NAME,    /* of the thread; text */
    ON_END,     /* of the thread. Clock */
    ON_EXIT,    /* of the process. Clock */
    ON_SAMPLE,  /* clock; stack; amount: the time that it stands for, or 0 */
    ON_CLOCK,   /* clock; amount: a child that has ended */
    ON_SWITCH_IN,  /* amount: the core, or -1 */
    ON_SWITCH_OUT, /* EVENT_PREEMPTED unless it sleeps */
    ON_ENTER,      /* a call that may wait, at other_ns. Clock, unless that was earlier; sort; object; stack */
    ON_LEAVE,   /* clock; object; other_tid and other_ns: who ended it, if known; amount: a child that has ended
                 */
    ON_RELEASE, /* of a lock: object; other_ns: since when it was held, or 0 */
    ON_THINNED, /* amount: short waits that were not recorded; other_ns: their length */
    ON_LOST,    /* amount: events for which there was no room */

    /* MPI. The object is a communicator, and ranks count within it. */
    ON_RANK,       /* rank, in the world; amount: its size */
    ON_SEND,       /* rank, peer, tag; amount: bytes. With a request, it takes place at each ON_START */
    ON_RECEIVE,    /* rank. Without a request, it is complete: peer, tag */
    ON_COLLECTIVE, /* rank, peer: the root; tag: an enum collective_flow. Without a request, it has begun with
                      the call */
    ON_START,      /* of a persistent request */
    ON_COMPLETE,   /* of a request; peer, tag */

    ON_VARIABLE, /* text: the static variable that the object lies in. It has no time */
    ON_TAKE,     /* it asks for the next chunk of a dynamic loop */

    /* Between the library and the recorder alone: */
    ON_MAPPING,  /* text: a line of /proc/self/maps */
    ON_UNMAPPED, /* some library is gone */
};

enum call_sort {
    CALL_NONE,
    CALL_LOCK,   /* that one thread holds at a time */
    CALL_SIGNAL, /* ends when another thread says so: a condition, a semaphore, a futex, a lock for reading */
    CALL_BARRIER,
    CALL_JOIN,
    CALL_CHILD,
    CALL_SLEEP,
    CALL_OPENMP, /* a barrier of its runtime, or a wait for tasks */
    CALL_MPI,
    /* These wait only if the thread sleeps in them: */
    CALL_PIPE,
    CALL_SOCKET,
    CALL_FILE,
    CALL_POLL,
    CALL_SORTS
};

static inline bool call_may_work(unsigned sort) {
    return sort >= CALL_PIPE;
}

enum collective_flow { ALL_TO_ALL, FROM_ROOT, TO_ROOT, IN_RANK_ORDER };

enum {
    /* Since the thread's clock was last read: */
    EVENT_SLEPT = 1,
    EVENT_PREEMPTED = 2,

    EVENT_FAILED = 4,     /* the call has timed out or been interrupted */
    EVENT_PERSISTENT = 8, /* the request */
    EVENT_TRUNCATED = 16, /* the copy of the stack */
    EVENT_BY_KERNEL = 32,
    /* Of a host: what was recorded. */
    HOST_HAS_SWITCHES = 64,
    HOST_HAS_LIBRARY = 128,
    HOST_WAS_OUTLIVED = 256, /* by some of the command's processes */

    EVENT_FOR_TASK = 512, /* OpenMP's wait has only ended for a task to run */
};

enum { NO_CLOCK = -1 };

/* An object in memory is its address, with a pid above these bits unless processes share it. That of a
 * descriptor is an id, doubled, and 1 more for a wait to write. The id is a pipe's inode; a pid above 32 bits
 * of a descriptor's number; or SOCKET_ID with its own port and its peer's. */
enum { OBJECT_ADDRESS_BITS = 47 };
#define SOCKET_ID (UINT64_C(1) << 60)

static inline uint64_t object_address(uint64_t object) {
    return object & ((UINT64_C(1) << OBJECT_ADDRESS_BITS) - 1);
}

struct thread_event {
    int64_t time_ns; /* by CLOCK_MONOTONIC */
    union {
        int64_t cpu_ns; /* that the thread has had, or NO_CLOCK */
        int64_t rank;
    };
    uint64_t object;
    union {
        int64_t other_ns;
        int64_t request; /* 0 for none */
    };
    int64_t amount;
    uint32_t pid, tid;
    union {
        uint32_t other_tid;
        int32_t peer;
    };
    union {
        uint32_t stack;
        int32_t tag;
    };
    uint8_t type, sort;
    uint16_t flags;
    uint32_t size; /* of the text that follows, with its padding to a multiple of 8 */
};

#endif
