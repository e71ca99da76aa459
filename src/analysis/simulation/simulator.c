/* Each lane has a thread, which goes from node to node. It runs ahead by itself until it must wait, or comes to
 * something that it competes for; only then does it take its place among the events. Of those that have been
 * woken, the last runs ahead first, since its nodes are still in the cache. */
#include "analysis/simulation/simulator.h"

#include "analysis/simulation/cores.h"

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
    uint32_t exit;   /* the take at which it leaves the queue that it is in; or NO_ID */
    uint32_t behind; /* 1 + the next that waits for its semaphore; or 0 */
    uint8_t stage;
    bool blocked, spinning;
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

struct simulator {
    struct simulation *result;
    const struct edit *edit;
    const struct graph *graph;
    struct thread *threads;
    struct node_state *nodes;
    struct semaphore_state *semaphores;
    uint32_t *taken;         /* for each queue, how many items */
    struct cores *cores;     /* for each set; NULL if no thread's speed depends on the others */
    timed_index_vec events;  /* threads; and after those, sets whose work may be due */
    id_vec woken;            /* threads that may run ahead; there are none where cores are shared */
    timed_index_vec blocked; /* from the first circle on: when waits ended in the recording; some are over */
    bool has_circles;
    id_vec passed; /* barriers that are yet to let their waiters go */
    int64_t last_ns;
    bool failed;
};

static int64_t later(int64_t time_ns, int64_t by_ns) {
    return min64(sum64(time_ns, by_ns), INT64_C(1) << 61);
}

static void add_event(struct simulator *simulator, int64_t time_ns, size_t index) {
    simulator->failed |= !heap_push(&simulator->events, (struct timed_index){time_ns, index});
}

static struct timed_index recorded_end(const struct simulator *simulator, size_t id) {
    return (struct timed_index){simulator->graph->nodes.at[simulator->threads[id].node + 1].start_ns, id};
}

static void wake(struct simulator *simulator, uint32_t id, int64_t time_ns) {
    struct thread *thread = &simulator->threads[id];
    thread->blocked = false;
    thread->time_ns = max64(thread->time_ns, time_ns);
    if (simulator->cores)
        add_event(simulator, thread->time_ns, id);
    else
        simulator->failed |= !vec_push(&simulator->woken, id);
}

/* With another number of cores, all threads share them. */
static struct cores *cores_of(const struct simulator *simulator, uint32_t lane) {
    uint32_t set = simulator->graph->lanes.at[lane].set;
    return !simulator->cores || set == NO_ID ? NULL : &simulator->cores[simulator->edit->cores ? 0 : set];
}

static void plan_cores(struct simulator *simulator, const struct cores *cores) {
    if (cores->due_ns < INT64_MAX)
        add_event(simulator, cores->due_ns, simulator->graph->lanes.count + (size_t)(cores - simulator->cores));
}

static void set_spinning(struct simulator *simulator, uint32_t id, bool spinning) {
    struct thread *thread = &simulator->threads[id];
    struct cores *cores = cores_of(simulator, id);
    if (!cores || thread->spinning == spinning || simulator->result->scenario == LOOSE ||
        simulator->edit->yields)
        return;
    thread->spinning = spinning;
    cores_add_spinning(cores, thread->time_ns, spinning ? 1 : -1);
    plan_cores(simulator, cores);
}

static bool is_in_force(const struct simulator *simulator, uint32_t semaphore) {
    return semaphore != NO_ID &&
           simulator->graph->semaphores.at[semaphore].scenarios & simulator->result->scenario &&
           !flag_at(&simulator->edit->unlocked, semaphore);
}

static int64_t units_wanted(const struct simulator *simulator, const struct thread *thread) {
    const struct graph_node *node = &simulator->graph->nodes.at[thread->node];
    return simulator->graph->semaphores.at[node->semaphore].lock && !node->reads ? LOCK_UNITS : 1;
}

/* Waiters are woken in order of arrival. Each takes as long to wake as it did, and only then tries again. */
static void wake_waiters(struct simulator *simulator, struct semaphore_state *semaphore, int64_t time_ns) {
    while (semaphore->first) {
        uint32_t id = semaphore->first - 1;
        struct thread *thread = &simulator->threads[id];
        if (semaphore->units - semaphore->promised < units_wanted(simulator, thread)) break;
        semaphore->promised += units_wanted(simulator, thread);
        semaphore->first = thread->behind;
        thread->stage = STAGE_RETRY;
        wake(simulator, id, later(time_ns, thread->cost.tail_ns));
        thread->cost.tail_ns = 0;
    }
}

/* A thread that found it free in the recording does not stand back for those who are still waking up. */
static bool acquire(struct simulator *simulator, uint32_t id) {
    struct thread *thread = &simulator->threads[id];
    const struct graph_node *node = &simulator->graph->nodes.at[thread->node];
    struct semaphore_state *semaphore = &simulator->semaphores[node->semaphore];
    int64_t units = units_wanted(simulator, thread);
    bool again = thread->stage == STAGE_RETRY, queues = !again && node->binding != NO_ID;
    if (again) semaphore->promised -= units;
    if (queues ? !semaphore->first && semaphore->units - semaphore->promised >= units
               : semaphore->units >= units) {
        semaphore->units -= units;
        return true;
    }
    thread->behind = again ? semaphore->first : 0;
    if (!again && semaphore->first) simulator->threads[semaphore->last - 1].behind = id + 1;
    if (!again || !semaphore->first) semaphore->last = id + 1;
    if (again || !semaphore->first) semaphore->first = id + 1;
    return false;
}

static bool holds(const struct simulator *simulator, const struct dependency *dependency) {
    const struct edit *edit = simulator->edit;
    if (!(dependency->scenarios & simulator->result->scenario)) return false;
    if (dependency->type == DEPENDS_ON_LOCK) return !flag_at(&edit->unlocked, dependency->name);
    if (dependency->type != DEPENDS_ON_DEVICE) return true;
    const struct graph_node *node = &edit->graph->nodes.at[dependency->to];
    return !edit->contexts[node->context].unsynchronised && !(edit->defers && !span_ns(node_span(node)));
}

static int64_t flight_ns(const struct simulator *simulator, const struct dependency *dependency) {
    int64_t length_ns = dependency->ready_ns - dependency->time_ns;
    if (!length_ns || dependency->type != DEPENDS_ON_MESSAGE ||
        !flag_at(&simulator->edit->instant, dependency->name))
        return length_ns;
    return simulator->result->scenario == TIGHT ? min64(length_ns, simulator->edit->clock_error_ns) : 0;
}

/* Lets all that depends on the node's start take effect, through any barriers. */
static void reach(struct simulator *simulator, const struct graph_node *node, int64_t time_ns) {
    const struct graph *graph = simulator->graph;
    for (;;) {
        each_dependency(each, graph, node) {
            if (!holds(simulator, each)) continue;
            if (each->type == RELEASE) {
                simulator->semaphores[each->to].units += each->name;
                wake_waiters(simulator, &simulator->semaphores[each->to], time_ns);
                continue;
            }
            struct node_state *target = &simulator->nodes[each->to];
            target->ready_ns = max64(target->ready_ns, later(time_ns, flight_ns(simulator, each)));
            if (--target->pending) continue;
            if (target->waiter)
                wake(simulator, target->waiter - 1, target->ready_ns);
            else if (graph->nodes.at[each->to].lane == NO_ID)
                simulator->failed |= !vec_push(&simulator->passed, each->to);
        }
        if (!simulator->passed.count) return;
        node = &graph->nodes.at[vec_last(&simulator->passed)];
        time_ns = simulator->nodes[simulator->passed.at[--simulator->passed.count]].ready_ns;
    }
}

/* It gets the next item, unless that was given out only after its own lane had left the queue. */
static uint32_t take_item(struct simulator *simulator, struct thread *thread, const struct take *take) {
    const struct graph *graph = simulator->graph;
    const struct work_queue *queue = &graph->queues.at[take->queue];
    if (!(queue->scenarios & simulator->result->scenario)) return thread->node;
    if (thread->exit == NO_ID) thread->exit = take->exit;
    uint32_t next = queue->first + simulator->taken[take->queue];
    const struct take *exit = &graph->takes.at[thread->exit],
                      *item = next < queue->end ? &graph->takes.at[graph->items.at[next]] : NULL;
    if (item && item->order_ns <= exit->order_ns) {
        simulator->taken[take->queue]++;
        return item->node;
    }
    thread->exit = NO_ID;
    return exit->node;
}

/* A processor foresees a few streams of memory, but not some for each of a thousand lanes. This is inlined by
 * force, since gcc drops the call of a function that does nothing else. */
__attribute__((always_inline)) static inline void fetch_ahead(const struct simulator *simulator,
                                                              const struct graph_node *node) {
    enum { AHEAD = 3 };
    const struct graph *graph = simulator->graph;
    const struct graph_lane *lane = &graph->lanes.at[node->lane];
    size_t id = (size_t)(node - graph->nodes.at) + AHEAD;
    if (id >= lane->first_node + lane->node_count) return;
    __builtin_prefetch(&node[AHEAD]);
    __builtin_prefetch(&simulator->nodes[id]);
    if (node[1].first_dependency + AHEAD < graph->dependencies.count)
        __builtin_prefetch(&graph->dependencies.at[node[1].first_dependency + AHEAD]);
    if (node[1].first_portion + AHEAD < lane->portions.count)
        __builtin_prefetch(&lane->portions.at[node[1].first_portion + AHEAD]);
    if (simulator->edit->added) __builtin_prefetch(&simulator->edit->added[id]);
}

static void enter(struct simulator *simulator, uint32_t id) {
    const struct graph *graph = simulator->graph;
    struct thread *thread = &simulator->threads[id];
    struct node_run *runs = simulator->result->runs;
    uint32_t before = thread->node - 1, take = graph->nodes.at[thread->node].take;
    if (take != NO_ID) thread->node = take_item(simulator, thread, &graph->takes.at[take]);
    const struct graph_node *node = &graph->nodes.at[thread->node];
    fetch_ahead(simulator, node);
    if (runs && before + 1 != graph->lanes.at[id].first_node) runs[before].next = thread->node;
    if (runs)
        runs[thread->node] = (struct node_run){{thread->time_ns, thread->time_ns}, thread->time_ns, id, NO_ID};
    thread->entered_ns = thread->time_ns;
    if (node->last) simulator->last_ns = max64(simulator->last_ns, thread->time_ns);
    if (node->first_dependency != node[1].first_dependency) reach(simulator, node, thread->time_ns);
    const struct graph_lane *lane = &graph->lanes.at[node->lane];
    thread->stage = thread->node + 1 == lane->first_node + lane->node_count ? STAGE_DONE : STAGE_WORK;
    if (thread->stage != STAGE_DONE)
        thread->cost = edit_cost(simulator->edit, node, id, simulator->result->scenario);
}

/* It looks at the start, and then at the same moments before its end as it did. Work that it is given meanwhile
 * does not spare it a sleep. */
static int64_t first_look_ns(const struct graph_node *node, int64_t start_ns, int64_t event_ns) {
    int64_t last_ns = later(start_ns, span_ns(node_span(node))), period_ns = node->delay_ns;
    if (event_ns <= start_ns) return start_ns;
    return event_ns <= last_ns ? last_ns - (last_ns - event_ns) / period_ns * period_ns
                               : later(last_ns, (event_ns - last_ns + period_ns - 1) / period_ns * period_ns);
}

/* Returns whether the thread can go on at once. */
static bool work(struct simulator *simulator, uint32_t id) {
    struct thread *thread = &simulator->threads[id];
    struct cores *cores = cores_of(simulator, id);
    while (thread->stage < STAGE_AWAIT) {
        size_t stage = thread->stage++ - STAGE_WORK;
        if (!cores || !thread->cost.work_ns[stage]) {
            thread->time_ns = later(thread->time_ns, thread->cost.work_ns[stage]);
            continue;
        }
        simulator->failed |=
            !cores_add_work(cores, thread->time_ns, id, thread->cost.work_ns[stage], stage == WORK_SHARED);
        plan_cores(simulator, cores);
        return false;
    }
    return true;
}

static void await(struct simulator *simulator, uint32_t id) {
    struct thread *thread = &simulator->threads[id];
    struct node_state *state = &simulator->nodes[thread->node];
    if (simulator->result->runs) simulator->result->runs[thread->node].worked_ns = thread->time_ns;
    thread->earliest_ns = later(thread->time_ns, thread->cost.delay_ns);
    thread->stage = STAGE_ACQUIRE;
    if (state->pending) state->waiter = id + 1;
    thread->blocked = state->pending;
}

static void leave(struct simulator *simulator, uint32_t id) {
    struct thread *thread = &simulator->threads[id];
    const struct graph_node *node = &simulator->graph->nodes.at[thread->node];
    int64_t ready_ns = simulator->nodes[thread->node].ready_ns;
    if (thread->spinning) set_spinning(simulator, id, false);
    if (node->polls && !simulator->edit->contexts[node->context].prompt)
        ready_ns = first_look_ns(node, thread->entered_ns, ready_ns);
    thread->time_ns = max64(max64(thread->time_ns, thread->earliest_ns),
                            ready_ns == INT64_MIN ? ready_ns : later(ready_ns, thread->cost.tail_ns));
    if (simulator->result->runs) simulator->result->runs[thread->node].span.end_ns = thread->time_ns;
    thread->node++;
    thread->stage = STAGE_ENTER;
}

static void run_thread(struct simulator *simulator, uint32_t id) {
    struct thread *thread = &simulator->threads[id];
    while (thread->stage != STAGE_DONE) {
        const struct graph_node *node = &simulator->graph->nodes.at[thread->node];
        if ((node->competes || simulator->cores) &&
            (simulator->woken.count ||
             (simulator->events.count && simulator->events.at->time_ns < thread->time_ns))) {
            add_event(simulator, thread->time_ns, id);
            return;
        }
        if (thread->stage == STAGE_ENTER) {
            enter(simulator, id);
        } else if (thread->stage < STAGE_AWAIT) {
            if (!work(simulator, id)) return;
        } else if (thread->stage == STAGE_AWAIT) {
            await(simulator, id);
        } else if (thread->stage < STAGE_LEAVE && node->waits && is_in_force(simulator, node->semaphore)) {
            thread->blocked = !acquire(simulator, id);
            thread->stage = STAGE_LEAVE;
        } else {
            leave(simulator, id);
        }
        if (thread->blocked && node->spins) set_spinning(simulator, id, true);
        if (thread->blocked && simulator->has_circles)
            simulator->failed |= !heap_push(&simulator->blocked, recorded_end(simulator, id));
        if (thread->blocked) return;
    }
}

static void take_event(struct simulator *simulator) {
    struct timed_index event = simulator->events.at[0];
    size_t lanes = simulator->graph->lanes.count;
    heap_pop(&simulator->events);
    struct cores *cores = event.index < lanes ? NULL : &simulator->cores[event.index - lanes];
    if (cores && cores->due_ns != event.time_ns) return;
    if (cores) {
        simulator->threads[event.index = cores_finish(cores)].time_ns = event.time_ns;
        plan_cores(simulator, cores);
    }
    run_thread(simulator, (uint32_t)event.index);
}

/* The blocked thread whose wait was the first to end in the recording, or NULL. */
static struct thread *first_blocked(struct simulator *simulator) {
    timed_index_vec *blocked = &simulator->blocked;
    for (size_t id = 0; !simulator->has_circles && id < simulator->graph->lanes.count; id++)
        simulator->failed |= simulator->threads[id].blocked && !heap_push(blocked, recorded_end(simulator, id));
    simulator->has_circles = true;
    for (; blocked->count; heap_pop(blocked))
        if (simulator->threads[blocked->at->index].blocked &&
            recorded_end(simulator, blocked->at->index).time_ns == blocked->at->time_ns)
            return &simulator->threads[blocked->at->index];
    return NULL;
}

/* Equal stamps, or a lock that is now taken in another order, can leave all waiting for each other. The wait
 * that was the first to end in the recording then keeps its length. */
static bool break_circle(struct simulator *simulator) {
    const struct graph *graph = simulator->graph;
    struct thread *threads = simulator->threads, *first = first_blocked(simulator);
    if (!first) return false;
    const struct graph_node *node = &graph->nodes.at[first->node];
    uint32_t id = (uint32_t)(first - threads);
    if (first->stage == STAGE_LEAVE) {
        struct semaphore_state *semaphore = &simulator->semaphores[node->semaphore];
        uint32_t *link = &semaphore->first, before = 0;
        while (*link != id + 1)
            link = &threads[(before = *link) - 1].behind;
        if (!(*link = first->behind)) semaphore->last = before;
        semaphore->units -= units_wanted(simulator, first);
    }
    simulator->result->circular += first->stage != STAGE_LEAVE && !graph->semaphores.count &&
                                   node->binding != NO_ID && !graph->dependencies.at[node->binding].inferred;
    simulator->nodes[first->node].waiter = 0;
    wake(simulator, id, later(first->time_ns, span_ns(node_span(node))));
    return true;
}

static bool start(struct simulator *simulator) {
    const struct graph *graph = simulator->graph;
    int64_t cores = simulator->edit->cores ? simulator->edit->cores : graph->cores;
    bool competes = simulator->edit->shares || (cores && (int64_t)graph->lanes.count > cores);
    simulator->threads = allocate(graph->lanes.count, sizeof *simulator->threads);
    simulator->nodes = allocate(graph->nodes.count, sizeof *simulator->nodes);
    simulator->semaphores = allocate(graph->semaphores.count, sizeof *simulator->semaphores);
    simulator->taken = allocate(graph->queues.count, sizeof *simulator->taken);
    simulator->cores = competes ? allocate(graph->sets.count, sizeof *simulator->cores) : NULL;
    if (!simulator->threads || !simulator->nodes || !simulator->semaphores || !simulator->taken ||
        (competes && !simulator->cores))
        return false;
    for (size_t i = 0; competes && i < graph->sets.count; i++) {
        simulator->cores[i] = (struct cores){{cores, 0}, graph->range.start_ns};
        simulator->cores[simulator->edit->cores ? 0 : i].set.threads += graph->sets.at[i].threads;
    }
    for (size_t i = 0; i < graph->semaphores.count; i++)
        simulator->semaphores[i].units = graph->semaphores.at[i].lock ? LOCK_UNITS : 0;
    for (size_t i = 0; i < graph->nodes.count; i++)
        simulator->nodes[i] = (struct node_state){INT64_MIN};
    vec_each (each, &graph->dependencies)
        if (each->type != RELEASE && holds(simulator, each)) simulator->nodes[each->to].pending++;
    for (size_t id = graph->nodes.count - 1; id-- > 0 && graph->nodes.at[id].lane == NO_ID;)
        if (!simulator->nodes[id].pending) simulator->failed |= !vec_push(&simulator->passed, (uint32_t)id);
    id_vec *passed = &simulator->passed;
    if (passed->count) reach(simulator, &graph->nodes.at[passed->at[--passed->count]], graph->range.start_ns);
    for (uint32_t id = 0; id < graph->lanes.count; id++) {
        simulator->threads[id] =
            (struct thread){graph->range.start_ns, .node = graph->lanes.at[id].first_node, .exit = NO_ID};
        if (graph->lanes.at[id].node_count) wake(simulator, id, graph->range.start_ns);
    }
    return true;
}

/* The run does not wait for a bystander's pauses, but it lasts at least as long as its work. */
static int64_t least_length_ns(const struct edit *edit) {
    const struct graph *graph = edit->graph;
    int64_t most_ns = 0;
    for (uint32_t lane = 0; lane < graph->lanes.count; lane++) {
        int64_t work_ns = 0;
        if (graph->lanes.at[lane].last_ns > INT64_MIN) continue;
        each_node(node, graph, lane) each_portion(
            portion, graph,
            node) if (portion->context && !edit_moves(edit, node, portion->context) &&
                      kind_meaning(graph->trace, graph->contexts.at[portion->context].kind).class ==
                          CLASS_WORK &&
                      kind_meaning(graph->trace, graph->contexts.at[portion->context].kind).part != PART_SLEEP)
            work_ns = later(work_ns, part_of_ns(portion->ns, edit_scale(edit, node, portion->context, lane)));
        most_ns = max64(most_ns, work_ns);
    }
    return most_ns;
}

/* The range ends as long after the last thread has got all done as it did. */
bool simulate(struct simulation *simulation, const struct edit *edit, const atomic_bool *cancel) {
    const struct graph *graph = edit->graph;
    struct simulator simulator = {simulation, edit, graph, .last_ns = INT64_MIN};
    simulation->circular = 0;
    simulator.failed |= !start(&simulator);
    while (!simulator.failed && !cancelled(cancel)) {
        if (simulator.woken.count)
            run_thread(&simulator, simulator.woken.at[--simulator.woken.count]);
        else if (simulator.events.count)
            take_event(&simulator);
        else if (!break_circle(&simulator))
            break;
    }
    simulation->length_ns =
        span_ns(graph->range) + (simulator.last_ns == INT64_MIN ? 0 : simulator.last_ns - graph->last_ns);
    simulation->length_ns = max64(simulation->length_ns, least_length_ns(edit));
    for (size_t i = 0; simulator.cores && i < graph->sets.count; i++)
        cores_free(&simulator.cores[i]);
    void *arrays[] = {simulator.threads,   simulator.nodes,      simulator.semaphores,
                      simulator.taken,     simulator.cores,      simulator.events.at,
                      simulator.passed.at, simulator.blocked.at, simulator.woken.at};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    return !simulator.failed && !cancelled(cancel);
}
