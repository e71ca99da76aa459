/* links.h - who let whom go on. A range of a trace is cut into waits and the work between them, and a link
 * leads from a moment on one lane to the end of a wait that it allowed. docs/causes.md has the rules.
 *
 * Links never lead back in time and form no circle. Making them is linear in the range's intervals and
 * messages. */
#ifndef LANEVIEW_MODEL_LINKS_LINKS_H
#define LANEVIEW_MODEL_LINKS_LINKS_H

#include "base/sort.h"
#include "base/threads.h"
#include "model/trace.h"

/* The pair that links and causes are sorted as. */
struct keyed {
    int64_t key;
    uint64_t value;
};

typedef VEC(struct keyed) keyed_vec;

/* In sorted items, the index of the first whose key is at least `key`; count if there is none. */
static inline size_t search_keyed(const struct keyed *items, size_t count, int64_t key) {
    return FIRST_WHERE(i, 0, count, items[i].key >= key);
}

enum link_type {
    LINK_MESSAGE,
    LINK_RECEIVER, /* a send that waits for its receive */
    LINK_COLLECTIVE,
    LINK_BARRIER,
    LINK_FORK,
    LINK_JOIN,
    LINK_LOCK,
    LINK_SIGNAL,
    LINK_LAUNCH,
    LINK_DEVICE,   /* from the end of its work to a host that waits for that */
    LINK_EVENT,    /* from one stream's work to another's */
    LINK_HANDOVER, /* to a thread that works for another, or back */
    LINK_SEQUENCE, /* nothing says more than that this came just before */
    LINK_TYPES,
};

struct link {
    int64_t time_ns;
    int64_t ready_ns; /* when it took effect: later than time_ns for a message that was in flight */
    int64_t held_ns;  /* of a lock: since when the lane had held it */
    uint32_t after;   /* the last wait before it on its lane; or the gate that it leads from */
    uint32_t to;      /* a wait */
    uint32_t lane;    /* NO_ID if it leads from a gate */
    uint32_t name;    /* a message's, as one of the trace's names; or a lock's number */
    enum link_type type;
    bool inferred;
};

/* A stretch in which a lane may have needed another: a call that waits or communicates, or a gap. Without a
 * lane it is a gate, a moment at which all that lead to it have happened, as when the last one enters a
 * barrier. */
struct wait {
    struct span span;
    int64_t release_ns; /* when its last link took effect; its start if all had by then */
    uint32_t lane;
    uint32_t kind; /* NO_ID for a gap */
    uint32_t first_link, link_count;
    uint32_t binding; /* the link that released it; NO_ID if it did not have to wait for any */
    bool keeps_tail;  /* what follows the release would take as long without the wait */
};

/* A call that a pool of threads shares, chunk by chunk. The lane of such calls stands for the pool. */
struct pool_call {
    struct span span, busy; /* the latter from its first chunk's start to its last one's end */
    uint32_t kind;
    uint32_t threads;      /* that took a chunk */
    uint32_t last_lane;    /* to finish; NO_ID if none began */
    int64_t last_start_ns; /* of that lane's first chunk */
    int64_t chunks, work_ns;
    int64_t engaged_ns; /* from each thread's first chunk to the end of its last, summed */
};

struct linked_lane {
    uint32_t first_wait,
        wait_count; /* none if it takes no part, or is a pool's thread; else the first begins the range */
    uint32_t first_source, source_count; /* its part of by_source */
    uint32_t pool;                       /* the lane of its calls, if it is a pool's thread; else NO_ID */
    VEC(struct pool_call) calls;
    id_vec threads;     /* of a pool */
    keyed_vec launches; /* the moments at which it is recorded to pass work on, or to take it over */
    int64_t last_ns;    /* the end of the last thing that it got done; INT64_MIN if there is none */
};

struct links {
    const struct trace *trace;
    struct span range;
    VEC(struct linked_lane) lanes;
    VEC(struct wait) waits; /* by lane and time; then the gates */
    VEC(struct link) list;  /* by the wait that they lead to */
    id_vec by_source;       /* those that lead from lanes, by lane and time */
    id_vec order;           /* all waits, each after those that it depends on */
    bool_vec helpers;       /* for each kind: a leaf that several functions call, whose time is theirs */
    int64_t least_gap_ns;   /* shorter gaps are the cost of changing intervals, and no waits */
    int64_t last_ns;        /* the latest of the lanes' */
    bool has_devices;
    int64_t start_up_ns;         /* until then, processes were still finding each other */
    int64_t backwards, circular; /* recorded links that had to be left out */
};

/* Of a trace without a filter. False when out of memory or cancelled; free them either way. */
bool links_compute(struct links *links, const struct trace *trace, struct span range,
                   const atomic_bool *cancel);
void links_free(struct links *links);

/* The lane's last wait that holds the time, its ends included; or NO_ID. */
uint32_t links_wait_at(const struct links *links, uint32_t id, int64_t time_ns);
/* The link from a lane that ended the wait, found through any gates; NULL if it waited for none. */
const struct link *links_releaser(const struct links *links, uint32_t wait);
/* The same for the last of the lane's waits that is over by the time and had to wait. Linear in those that it
 * passes. */
const struct link *links_releaser_before(const struct links *links, uint32_t id, int64_t time_ns);
/* From the lane's last launch by that time to its next; endless where there is none. */
struct span links_between_launches(const struct links *links, uint32_t id, int64_t time_ns);
/* Whether the lane is then launching one thing after another, so that its time is the cost of that. */
bool links_dispatches(const struct links *links, uint32_t id, int64_t time_ns);
/* The pool's first call that ends after the time, as an index. */
size_t links_call_after(const struct linked_lane *pool, int64_t time_ns);

#endif
