/* threads.c - each lane has a thread, which goes from node to node. It runs ahead by itself until it must wait,
 * or comes to something that it competes for; only then does it take its place among the events. Of those that
 * have been woken, the last runs ahead first, since its nodes are still in the cache. */
#include "analysis/simulation/state.h"

static void add_event(struct simulator *simulator, struct domain *domain, int64_t time_ns, size_t index) {
    simulator->failed |= !heap_push(&domain->events, (struct timed_index){time_ns, index});
}

/* Of equal times, that of the upper lane comes first. */
static void add_thread_event(struct simulator *simulator, struct domain *domain, const struct thread *thread) {
    add_event(simulator, domain, thread->time_ns, thread->place);
}

void simulator_make_due(struct simulator *simulator, uint32_t domain) {
    simulator->failed |= !simulator->domains.at[domain].due && !vec_push(&simulator->due, domain);
    simulator->domains.at[domain].due = true;
}

void simulator_wake(struct simulator *simulator, uint32_t id, int64_t time_ns) {
    struct thread *thread = &simulator->threads[id];
    struct domain *domain = &simulator->domains.at[thread->domain];
    thread->blocked = false;
    thread->time_ns = max64(thread->time_ns, time_ns);
    if (domain != simulator->running) simulator_make_due(simulator, thread->domain);
    if (simulator->cores)
        add_thread_event(simulator, domain, thread);
    else
        simulator->failed |= !vec_push(&domain->woken, id);
}

/* With another number of cores, all threads share them. */
static struct cores *cores_of(const struct simulator *simulator, uint32_t lane) {
    uint32_t set = simulator->graph->lanes.at[lane].set;
    return !simulator->cores || set == NO_ID ? NULL : &simulator->cores[simulator->edit->cores ? 0 : set];
}

static void plan_cores(struct simulator *simulator, const struct cores *cores) {
    if (cores->due_ns < INT64_MAX)
        add_event(simulator, simulator->running, cores->due_ns,
                  simulator->graph->lanes.count + (size_t)(cores - simulator->cores));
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
        simulator_wake(simulator, id, later(time_ns, thread->cost.tail_ns));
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

void simulator_force_semaphore(struct simulator *simulator, uint32_t id) {
    struct thread *thread = &simulator->threads[id];
    struct semaphore_state *semaphore =
        &simulator->semaphores[simulator->graph->nodes.at[thread->node].semaphore];
    uint32_t *link = &semaphore->first, before = 0;
    while (*link != id + 1)
        link = &simulator->threads[(before = *link) - 1].behind;
    if (!(*link = thread->behind)) semaphore->last = before;
    semaphore->units -= units_wanted(simulator, thread);
}

bool dependency_holds(const struct simulator *simulator, const struct dependency *dependency) {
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

void simulator_deliver(struct simulator *simulator, struct delivery delivery) {
    struct node_state *target = &simulator->nodes[delivery.node];
    target->ready_ns = max64(target->ready_ns, delivery.ready_ns);
    if (--target->pending) return;
    if (target->waiter)
        simulator_wake(simulator, target->waiter - 1, target->ready_ns);
    else if (simulator->graph->nodes.at[delivery.node].lane == NO_ID)
        simulator->failed |= !vec_push(&simulator->passed, (uint32_t)delivery.node);
}

/* Lets all that depends on the node's start take effect; but in another domain only after the round. */
static void reach(struct simulator *simulator, const struct graph_node *node, int64_t time_ns) {
    each_dependency(each, simulator->graph, node) {
        if (!dependency_holds(simulator, each)) continue;
        if (each->type == RELEASE) {
            simulator->semaphores[each->to].units += each->name;
            wake_waiters(simulator, &simulator->semaphores[each->to], time_ns);
            continue;
        }
        struct delivery delivery = {later(time_ns, flight_ns(simulator, each)), each->to};
        if (each->crossing == TO_OTHER_LOADER) {
            exchange_add(&simulator->to_loaders, each->loader, &delivery, sizeof delivery);
        } else if (each->crossing && each->lane != NO_ID && simulator->domains.count > 1) {
            simulator->failed |= !vec_push(&simulator->deliveries, delivery);
        } else {
            simulator_deliver(simulator, delivery);
            continue;
        }
        simulator->next_ns = min64(simulator->next_ns, delivery.ready_ns);
    }
}

void simulator_pass_barriers(struct simulator *simulator) {
    while (simulator->passed.count) {
        uint32_t id = simulator->passed.at[--simulator->passed.count];
        reach(simulator, &simulator->graph->nodes.at[id],
              max64(simulator->nodes[id].ready_ns, simulator->graph->range.start_ns));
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

/* A processor foresees a few streams of memory, but not some for each of a thousand lanes: without this, such a
 * simulation takes a fifth longer. It is inlined by force, since gcc drops the call of a function that does
 * nothing else. */
__attribute__((always_inline)) static inline void fetch_ahead(const struct simulator *simulator,
                                                              const struct graph_node *node) {
    enum { AHEAD = 8 };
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
    reach(simulator, node, thread->time_ns);
    if (simulator->passed.count) simulator_pass_barriers(simulator);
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
        simulator->failed |= !cores_add_work(cores, thread->time_ns, thread->place, thread->cost.work_ns[stage],
                                             stage == WORK_SHARED);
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
    if (state->pending)
        state->waiter = id + 1;
    else
        thread->time_ns = max64(thread->time_ns, state->ready_ns);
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

/* For a thread that is blocked. One that then takes a semaphore does so at once. */
static void expose(struct simulator *simulator, uint32_t id) {
    struct thread *thread = &simulator->threads[id];
    const struct graph_node *node = &simulator->graph->nodes.at[thread->node];
    struct domain *domain = &simulator->domains.at[thread->domain];
    if (!node->awaits_domain || thread->stage != STAGE_ACQUIRE) return;
    struct exposure own = node->semaphore != NO_ID
                              ? (struct exposure){thread->time_ns, 0}
                              : (struct exposure){thread->earliest_ns, thread->cost.tail_ns};
    domain->exposure = (struct exposure){min64(domain->exposure.earliest_ns, own.earliest_ns),
                                         min64(domain->exposure.lookahead_ns, own.lookahead_ns)};
    simulator->failed |= !thread->exposed && !vec_push(&domain->exposed, id);
    thread->exposed = true;
}

static bool is_next(const struct simulator *simulator, const struct thread *thread) {
    const struct domain *domain = simulator->running;
    const struct timed_index *first = domain->events.count ? domain->events.at : NULL;
    return !domain->woken.count && safe_from_ns(domain, thread->time_ns) <= simulator->now_ns &&
           (!first || first->time_ns > thread->time_ns ||
            (first->time_ns == thread->time_ns && first->index > thread->place));
}

static void run_thread(struct simulator *simulator, uint32_t id) {
    struct thread *thread = &simulator->threads[id];
    while (thread->stage != STAGE_DONE) {
        const struct graph_node *node = &simulator->graph->nodes.at[thread->node];
        if ((node->competes || simulator->cores) && !is_next(simulator, thread)) {
            add_thread_event(simulator, simulator->running, thread);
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
        if (!thread->blocked) continue;
        if (node->spins) set_spinning(simulator, id, true);
        if (simulator->domains.count > 1) expose(simulator, id);
        if (simulator->has_circles)
            simulator->failed |= !heap_push(&simulator->blocked, recorded_end(simulator, id));
        return;
    }
}

static void take_event(struct simulator *simulator) {
    struct timed_index event = simulator->running->events.at[0];
    size_t lanes = simulator->graph->lanes.count;
    heap_pop(&simulator->running->events);
    struct cores *cores = event.index < lanes ? NULL : &simulator->cores[event.index - lanes];
    if (cores && cores->due_ns != event.time_ns) return;
    uint32_t id = simulator->graph->trace->lane_order.at[cores ? cores_finish(cores) : event.index];
    if (cores) {
        simulator->threads[id].time_ns = event.time_ns;
        plan_cores(simulator, cores);
    }
    run_thread(simulator, id);
}

/* A list that is long is gone through only now and then, and meanwhile promises less than it could. */
static void renew_exposure(struct simulator *simulator, struct domain *domain) {
    enum { THREADS_A_VISIT = 32 };
    if (++domain->visits * THREADS_A_VISIT < domain->exposed.count) return;
    size_t count = domain->exposed.count;
    domain->exposed.count = domain->visits = 0;
    domain->exposure = (struct exposure){INT64_MAX, INT64_MAX};
    for (size_t i = 0; i < count; i++) {
        uint32_t id = domain->exposed.at[i];
        simulator->threads[id].exposed = false;
        if (simulator->threads[id].blocked) expose(simulator, id);
    }
}

void simulator_run_domain(struct simulator *simulator, struct domain *domain, const atomic_bool *cancel) {
    simulator->running = domain;
    domain->due = false;
    renew_exposure(simulator, domain);
    while (!simulator->failed && !cancelled(cancel)) {
        if (domain->woken.count)
            run_thread(simulator, domain->woken.at[--domain->woken.count]);
        else if (domain->events.count && safe_from_ns(domain, domain->events.at->time_ns) <= simulator->now_ns)
            take_event(simulator);
        else
            break;
    }
    simulator->running = NULL;
}
