/* linker.h - a graph while it is being made. The lanes are scanned for waits; each family of rules links some
 * of those to what they depend on; and then the lanes are cut into nodes. Private to this folder. */
#ifndef LANEVIEW_ANALYSIS_GRAPH_LINKER_H
#define LANEVIEW_ANALYSIS_GRAPH_LINKER_H

#include "analysis/graph/graph.h"
#include "model/facts/edges.h"

/* A stretch in which a lane may have needed another: a call that waits or communicates, or a gap. One that a
 * rule adds has no length; and one without a lane is a barrier. */
struct wait {
    struct span span;
    int64_t latest_ns;      /* when the last of its dependencies so far took effect */
    int64_t period_ns;      /* if it is a run of sleeps or time-outs, the length of the last; else 0 */
    uint64_t object, mutex; /* what it waits on, and the lock that a condition lets go of; 0 if not recorded */
    uint32_t lane, kind, caller; /* the two kinds may be NO_ID */
    uint32_t semaphore, take, node;
    uint8_t part;        /* what it does in this stretch of its call */
    bool explained;      /* nothing is to be guessed for it */
    bool needed;         /* it stays a wait, however short */
    bool follows_source; /* since the wait before, its thread has let another go on */
    bool under_lock;     /* that others wait for */
    bool keeps_delay, timed_out, reads, polls;
};

/* A call that does not wait, but may let another lane go on. */
struct action {
    int64_t time_ns;
    uint64_t object;
    uint32_t lane;
    enum part part;
};

struct hold {
    struct span span;
    int64_t request_ns;
    uint64_t object;
    uint32_t lane, wait, lock;
    bool released, reads, contended;
};

struct linked_lane {
    uint32_t first_wait, end_wait; /* none if it takes no part */
    uint32_t recent_wait;          /* searches begin here */
    VEC(struct action) actions;
    span_vec rounds;   /* of a pool: its calls, or runs of them where there are too many to tell apart */
    int64_t queued_ns; /* it is in a queue until then */
};

struct edge_time {
    int64_t edge, time_ns;
};

struct linker {
    struct graph *graph;
    const struct trace *trace;
    const struct scope *scope;
    const atomic_bool *cancel;
    struct linked_lane *lanes;
    VEC(struct wait) waits; /* by lane and time, up to `scanned` */
    uint32_t scanned;
    VEC(struct dependency) dependencies; /* they lead to waits, and from barriers as waits */
    VEC(struct hold) holds;
    timed_index_vec arrivals,
        waiters;                /* for linker_meet: moments with their lanes, and ends with their waits */
    VEC(struct edge_time) told; /* by edge */
    bool indivisible;           /* all loaders find that in the same step */
    atomic_bool failed;
};

#define LINKER_PUSH(linker, vec, ...) (vec_push(vec, __VA_ARGS__) ? (void)0 : (void)((linker)->failed = true))

/* The edges of threads and of work lie within a domain, so those of other loaders are passed over. */
static inline bool linker_next_edge(const struct linker *linker, enum edge_partition partition, size_t *run,
                                    size_t *id, struct edge *edge) {
    for (; scope_next_edge(linker->scope, linker->trace, partition, run, id, edge); ++*id)
        if (partition < THREAD_EDGES || graph_has_lane(linker->graph, edge->to.lane)) return true;
    return false;
}

/* As each_edge, for those of the scope. */
/* NOLINTBEGIN(bugprone-macro-parentheses): they are declarators */
#define each_edge_in_scope(edge_name, id, linker, partition)                                                   \
    for (struct edge edge_name, *once_ = &edge_name; once_; once_ = NULL)                                      \
        for (size_t id = 0, run_ = 0; linker_next_edge(linker, partition, &run_, &id, &edge_name); id++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline void linker_note(struct linker *linker, timed_index_vec *list, int64_t time_ns, size_t index) {
    LINKER_PUSH(linker, list, (struct timed_index){time_ns, index});
}

static inline void *linker_allocate(struct linker *linker, size_t count, size_t size) {
    void *items = allocate(count, size);
    if (!items) linker->failed = true;
    return items;
}

/* Fails if the process cannot get so much more: Linux would kill it instead. */
void linker_expect_memory(struct linker *linker, size_t bytes);

/* It is emptied when out of memory. */
void linker_sort(struct linker *linker, timed_index_vec *list);

/* How many of a sorted list are no later than the time. */
static inline size_t count_until(const timed_index_vec *list, int64_t time_ns) {
    return FIRST_WHERE(i, 0, list->count, list->at[i].time_ns > time_ns);
}

static inline uint32_t linker_group(const struct linker *linker, uint32_t lane) {
    return linker->trace->lanes.at[lane].group;
}

static inline bool linker_has(const struct linker *linker, uint32_t lane) {
    return linker->lanes[lane].end_wait > linker->lanes[lane].first_wait;
}

static inline bool wait_is_of_class(const struct linker *linker, const struct wait *wait, enum class class) {
    return wait->kind != NO_ID && kind_meaning(linker->trace, wait->kind).class == class;
}

static inline struct wait wait_of(struct span span, uint32_t lane, uint32_t kind) {
    return (struct wait){
        span, INT64_MIN, .lane = lane, .kind = kind, .caller = NO_ID, .semaphore = NO_ID, .take = NO_ID};
}

static inline struct dependency dependency_on(enum dependency_type type, uint32_t lane, int64_t time_ns,
                                              uint32_t wait, bool inferred) {
    return (struct dependency){time_ns, time_ns, NO_ID, wait, lane, NO_ID, (uint8_t)type, ALWAYS, inferred};
}

/* These three give NO_ID if there is none. The lane's last wait that holds the time, its ends included; */
uint32_t linker_wait_at(struct linker *linker, uint32_t lane, int64_t time_ns);
/* the same, but rather the call in which something was logged at that time, perhaps at its very end; */
uint32_t linker_call_at(struct linker *linker, uint32_t lane, int64_t time_ns, bool at_end);
/* and the wait that lasts until that time, or else a new one. */
uint32_t linker_wait_until(struct linker *linker, uint32_t lane, int64_t time_ns);
uint32_t linker_add_wait(struct linker *linker, uint32_t lane, int64_t time_ns);

/* False, and nothing is added, if it would lead back in time. */
bool linker_add(struct linker *linker, struct dependency dependency);
/* Makes each of the waiters depend, like the model, on all the arrivals that had happened by its time. Returns
 * how many of them came before the last arrival. A waiter of another loader is NO_ID, and does not count. Both
 * lists are emptied. */
size_t linker_meet(struct linker *linker, struct dependency model);
/* The number of a new one. */
uint32_t linker_add_semaphore(struct linker *linker, bool lock, unsigned scenarios);
void linker_release(struct linker *linker, uint32_t lane, int64_t time_ns, uint32_t semaphore, uint32_t units);
/* Lets whichever of the waits comes first take whichever of these dependencies, given by index, takes effect
 * first. */
void linker_pool_signals(struct linker *linker, const timed_index_vec *dependencies);
/* A take is its time, its lane, and when it got its item. */
struct take_at {
    int64_t time_ns, order_ns;
    uint32_t lane;
};
typedef VEC(struct take_at) take_vec;
/* By lane and time. */
int takes_compare(const void *a, const void *b);
/* Empties the list. */
void linker_add_queue(struct linker *linker, take_vec *takes, unsigned scenarios);

/* The message with that id leaves when its call is entered. `call` becomes the wait of that call, or NO_ID. */
struct dependency linker_from_send(struct linker *linker, struct edge_end send, size_t edge, uint32_t *call);

/* A tracer of calls, such as uftrace, records no messages at all. */
static inline bool messages_are_guessed(const struct trace *trace) {
    return !message_count(trace) && !edge_count(trace, UNANSWERED_EDGES) && trace->clocks == CLOCKS_SHARED;
}

/* For a rule that has found threads of several domains to compete, in a graph that is not divided. */
void linker_unite_domains(struct linker *linker);

/* All loaders must make each of these calls; they do nothing unless the graph is divided. */
#define LINKER_GATHER(linker, vec)                                                                             \
    ((linker)->failed || communicator_gather((linker)->graph->communicator, vec)                               \
         ? (void)0                                                                                             \
         : (void)((linker)->failed = true))
void linker_reduce(struct linker *linker, int64_t *values, size_t count, int64_t (*combine)(int64_t, int64_t));
bool linker_any(struct linker *linker, bool value);
/* Gives all loaders each lane's work, end and roles. */
void linker_share_roles(struct linker *linker);
/* Once the nodes are made, gives the ends of each dependency between loaders each other's ids. */
void linker_join_ends(struct linker *linker);

/* A loader tells that of another lane a time, for the edge with that id. Once all have made the second call,
 * the third gives it there; or false, if none was told. */
void linker_tell_time(const struct linker *linker, struct exchange *exchange, uint32_t lane, size_t edge,
                      int64_t time_ns);
void linker_exchange_times(struct linker *linker, struct exchange *exchange);
bool linker_told_time(const struct linker *linker, size_t edge, int64_t *time_ns);

/* The steps, in their order. */
void linker_find_domains(struct linker *linker);
void linker_find_pools(struct linker *linker);
void linker_scan_lanes(struct linker *linker);
void linker_join_repeats(struct linker *linker);
void linker_add_pools(struct linker *linker);
void linker_add_messages(struct linker *linker);
void linker_add_unlogged(struct linker *linker);
void linker_add_devices(struct linker *linker);
void linker_add_collectives(struct linker *linker);
void linker_add_locks(struct linker *linker);
void linker_add_signals(struct linker *linker);
void linker_add_forks(struct linker *linker);
void linker_add_queues(struct linker *linker);
void linker_tell_sources(struct linker *linker); /* and again after polling */
void linker_find_roles(struct linker *linker);
void linker_add_polling(struct linker *linker);
void linker_guess(struct linker *linker);
void linker_make_nodes(struct linker *linker);
void linker_measure_nodes(struct linker *linker);
void linker_share_contexts(struct linker *linker);
void linker_mark_nodes(struct linker *linker);
void linker_share_flags(struct linker *linker);

#endif
