/* edges.h - all that a recorder has logged of how lanes depend on each other. An edge has a type, two ends and
 * an object. A trace has these once its load has ended. */
#ifndef LANEVIEW_MODEL_FACTS_EDGES_H
#define LANEVIEW_MODEL_FACTS_EDGES_H

#include "model/trace.h"

/* Files hold these by number, so a new one goes at the end. */
enum edge_type {
    EDGE_MESSAGE,    /* from the posting of a send to the completion of its receive */
    EDGE_UNANSWERED, /* a send whose receive was not logged; both ends are the send */
    EDGE_COLLECTIVE, /* one process's part in an operation, from entering or posting it to its completion */

    /* What a thread did to a lock, a team, a thread or a task. Both ends are that moment, and the object ties
     * such edges together. But a creation, a wait for an end or a waking may itself lead from the thread that
     * acts to the one that goes on. From a thread to itself, a waking says that its wait has ended by itself.
     */
    EDGE_OBJECT, /* the call that begins here is on this lock, condition or barrier */
    EDGE_ACQUIRE,
    EDGE_RELEASE,
    EDGE_FORK, /* of a team, by its first thread */
    EDGE_JOIN,
    EDGE_TEAM_BEGIN, /* on each of the team's threads */
    EDGE_TEAM_END,
    EDGE_CREATE, /* of a thread or a task */
    EDGE_BEGIN,  /* of what was created */
    EDGE_END,
    EDGE_WAITED, /* for such an end */
    EDGE_WAKE,   /* of a task that was blocked, which begins again */

    /* Work that one lane sets going on another, and waits for. */
    EDGE_LAUNCH,   /* from the start of a host's call to the start of its work on a stream */
    EDGE_EVENT,    /* from the end of a stream's work to the start of another's that waited for it */
    EDGE_SYNC,     /* from a stream's work to a moment in the host's call that waited for it */
    EDGE_BACKWARD, /* from the start of an operator to the start of one that works out its gradient */
    EDGE_HANDOVER, /* from a thread to one that works for it meanwhile, */
    EDGE_RETURN,   /* and back */

    EDGE_TAKE, /* a thread asks for the next item of work that its team shares; it is one of THREAD_EDGES */

    EDGE_LOST, /* in a damaged block; all else of it is 0 */
};

/* The table is partitioned by these, so that a million messages do not slow a search for a lock. Edges are
 * numbered within their partition: those of work by the lane and time that they lead to, the others as they
 * were recorded. */
enum edge_partition {
    MESSAGE_EDGES,
    UNANSWERED_EDGES,
    COLLECTIVE_EDGES,
    THREAD_EDGES,
    WORK_EDGES,
    EDGE_PARTITIONS
};

static inline enum edge_partition edge_partition(enum edge_type type) {
    if (type >= EDGE_LAUNCH && type != EDGE_TAKE) return WORK_EDGES;
    return type >= EDGE_OBJECT ? THREAD_EDGES : (enum edge_partition)type;
}

/* By type, less EDGE_LAUNCH. */
extern const char *const WORK_EDGE_NAMES[EDGE_TAKE - EDGE_LAUNCH];

/* The object of a wait for whichever child process ends next. */
enum { ANY_CHILD = 1 };

struct edge_end {
    int64_t time_ns;
    int64_t anchor_ns; /* a moment in the interval that handled it */
    uint32_t lane;
    uint32_t group; /* the lane's; a reader need not set it */
};

static inline struct edge_end edge_end(uint32_t lane, int64_t time_ns) {
    return (struct edge_end){time_ns, time_ns, lane, 0};
}

/* In a collective: whose entering lets whom leave. */
enum flow { FLOW_ALL_TO_ALL, FLOW_FROM_ROOT, FLOW_TO_ROOT, FLOW_UNKNOWN };

static inline enum flow flow_of_part(enum part part) {
    return part == PART_BROADCAST ? FLOW_FROM_ROOT : part == PART_GATHER ? FLOW_TO_ROOT : FLOW_ALL_TO_ALL;
}

struct edge {
    enum edge_type type;
    struct edge_end from, to;
    union {
        int64_t object;    /* the same in the edges that belong together, within one process */
        int64_t tag;       /* of a message; negative if unknown, as are its bytes */
        int64_t peer;      /* the group that an unanswered send was for */
        int64_t operation; /* the same for all who took part in a collective; they are numbered from 0 */
    };
    union {
        int64_t bytes;
        int64_t stall_ns; /* of work: for this long before its end, that lane could only wait, though no call
                             says so */
    };
    uint32_t name; /* of a message: what was sent */
    enum flow flow;
    bool root, blocking;
    bool inferred; /* who took part is known only from names and times */
};

static inline struct edge edge_between(enum edge_type type, uint32_t from, int64_t from_ns, uint32_t to,
                                       int64_t to_ns) {
    return (struct edge){.type = type, .from = edge_end(from, from_ns), .to = edge_end(to, to_ns)};
}

static inline struct edge edge_with_stall(struct edge edge, int64_t stall_ns) {
    edge.stall_ns = stall_ns;
    return edge;
}

static inline struct edge edge_on_object(enum edge_type type, uint32_t lane, int64_t time_ns, int64_t object) {
    return (struct edge){
        .type = type, .from = edge_end(lane, time_ns), .to = edge_end(lane, time_ns), .object = object};
}

/* It may end before it starts. */
static inline struct span edge_span(struct edge edge) {
    return (struct span){edge.from.time_ns, edge.to.time_ns};
}

size_t edge_count(const struct trace *trace, enum edge_partition partition);
struct edge edge_at(const struct trace *trace, enum edge_partition partition, size_t id);
/* Gives the first from `*id` on that is not lost, and sets `*id` to it. False if there is none. */
bool edge_next(const struct trace *trace, enum edge_partition partition, size_t *id, struct edge *edge);

/* Declares `edge` and `id`, and goes through all that are not lost. */
/* NOLINTBEGIN(bugprone-macro-parentheses): they are declarators */
#define each_edge(edge_name, id, trace, partition)                                                             \
    for (struct edge edge_name, *once_ = &edge_name; once_; once_ = NULL)                                      \
        for (size_t id = 0; edge_next(trace, partition, &id, &edge_name); id++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline size_t message_count(const struct trace *trace) {
    return edge_count(trace, MESSAGE_EDGES);
}

static inline struct edge message_at(const struct trace *trace, size_t id) {
    return edge_at(trace, MESSAGE_EDGES, id);
}

/* Whether it is not lost, and neither of its lanes is hidden. */
bool edge_is_shown(const struct trace *trace, const struct edge *edge);
/* And whether it is also under way at some time in the range. */
bool edge_in_range(const struct trace *trace, const struct edge *edge, struct span range);

/* How many collective operations there are. */
uint32_t collective_count(const struct trace *trace);

/* The lane's first stall that ends after the time, joined with those that it overlaps; or NO_TIME. O(log n). */
struct span stall_after(const struct trace *trace, uint32_t lane, int64_t time_ns);

#endif
