/* state.h - a simulation while it runs. Private to this folder. */
#ifndef LANEVIEW_ANALYSIS_SIMULATION_STATE_H
#define LANEVIEW_ANALYSIS_SIMULATION_STATE_H

#include "analysis/simulation/cores.h"
#include "analysis/simulation/simulator.h"

enum stage {
    STAGE_ENTER,
    STAGE_WORK,
    STAGE_AWAIT = STAGE_WORK + WORK_STAGES,
    STAGE_ACQUIRE,
    STAGE_RETRY,
    STAGE_LEAVE,
    STAGE_DONE
};

struct thread {
    int64_t time_ns;
    int64_t entered_ns, earliest_ns; /* when its present node began, and can end at the earliest */
    struct cost cost;
    uint32_t node;
    uint32_t exit;          /* the take at which it leaves the queue that it is in; or NO_ID */
    uint32_t behind;        /* 1 + the next that waits for its semaphore; or 0 */
    uint32_t domain, place; /* of its lane */
    uint8_t stage;
    bool blocked, spinning;
    bool exposed; /* it is in its domain's list of those */
};

struct node_state {
    int64_t ready_ns;
    uint32_t pending; /* dependencies */
    uint32_t waiter;  /* 1 + the thread; or 0 */
};

struct semaphore_state {
    int64_t units;
    int64_t promised;     /* to threads that have been woken */
    uint32_t first, last; /* 1 + those that wait; or 0 */
};

/* No thread that waits for another domain goes on before `earliest_ns`, or sooner than `lookahead_ns` after it
 * is woken. */
struct exposure {
    int64_t earliest_ns, lookahead_ns;
};

/* Threads whose events must happen in order of time. */
struct domain {
    timed_index_vec events; /* threads, by their places; and after those, sets whose work may be due */
    id_vec woken;           /* threads that may run ahead; there are none where cores are shared */
    id_vec exposed;         /* threads that wait for another domain, or did when this was last gone through */
    struct exposure exposure;
    size_t visits; /* since then */
    bool due;      /* it runs in the next round */
};

/* A dependency that takes effect at the end of a round. */
struct delivery {
    int64_t ready_ns;
    size_t node;
};

struct simulator {
    struct simulation *result;
    const struct edit *edit;
    const struct graph *graph;
    struct thread *threads;
    struct node_state *nodes;
    struct semaphore_state *semaphores;
    uint32_t *taken;     /* for each queue, how many items */
    struct cores *cores; /* for each set; NULL if no thread's speed depends on the others */
    id_vec passed;       /* barriers that are yet to let their waiters go */
    int64_t last_ns;

    VEC(struct domain) domains; /* those of the graph; or one, if nothing depends on the order of events */
    struct domain *running;
    id_vec due;
    int64_t now_ns; /* no event or delivery of this round is earlier, on any loader */
    VEC(struct delivery) deliveries;
    struct exchange to_loaders;
    int64_t next_ns; /* the earliest of both */

    timed_index_vec blocked; /* from the first circle on: when waits ended in the recording; some are over */
    bool has_circles;
    bool failed;
};

static inline int64_t later(int64_t time_ns, int64_t by_ns) {
    return min64(sum64(time_ns, by_ns), INT64_C(1) << 61);
}

/* When the thread's present node ended in the recording, with its place. */
static inline struct timed_index recorded_end(const struct simulator *simulator, size_t id) {
    const struct thread *thread = &simulator->threads[id];
    return (struct timed_index){simulator->graph->nodes.at[thread->node + 1].start_ns, thread->place};
}

/* From this `now_ns` on, nothing from another domain can come before the domain's event at that time. */
static inline int64_t safe_from_ns(const struct domain *domain, int64_t time_ns) {
    return time_ns < domain->exposure.earliest_ns ? INT64_MIN
                                                  : time_ns - max64(domain->exposure.lookahead_ns - 1, 0);
}

/* All of these are in threads.c. */

bool dependency_holds(const struct simulator *simulator, const struct dependency *dependency);
void simulator_make_due(struct simulator *simulator, uint32_t domain);
void simulator_wake(struct simulator *simulator, uint32_t id, int64_t time_ns);
/* Lets one of the node's dependencies take effect. */
void simulator_deliver(struct simulator *simulator, struct delivery delivery);
/* Lets go those who wait for the barriers that have been passed. */
void simulator_pass_barriers(struct simulator *simulator);
/* Takes a thread out of the queue of its semaphore, as if it had got its units. */
void simulator_force_semaphore(struct simulator *simulator, uint32_t id);
/* Runs its threads as far as it is safe. */
void simulator_run_domain(struct simulator *simulator, struct domain *domain, const atomic_bool *cancel);

#endif
