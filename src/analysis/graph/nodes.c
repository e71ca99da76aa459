/* nodes.c - cuts each lane into nodes, at its waits and wherever a dependency leads from it. */
#include "analysis/graph/linker.h"

/* The index of a cut is that of a dependency; or this plus that of an added wait; or the lane's last moment. */
#define ADDED_WAIT ((size_t)NO_ID + 1)
#define LAST_MOMENT ((size_t)NO_ID)

struct cutting {
    struct linker *linker;
    timed_index_vec *cuts; /* for each lane */
    bool counts;           /* the first pass only counts the nodes */
};

struct cutter {
    const struct cutting *cutting;
    uint32_t lane, count;
    const struct timed_index *cut, *end;
    int64_t now_ns;
    bool last;
};

static void add_node(struct cutter *cutter, struct wait *wait) {
    struct graph *graph = cutter->cutting->linker->graph;
    uint32_t id = graph->lanes.at[cutter->lane].first_node + cutter->count++;
    if (cutter->cutting->counts) return;
    struct graph_node *node = &graph->nodes.at[id];
    *node = (struct graph_node){cutter->now_ns,     cutter->now_ns,   .lane = cutter->lane,
                                .kind = NO_ID,      .binding = NO_ID, .semaphore = NO_ID,
                                .held_lock = NO_ID, .take = NO_ID,    .last = cutter->last};
    cutter->last = false;
    if (!wait) return;
    if (wait->span.start_ns == cutter->now_ns) wait->node = id;
    node->waits = true;
    node->kind = wait->kind;
    node->keeps_delay = wait->keeps_delay;
    node->timed_out = wait->timed_out;
    if ((node->take = wait->take) != NO_ID) node->competes = true, graph->takes.at[wait->take].node = id;
}

/* What leads from a moment comes after the waits that end then, but before one of no length. */
static void take_cuts(struct cutter *cutter) {
    struct linker *linker = cutter->cutting->linker;
    for (; cutter->cut < cutter->end && cutter->cut->time_ns <= cutter->now_ns; cutter->cut++)
        if (cutter->cut->index >= ADDED_WAIT)
            add_node(cutter, &linker->waits.at[cutter->cut->index - ADDED_WAIT]);
        else if (cutter->cut->index == LAST_MOMENT)
            cutter->last = true;
        else
            linker->dependencies.at[cutter->cut->index].from =
                linker->graph->lanes.at[cutter->lane].first_node + cutter->count;
}

static void cut_until(struct cutter *cutter, int64_t end_ns, struct wait *wait) {
    do {
        take_cuts(cutter);
        int64_t next_ns = cutter->cut < cutter->end ? min64(cutter->cut->time_ns, end_ns) : end_ns;
        if (wait || next_ns > cutter->now_ns) add_node(cutter, wait);
        cutter->now_ns = next_ns;
    } while (cutter->now_ns < end_ns);
}

/* A short wait that depends on nothing is a part of the work around it. */
static void cut_lane(void *context, size_t id, unsigned worker) {
    (void)worker;
    const struct cutting *cutting = context;
    struct linker *linker = cutting->linker;
    struct graph *graph = linker->graph;
    timed_index_vec *cuts = &cutting->cuts[id];
    if (!linker_has(linker, (uint32_t)id)) return;
    if (cutting->counts) linker_sort(linker, cuts);
    struct cutter cutter = {cutting,
                            (uint32_t)id,
                            0,
                            cuts->at,
                            cuts->count ? cuts->at + cuts->count : cuts->at,
                            graph->range.start_ns};
    struct wait *first = linker->waits.at + linker->lanes[id].first_wait;
    for (struct wait *wait = first; wait < linker->waits.at + linker->lanes[id].end_wait; wait++) {
        if (!wait->needed && wait > first && span_ns(wait->span) < graph->least_gap_ns &&
            (wait->kind != NO_ID || wait->span.end_ns < graph->range.end_ns))
            continue;
        cut_until(&cutter, wait->span.start_ns, NULL);
        cut_until(&cutter, wait->span.end_ns, wait);
    }
    cut_until(&cutter, graph->range.end_ns, NULL);
    take_cuts(&cutter);
    add_node(&cutter, NULL);
    graph->lanes.at[id].node_count = cutter.count;
}

/* Each lane's list gets its room at once. */
static void list_cuts(struct linker *linker, timed_index_vec *cuts) {
    vec_each (each, &linker->dependencies)
        if (each->lane != NO_ID && each->crossing != FROM_OTHER_LOADER) cuts[each->lane].count++;
    for (timed_index_vec *own = cuts; own < cuts + linker->graph->lanes.count; own->count = 0, own++)
        if (own->count && !vec_reserve(own, own->count + 1)) linker->failed = true;
    for (size_t id = 0; id < linker->dependencies.count; id++) {
        const struct dependency *each = &linker->dependencies.at[id];
        if (each->lane != NO_ID && each->crossing != FROM_OTHER_LOADER)
            linker_note(linker, &cuts[each->lane], min64(each->time_ns, linker->graph->range.end_ns), id);
    }
    for (size_t id = 0; id < linker->graph->lanes.count; id++)
        if (linker->graph->lanes.at[id].last_ns > INT64_MIN && linker_has(linker, (uint32_t)id))
            linker_note(linker, &cuts[id], linker->graph->lanes.at[id].last_ns, LAST_MOMENT);
    for (size_t id = linker->scanned; id < linker->waits.count; id++)
        if (linker->waits.at[id].lane != NO_ID)
            linker_note(linker, &cuts[linker->waits.at[id].lane], linker->waits.at[id].span.end_ns,
                        ADDED_WAIT + id);
}

/* Of a wait that was cut, the node that holds the time. */
static uint32_t node_of(const struct graph *graph, const struct wait *wait, int64_t time_ns) {
    const struct graph_node *nodes = graph->nodes.at;
    if (wait->lane == NO_ID || nodes[wait->node + 1].start_ns >= time_ns) return wait->node;
    return (uint32_t)(graph_node_at(graph, wait->lane, time_ns - 1) - nodes);
}

/* A collective belongs to no domain. */
static bool leaves_domain(const struct graph *graph, const struct dependency *dependency,
                          const struct wait *wait) {
    return graph->domains > 1 &&
           (dependency->type == DEPENDS_ON_COLLECTIVE ||
            (dependency->lane != NO_ID && wait->lane != NO_ID &&
             graph->lanes.at[dependency->lane].domain != graph->lanes.at[wait->lane].domain));
}

static void find_ends(struct linker *linker) {
    const struct graph *graph = linker->graph;
    vec_each (each, &linker->dependencies) {
        if (each->lane == NO_ID) each->from = linker->waits.at[each->from].node;
        if (each->type == RELEASE || each->crossing == TO_OTHER_LOADER) continue;
        const struct wait *wait = &linker->waits.at[each->to];
        each->to = node_of(graph, wait, each->scenarios & AS_RECORDED ? each->ready_ns : wait->latest_ns);
        if (!each->crossing && leaves_domain(graph, each, wait)) each->crossing = BETWEEN_DOMAINS;
    }
    linker_join_ends(linker);
}

/* The node that lists it: the last of all, for one from another loader. */
static struct graph_node *source_of(const struct graph *graph, const struct dependency *dependency) {
    return dependency->crossing == FROM_OTHER_LOADER ? &vec_last(&graph->nodes)
                                                     : &graph->nodes.at[dependency->from];
}

/* Sorts them by the node that they lead from, and finds each wait's binding one. */
static void place_dependencies(struct linker *linker) {
    struct graph *graph = linker->graph;
    uint32_t count = 0;
    vec_each (each, &linker->dependencies)
        if (each->from != NO_ID) source_of(graph, each)->first_dependency++;
    vec_each (node, &graph->nodes)
        node->first_dependency = count += node->first_dependency;
    if (!vec_reserve(&graph->dependencies, (size_t)count + 1)) linker->failed = true;
    if (linker->failed) return;
    graph->dependencies.count = count;
    for (size_t i = linker->dependencies.count; i-- > 0;) {
        const struct dependency *each = &linker->dependencies.at[i];
        if (each->from == NO_ID) continue;
        uint32_t id = --source_of(graph, each)->first_dependency;
        graph->dependencies.at[id] = *each;
        if (each->type == RELEASE) source_of(graph, each)->competes = true;
        if (each->type == RELEASE || each->crossing == TO_OTHER_LOADER) continue;
        struct graph_node *to = &graph->nodes.at[each->to];
        to->awaits_domain |= each->crossing != WITHIN_DOMAIN;
        if (!(each->scenarios & AS_RECORDED)) continue;
        if (each->ready_ns <= to->release_ns &&
            (to->lane != NO_ID || to->binding != NO_ID || each->ready_ns < to->release_ns))
            continue;
        to->release_ns = each->ready_ns;
        to->binding = id;
    }
}

static void add_barriers(struct linker *linker) {
    struct graph *graph = linker->graph;
    struct graph_node barrier = {.lane = NO_ID,
                                 .kind = NO_ID,
                                 .binding = NO_ID,
                                 .semaphore = NO_ID,
                                 .held_lock = NO_ID,
                                 .take = NO_ID,
                                 .waits = true};
    vec_each (wait, &linker->waits) {
        if (wait->lane == NO_ID) {
            barrier.start_ns = barrier.release_ns = wait->span.end_ns;
            graph->nodes.at[wait->node = (uint32_t)graph->nodes.count++] = barrier;
        } else if (wait->semaphore != NO_ID || wait->polls) {
            struct graph_node *node = &graph->nodes.at[node_of(graph, wait, wait->latest_ns)];
            node->semaphore = wait->semaphore;
            node->competes |= wait->semaphore != NO_ID;
            node->reads = wait->reads;
            node->polls = wait->polls;
            node->delay_ns = wait->period_ns;
        }
    }
    graph->nodes.at[graph->nodes.count++] = barrier;
}

static void mark_holds(const struct linker *linker) {
    vec_each (hold, &linker->holds)
        for (struct graph_node *node =
                 hold->contended ? &linker->graph->nodes.at[linker->waits.at[hold->wait].node] : NULL;
             node && node->start_ns < hold->span.end_ns; node++)
            if (!node->waits ||
                (node->start_ns >= hold->span.start_ns && node[1].start_ns <= hold->span.end_ns))
                node->held_lock = hold->lock;
}

void linker_make_nodes(struct linker *linker) {
    struct graph *graph = linker->graph;
    size_t lanes = graph->lanes.count, count = 0;
    struct cutting cutting = {linker, linker_allocate(linker, lanes, sizeof *cutting.cuts), true};
    if (!cutting.cuts) return;
    list_cuts(linker, cutting.cuts);
    parallel_for(lanes, graph->workers, cut_lane, &cutting);
    vec_each (lane, &graph->lanes) {
        lane->first_node = (uint32_t)count;
        count += lane->node_count;
    }
    size_t room = count + linker->waits.count - linker->scanned + 1;
    linker_expect_memory(linker, room * sizeof(struct graph_node) +
                                     linker->dependencies.count * sizeof(struct dependency));
    if (linker->failed || room >= NO_ID || !vec_reserve(&graph->nodes, room)) linker->failed = true;
    if (!linker->failed) {
        cutting.counts = false;
        graph->nodes.count = count;
        parallel_for(lanes, graph->workers, cut_lane, &cutting);
        add_barriers(linker);
        find_ends(linker);
        place_dependencies(linker);
        mark_holds(linker);
    }
    vec_free(&linker->waits);
    vec_free(&linker->dependencies);
    for (size_t id = 0; id < lanes; id++)
        vec_free(&cutting.cuts[id]);
    free(cutting.cuts);
}
