/* graph.h - a range of a trace as a graph. Each lane is a chain of nodes, which are work or waits, and a
 * dependency leads from the start of one node to a wait that cannot end before that. docs/causes.md has the
 * rules.
 *
 * Under MPI it may be divided: each loader then has the nodes of some domains, and all must make the same calls
 * on it in the same order. Their results are those of the whole graph.
 *
 * Building it is linear in the range's intervals and edges, where a wait for a device counts once for each
 * stream. Its size follows the waits, not the intervals. */
#ifndef LANEVIEW_ANALYSIS_GRAPH_GRAPH_H
#define LANEVIEW_ANALYSIS_GRAPH_GRAPH_H

#include "analysis/graph/constants.h"
#include "analysis/graph/contexts.h"
#include "analysis/graph/scope.h"
#include "base/communicator.h"
#include "base/sort.h"
#include "base/threads.h"
#include "model/intervals/intervals.h"

/* Ways to read what the trace leaves open, as bits. */
enum scenario {
    LIKELY = 1,
    TIGHT =
        2, /* work stays with its thread, nothing is buffered, and a guessed wait needs all that came before */
    LOOSE = 4,       /* locks that were only guessed to be one are several, and whoever polls gives way */
    AS_RECORDED = 8, /* for the critical path; it is never simulated */
    ALWAYS = 15,
};

enum dependency_type {
    DEPENDS_ON_MESSAGE,
    DEPENDS_ON_RECEIVER, /* a send that waits for its receive */
    DEPENDS_ON_COLLECTIVE,
    DEPENDS_ON_BARRIER,
    DEPENDS_ON_JOIN,
    DEPENDS_ON_FORK,
    DEPENDS_ON_LOCK,
    DEPENDS_ON_SIGNAL,
    DEPENDS_ON_LAUNCH,
    DEPENDS_ON_DEVICE, /* a host that waits for its work */
    DEPENDS_ON_STREAM,
    DEPENDS_ON_HANDOVER, /* to a thread that works for another, or back */
    DEPENDS_ON_GUESS,    /* nothing says more than that this came just before */
    DEPENDENCY_TYPES,
    RELEASE = DEPENDENCY_TYPES, /* leads to a semaphore, and gives it `name` units */
};

/* Where a dependency leads. One between two loaders is in the graphs of both, and `from` and `to` are the ids
 * that the nodes have where they are. */
enum crossing { WITHIN_DOMAIN, BETWEEN_DOMAINS, FROM_OTHER_LOADER, TO_OTHER_LOADER };

struct dependency {
    int64_t time_ns, ready_ns; /* it took effect at the latter, which is later for a message in flight */
    uint32_t from, to;
    uint32_t lane; /* that it leads from; NO_ID for a barrier */
    uint32_t name; /* a message's, as one of the trace's names; or a lock's semaphore */
    uint8_t type, scenarios;
    bool inferred;
    uint8_t crossing;
    uint32_t loader; /* that has the other end */
};

static inline bool dependency_is_arrival(const struct dependency *dependency) {
    return dependency->type >= DEPENDS_ON_COLLECTIVE && dependency->type <= DEPENDS_ON_JOIN;
}

enum gap_type { GAP_OF_THREAD, GAP_OF_STREAM, GAP_AT_START, GAP_OF_DISPATCH, GAP_TYPES };

/* It lasts until the next begins. A barrier is a node without a lane, which is passed when all that lead to it
 * are.
 */
struct graph_node {
    int64_t start_ns;
    int64_t release_ns; /* when a wait's last dependency took effect; its start if all had by then */
    /* Of a wait: what it took from then on, without waiting for a core; or its period, if it polls. Of work:
     * how much of it the thread was blocked. */
    int64_t delay_ns;
    uint32_t lane;
    uint32_t kind;                            /* of a wait's call; NO_ID for a gap */
    uint32_t context;                         /* of a wait */
    uint32_t first_portion, first_dependency; /* up to the next node's */
    uint32_t binding;   /* the dependency that released it; NO_ID if it did not have to wait for any */
    uint32_t semaphore; /* that a wait takes; or NO_ID */
    uint32_t held_lock; /* a lock of its thread's that others wait for; or NO_ID */
    uint32_t take;      /* or NO_ID */
    bool waits : 1;
    bool keeps_delay : 1; /* it takes that long even if it need not wait */
    bool reads : 1;       /* shares its lock */
    bool polls : 1;       /* ends at the first look after its release */
    bool spins : 1;       /* needs a core while it waits */
    bool timed_out : 1;
    bool dispatches : 1; /* lies between two launches that follow each other at once */
    bool starts_up : 1;  /* or shuts down */
    bool last : 1;       /* its lane has got all done when it begins */
    /* For a semaphore or an item, so that simulated threads must reach it in order of time. */
    bool competes : 1;
    bool awaits_domain : 1;    /* it depends on another, or on a collective */
    bool leads_to_meeting : 1; /* the next that others need of its lane is an arrival */
    unsigned gap_type : 2;     /* of a wait without a call */
};

/* The time that a node of work spends in one context, without waiting for a core. */
struct portion {
    int64_t ns;
    int64_t gap_ns;  /* the tiny gaps that follow its intervals */
    int64_t idle_ns; /* where several calls of a pool are one node: in those, after its thread had finished */
    uint32_t context, count;
};

/* A lock has so many units; a reader takes one, and a writer all. A semaphore of signals starts with none. */
enum { LOCK_UNITS = 1 << 24 };

struct semaphore {
    bool lock;
    uint8_t scenarios;
};

/* A moment at which a thread gets the next item of a queue. The item lasts until its lane's next take; but the
 * lane's last is its exit, where it goes on when no item is left. */
struct take {
    int64_t order_ns;
    uint32_t node, queue, exit;
};

struct work_queue {
    uint32_t first, end; /* its items, as a part of `items` */
    uint8_t scenarios;
};

/* Threads that can do each other's work: a team, or all those on known cores. */
struct thread_set {
    int64_t cores; /* 0 if each has one */
    int64_t threads;
};

struct graph_lane {
    uint32_t first_node, node_count; /* none if it takes no part; else the last begins where the range ends */
    VEC(struct portion) portions;
    uint32_t pool;              /* the lane of its calls, if it is a pool's thread; else NO_ID */
    VEC(struct interval) calls; /* of a pool */
    uint32_t set;               /* NO_ID for a stream or a pool */
    uint32_t domain, loader;    /* see domains.c. Only that loader has its nodes, portions and calls */
    int64_t work_ns;
    int64_t last_ns; /* when it had got all done; INT64_MIN if the run does not wait for it */
    bool negligible; /* by its work */
    bool member;     /* could take over work of its set */
    bool feeds;      /* launches work on a device */
};

struct graph {
    const struct trace *trace;
    struct span range;
    struct span whole;    /* that the range is a time slice of; or the same */
    unsigned workers;     /* that may work on it */
    struct span steady;   /* the range without start-up and shutdown */
    int64_t least_gap_ns; /* a shorter gap is no wait */
    int64_t last_ns;      /* the latest of the lanes' */
    VEC(struct graph_lane) lanes;
    VEC(struct graph_node) nodes;        /* by lane and time; then the barriers; then one that only ends them */
    VEC(struct dependency) dependencies; /* by the node that they lead from; then those from other loaders */
    struct contexts contexts;
    bool_vec pooled; /* the contexts that a pool's threads work in */
    VEC(struct semaphore) semaphores;
    VEC(struct take) takes;
    VEC(struct work_queue) queues;
    id_vec items; /* takes */
    VEC(struct thread_set) sets;
    int64_t cores;     /* 0 if the trace does not say */
    int64_t backwards; /* recorded dependencies that lead back in time, and were left out */
    bool has_devices;  /* that matter to the run */
    bool guesses;
    bool has_semaphores, has_queues; /* on any loader */
    uint8_t open;                    /* the scenarios that differ from the likely one */
    uint32_t domains;
    struct communicator *communicator; /* NULL unless it is divided */
};

/* Of a trace without a filter. False when out of memory or cancelled, and early if it cannot fit; free it
 * either way. */
bool graph_build(struct graph *graph, const struct trace *trace, struct span range, const atomic_bool *cancel);
bool graph_build_in(struct graph *graph, const struct trace *trace, const struct scope *scope,
                    const atomic_bool *cancel);
/* All loaders call this one. If the graph cannot be divided, it is left empty and without a communicator. */
bool graph_build_divided(struct graph *graph, const struct trace *trace, struct span range,
                         struct communicator *communicator);
void graph_free(struct graph *graph);

static inline bool graph_has_lane(const struct graph *graph, uint32_t lane) {
    return !graph->communicator || graph->lanes.at[lane].loader == graph->communicator->loader;
}

/* How many simulations may run on it at once. */
static inline unsigned graph_job_count(const struct graph *graph) {
    return graph->communicator ? 1 : graph->workers;
}

static inline bool graph_is_slice(const struct graph *graph) {
    return !span_equal(graph->range, graph->whole);
}

static inline struct span node_span(const struct graph_node *node) {
    return (struct span){node->start_ns, node[1].start_ns};
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the first of each is a declarator */
#define each_node(node, graph, id)                                                                             \
    for (struct graph_node *node = (graph)->nodes.at + (graph)->lanes.at[id].first_node,                       \
                           *end_ = node + max_size((graph)->lanes.at[id].node_count, 1) - 1;                   \
         node < end_; node++)
#define each_portion(portion_name, graph, node)                                                                \
    for (const struct portion *portions_ = (graph)->lanes.at[(node)->lane].portions.at,                        \
                              *portion_name = portions_ ? portions_ + (node)->first_portion : NULL;            \
         portion_name && portion_name < portions_ + (node)[1].first_portion; portion_name++)
#define each_dependency(dependency_name, graph, node)                                                          \
    for (const struct dependency *dependency_name = (graph)->dependencies.at + (node)->first_dependency;       \
         dependency_name < (graph)->dependencies.at + (node)[1].first_dependency; dependency_name++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline uint32_t graph_owner(const struct graph *graph, uint32_t context) {
    return graph->contexts.at[context].owner;
}

/* The innermost of the program's own functions in a context, or else its owner. */
uint32_t function_around(const struct graph *graph, uint32_t context);
/* The outermost or the innermost kind with that part; or NO_ID. */
uint32_t context_find(const struct graph *graph, uint32_t context, enum part part, bool outermost);

/* The lane's last node that begins by that time. The lane must take part. */
const struct graph_node *graph_node_at(const struct graph *graph, uint32_t lane, int64_t time_ns);
/* The call in which a wait begins. False for a gap. */
bool wait_item(const struct graph *graph, const struct graph_node *node, struct item *call);
/* The dependency from a lane that ended the wait, found through any barriers; NULL if it waited for none. */
const struct dependency *graph_releaser(const struct graph *graph, const struct graph_node *node);

#endif
