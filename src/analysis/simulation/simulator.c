/* Domains run in rounds, each as far as nothing from another can come first; what they do to each other takes
 * effect between the rounds. So the result is the same however they are divided among loaders. */
#include "analysis/simulation/state.h"

/* Domains that had to stop before an event. Some entries are out of date. */
struct stopped {
    timed_index_vec by_event, by_safety;
};

static void run_round(struct simulator *simulator, struct stopped *stopped, const atomic_bool *cancel) {
    for (; stopped->by_safety.count && stopped->by_safety.at->time_ns <= simulator->now_ns;
         heap_pop(&stopped->by_safety))
        simulator_make_due(simulator, (uint32_t)stopped->by_safety.at->index);
    simulator->next_ns = INT64_MAX;
    vec_each (id, &simulator->due) {
        struct domain *domain = &simulator->domains.at[*id];
        simulator_run_domain(simulator, domain, cancel);
        if (!domain->events.count) continue;
        int64_t time_ns = domain->events.at->time_ns;
        simulator->failed |=
            !heap_push(&stopped->by_event, (struct timed_index){time_ns, *id}) ||
            !heap_push(&stopped->by_safety, (struct timed_index){safe_from_ns(domain, time_ns), *id});
    }
    simulator->due.count = 0;
    for (; stopped->by_event.count; heap_pop(&stopped->by_event)) {
        const timed_index_vec *events = &simulator->domains.at[stopped->by_event.at->index].events;
        if (!events->count || events->at->time_ns != stopped->by_event.at->time_ns) continue;
        simulator->next_ns = min64(simulator->next_ns, events->at->time_ns);
        break;
    }
}

/* A loader's earliest time travels as a delivery to no node. */
static void exchange_deliveries(struct simulator *simulator) {
    struct communicator *communicator = simulator->graph->communicator;
    for (unsigned loader = 0; loader < communicator->size; loader++)
        exchange_add(&simulator->to_loaders, loader, &(struct delivery){simulator->next_ns, NO_ID},
                     sizeof(struct delivery));
    size_t count;
    simulator->to_loaders.failed |= simulator->failed;
    struct delivery *all = exchange_run(&simulator->to_loaders, communicator, sizeof *all, &count);
    simulator->failed |= !all;
    for (size_t i = 0; all && i < count; i++)
        if (all[i].node == NO_ID)
            simulator->next_ns = min64(simulator->next_ns, all[i].ready_ns);
        else
            simulator_deliver(simulator, all[i]);
    free(all);
}

/* Returns whether any thread can go on, on any loader. */
static bool end_round(struct simulator *simulator) {
    if (simulator->graph->communicator) exchange_deliveries(simulator);
    vec_each (delivery, &simulator->deliveries)
        simulator_deliver(simulator, *delivery);
    simulator->deliveries.count = 0;
    simulator_pass_barriers(simulator);
    return (simulator->now_ns = simulator->next_ns) < INT64_MAX;
}

static void reduce(struct simulator *simulator, int64_t *values, size_t count,
                   int64_t (*combine)(int64_t, int64_t)) {
    simulator->failed =
        simulator->failed || !communicator_reduce(simulator->graph->communicator, values, count, combine);
}

/* The blocked thread whose wait was the first to end in the recording, or NO_ID. */
static uint32_t first_blocked(struct simulator *simulator) {
    timed_index_vec *blocked = &simulator->blocked;
    const uint32_t *lanes = simulator->graph->trace->lane_order.at;
    for (size_t id = 0; !simulator->has_circles && id < simulator->graph->lanes.count; id++)
        simulator->failed |= simulator->threads[id].blocked && !heap_push(blocked, recorded_end(simulator, id));
    simulator->has_circles = true;
    for (; blocked->count; heap_pop(blocked)) {
        uint32_t id = lanes[blocked->at->index];
        if (simulator->threads[id].blocked && recorded_end(simulator, id).time_ns == blocked->at->time_ns)
            break;
    }
    timed_index_vec firsts = {0};
    simulator->failed = simulator->failed || !vec_append(&firsts, blocked->at, min_size(blocked->count, 1)) ||
                        !communicator_gather(simulator->graph->communicator, &firsts);
    heap_build(&firsts);
    uint32_t id = firsts.count && !simulator->failed ? lanes[firsts.at->index] : NO_ID;
    vec_free(&firsts);
    return id;
}

/* Equal stamps, or a lock that is now taken in another order, can leave all waiting for each other. The wait
 * that was the first to end in the recording then keeps its length. */
static bool break_circle(struct simulator *simulator) {
    const struct graph *graph = simulator->graph;
    uint32_t id = first_blocked(simulator);
    simulator->now_ns = graph->range.start_ns;
    if (id == NO_ID || !graph_has_lane(graph, id)) return id != NO_ID;
    const struct thread *thread = &simulator->threads[id];
    const struct graph_node *node = &graph->nodes.at[thread->node];
    if (thread->stage == STAGE_LEAVE) simulator_force_semaphore(simulator, id);
    simulator->result->circular +=
        !graph->has_semaphores && node->binding != NO_ID && !graph->dependencies.at[node->binding].inferred;
    simulator->nodes[thread->node].waiter = 0;
    simulator_wake(simulator, id, later(thread->time_ns, span_ns(node_span(node))));
    return true;
}

static bool make_room(struct simulator *simulator, bool shares_cores) {
    const struct graph *graph = simulator->graph;
    bool in_order = shares_cores || graph->has_semaphores || graph->has_queues;
    simulator->threads = allocate(graph->lanes.count, sizeof *simulator->threads);
    VEC(struct node_state) nodes = {0}; /* which gets huge pages */
    simulator->nodes = vec_reserve(&nodes, graph->nodes.count) ? nodes.at : NULL;
    simulator->semaphores = allocate(graph->semaphores.count, sizeof *simulator->semaphores);
    simulator->taken = allocate(graph->queues.count, sizeof *simulator->taken);
    simulator->cores = shares_cores ? allocate(graph->sets.count, sizeof *simulator->cores) : NULL;
    return simulator->threads && simulator->nodes && simulator->semaphores && simulator->taken &&
           (simulator->cores || !shares_cores) &&
           vec_extend(&simulator->domains, in_order && !simulator->edit->cores ? graph->domains : 1);
}

static bool start(struct simulator *simulator) {
    const struct graph *graph = simulator->graph;
    int64_t cores = simulator->edit->cores ? simulator->edit->cores : graph->cores;
    if (!make_room(simulator, simulator->edit->shares || (cores && (int64_t)graph->lanes.count > cores)))
        return false;
    for (size_t i = 0; simulator->cores && i < graph->sets.count; i++) {
        simulator->cores[i] = (struct cores){{cores, 0}, graph->range.start_ns};
        simulator->cores[simulator->edit->cores ? 0 : i].set.threads += graph->sets.at[i].threads;
    }
    for (size_t i = 0; i < graph->semaphores.count; i++)
        simulator->semaphores[i].units = graph->semaphores.at[i].lock ? LOCK_UNITS : 0;
    for (size_t i = 0; i < graph->nodes.count; i++)
        simulator->nodes[i] = (struct node_state){INT64_MIN};
    vec_each (each, &graph->dependencies)
        if (each->type != RELEASE && each->crossing != TO_OTHER_LOADER && dependency_holds(simulator, each))
            simulator->nodes[each->to].pending++;
    for (size_t id = graph->nodes.count - 1; id-- > 0 && graph->nodes.at[id].lane == NO_ID;)
        if (!simulator->nodes[id].pending) simulator->failed |= !vec_push(&simulator->passed, (uint32_t)id);
    simulator_pass_barriers(simulator);
    for (uint32_t place = 0; place < graph->lanes.count; place++) {
        uint32_t id = graph->trace->lane_order.at[place];
        const struct graph_lane *lane = &graph->lanes.at[id];
        simulator->threads[id] =
            (struct thread){graph->range.start_ns, .node = lane->first_node, .exit = NO_ID, .place = place,
                            .domain = simulator->domains.count > 1 ? lane->domain : 0};
        if (lane->node_count) simulator_wake(simulator, id, graph->range.start_ns);
    }
    return true;
}

static void free_simulator(struct simulator *simulator) {
    for (size_t i = 0; simulator->cores && i < simulator->graph->sets.count; i++)
        cores_free(&simulator->cores[i]);
    vec_each (domain, &simulator->domains) {
        vec_free(&domain->events);
        vec_free(&domain->woken);
        vec_free(&domain->exposed);
    }
    void *arrays[] = {simulator->threads,       simulator->nodes,     simulator->semaphores, simulator->taken,
                      simulator->cores,         simulator->passed.at, simulator->domains.at, simulator->due.at,
                      simulator->deliveries.at, simulator->blocked.at};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

static bool is_own_work(const struct graph *graph, uint32_t context) {
    struct meaning meaning = kind_meaning(graph->trace, graph->contexts.at[context].kind);
    return meaning.class == CLASS_WORK && meaning.part != PART_SLEEP;
}

/* The run does not wait for a bystander's pauses, but it lasts at least as long as its work. */
static int64_t least_length_ns(const struct edit *edit) {
    const struct graph *graph = edit->graph;
    int64_t most_ns = 0;
    for (uint32_t lane = 0; lane < graph->lanes.count; lane++) {
        int64_t work_ns = 0;
        if (graph->lanes.at[lane].last_ns > INT64_MIN) continue;
        each_node(node, graph, lane) {
            each_portion(portion, graph, node) {
                if (portion->context && !edit_moves(edit, node, portion->context) &&
                    is_own_work(graph, portion->context))
                    work_ns =
                        later(work_ns, part_of_ns(portion->ns, edit_scale(edit, node, portion->context, lane)));
            }
        }
        most_ns = max64(most_ns, work_ns);
    }
    return most_ns;
}

/* The range ends as long after the last thread has got all done as it did. */
bool simulate(struct simulation *simulation, const struct edit *edit, const atomic_bool *cancel) {
    const struct graph *graph = edit->graph;
    struct simulator simulator = {simulation, edit, graph, .last_ns = INT64_MIN,
                                  .now_ns = graph->range.start_ns};
    struct stopped stopped = {{0}};
    simulation->circular = 0;
    simulator.failed |= !start(&simulator);
    for (bool goes_on = true; goes_on && !simulator.failed && !cancelled(cancel);) {
        run_round(&simulator, &stopped, cancel);
        goes_on = end_round(&simulator) || break_circle(&simulator);
    }
    int64_t ends_ns[] = {simulator.last_ns, least_length_ns(edit)};
    reduce(&simulator, ends_ns, COUNT_OF(ends_ns), max64);
    reduce(&simulator, &simulation->circular, 1, sum64);
    simulation->length_ns =
        max64(span_ns(graph->range) + (ends_ns[0] == INT64_MIN ? 0 : ends_ns[0] - graph->last_ns), ends_ns[1]);
    vec_free(&stopped.by_event);
    vec_free(&stopped.by_safety);
    free_simulator(&simulator);
    return !simulator.failed && !cancelled(cancel);
}
