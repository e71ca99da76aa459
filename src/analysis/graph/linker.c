#include "analysis/graph/linker.h"

#include "base/memory.h"

/* Asking the kernel takes as long as building a small graph. */
void linker_expect_memory(struct linker *linker, size_t bytes) {
    enum { LEAST_CHECKED_BYTES = 64 << 20 };
    if (bytes >= LEAST_CHECKED_BYTES && (int64_t)bytes > memory_limit_bytes() - memory_resident_bytes())
        linker->failed = true;
}

void linker_sort(struct linker *linker, timed_index_vec *list) {
    if (sort_pairs(list->at, list->count)) return;
    linker->failed = true;
    list->count = 0;
}

/* Edges come nearly in order, so the answer is mostly just after the last one. */
uint32_t linker_wait_at(struct linker *linker, uint32_t lane, int64_t time_ns) {
    enum { NEAR = 4 };
    struct linked_lane *own = &linker->lanes[lane];
    const struct wait *waits = linker->waits.at;
    uint32_t after = own->recent_wait, far = after + NEAR;
    while (after < own->end_wait && after < far && waits[after].span.start_ns <= time_ns)
        after++;
    while (after > own->first_wait && after + 2 * NEAR > far && waits[after - 1].span.start_ns > time_ns)
        after--;
    if (after == far || after + 2 * NEAR == far)
        after = (uint32_t)FIRST_WHERE(i, own->first_wait, own->end_wait, waits[i].span.start_ns > time_ns);
    own->recent_wait = after;
    return after > own->first_wait && waits[after - 1].span.end_ns >= time_ns ? after - 1 : NO_ID;
}

uint32_t linker_call_at(struct linker *linker, uint32_t lane, int64_t time_ns, bool at_end) {
    const struct wait *waits = linker->waits.at;
    uint32_t found = linker_wait_at(linker, lane, time_ns), best = found;
    for (uint32_t id = found; id != NO_ID && id >= linker->lanes[lane].first_wait &&
                              waits[id].span.end_ns >= time_ns && found - id < 3;
         id--)
        if (waits[id].kind != NO_ID &&
            (waits[best].kind == NO_ID ||
             (at_end && meaning_blocks(kind_meaning(linker->trace, waits[id].kind)))))
            best = id;
    return best;
}

uint32_t linker_add_wait(struct linker *linker, uint32_t lane, int64_t time_ns) {
    struct span range = linker->graph->range;
    if (lane != NO_ID && (!linker_has(linker, lane) || !span_holds(range, time_ns))) return NO_ID;
    if (linker->waits.count < NO_ID / 4 &&
        vec_push(&linker->waits, wait_of((struct span){time_ns, time_ns}, lane, NO_ID)))
        return (uint32_t)linker->waits.count - 1;
    linker->failed = true;
    return NO_ID;
}

uint32_t linker_wait_until(struct linker *linker, uint32_t lane, int64_t time_ns) {
    uint32_t wait = linker_wait_at(linker, lane, time_ns - 1);
    return wait != NO_ID && linker->waits.at[wait].span.end_ns >= time_ns
               ? wait
               : linker_add_wait(linker, lane, time_ns);
}

bool linker_add(struct linker *linker, struct dependency dependency) {
    struct wait *wait = dependency.to == NO_ID ? NULL : &linker->waits.at[dependency.to];
    if (!wait || dependency.time_ns > wait->span.end_ns) return false;
    dependency.time_ns = max64(dependency.time_ns, linker->graph->range.start_ns);
    dependency.ready_ns = clamp64(dependency.ready_ns, dependency.time_ns, wait->span.end_ns);
    if (dependency.scenarios & AS_RECORDED) wait->latest_ns = max64(wait->latest_ns, dependency.ready_ns);
    wait->needed = true;
    if (linker->dependencies.count >= NO_ID / 4) linker->failed = true;
    LINKER_PUSH(linker, &linker->dependencies, dependency);
    return true;
}

/* Each barrier takes the one before it and the arrivals since, which keeps the dependencies as few as the
 * members. */
size_t linker_meet(struct linker *linker, struct dependency model) {
    const timed_index_vec *arrivals = &linker->arrivals;
    struct dependency passed = model;
    size_t taken = 0, early = 0;
    linker_sort(linker, &linker->arrivals);
    linker_sort(linker, &linker->waiters);
    passed.lane = NO_ID;
    vec_each (waiter, &linker->waiters) {
        size_t count = count_until(arrivals, waiter->time_ns);
        if (count > taken) {
            int64_t time_ns = max64(arrivals->at[count - 1].time_ns, linker->graph->range.start_ns);
            model.to = passed.to = linker_add_wait(linker, NO_ID, time_ns);
            if (passed.from != NO_ID) linker_add(linker, passed);
            for (; taken < count; taken++) {
                model.time_ns = model.ready_ns = arrivals->at[taken].time_ns;
                model.lane = (uint32_t)arrivals->at[taken].index;
                linker_add(linker, model);
            }
            passed.from = passed.to;
            passed.time_ns = passed.ready_ns = time_ns;
        }
        passed.to = (uint32_t)waiter->index;
        if (passed.from != NO_ID) linker_add(linker, passed);
        early += taken < arrivals->count && passed.to != NO_ID;
    }
    linker->arrivals.count = linker->waiters.count = 0;
    return early;
}

uint32_t linker_add_semaphore(struct linker *linker, bool lock, unsigned scenarios) {
    LINKER_PUSH(linker, &linker->graph->semaphores, (struct semaphore){lock, (uint8_t)scenarios});
    linker->graph->open |= ~scenarios & (TIGHT | LOOSE);
    return (uint32_t)linker->graph->semaphores.count - 1;
}

void linker_release(struct linker *linker, uint32_t lane, int64_t time_ns, uint32_t semaphore, uint32_t units) {
    LINKER_PUSH(
        linker, &linker->dependencies,
        (struct dependency){time_ns, time_ns, NO_ID, semaphore, lane, units, RELEASE, LIKELY | TIGHT | LOOSE});
}

void linker_pool_signals(struct linker *linker, const timed_index_vec *dependencies) {
    uint32_t semaphore = linker_add_semaphore(linker, false, LIKELY | LOOSE);
    vec_each (entry, dependencies) {
        struct dependency *signal = &linker->dependencies.at[entry->index];
        if (linker->waits.at[signal->to].semaphore != NO_ID || !linker_has(linker, signal->lane)) continue;
        signal->scenarios = TIGHT | AS_RECORDED;
        linker->waits.at[signal->to].semaphore = semaphore;
        linker_release(linker, signal->lane, signal->time_ns, semaphore, 1);
    }
}

int takes_compare(const void *a, const void *b) {
    const struct take_at *first = a, *second = b;
    return first->lane != second->lane ? compare64(first->lane, second->lane)
                                       : compare64(first->time_ns, second->time_ns);
}

/* A lane is in one queue at a time. */
void linker_add_queue(struct linker *linker, take_vec *takes, unsigned scenarios) {
    struct graph *graph = linker->graph;
    timed_index_vec items = {0};
    vec_sort(takes, takes_compare);
    bool shared = takes->count && takes->at->lane != vec_last(takes).lane;
    for (size_t first = 0, end = 0; shared && first < takes->count && !linker->failed; first = end) {
        struct linked_lane *lane = &linker->lanes[takes->at[first].lane];
        while (end < takes->count && takes->at[end].lane == takes->at[first].lane)
            end++;
        if (takes->at[first].time_ns <= lane->queued_ns) continue;
        lane->queued_ns = takes->at[end - 1].time_ns;
        uint32_t exit = (uint32_t)(graph->takes.count + end - first - 1);
        for (const struct take_at *take = takes->at + first; take < takes->at + end; take++) {
            uint32_t wait = linker_add_wait(linker, take->lane,
                                            clamp64(take->time_ns, graph->range.start_ns, graph->range.end_ns));
            if (wait != NO_ID) linker->waits.at[wait].take = (uint32_t)graph->takes.count;
            if (graph->takes.count != exit) linker_note(linker, &items, take->order_ns, graph->takes.count);
            LINKER_PUSH(linker, &graph->takes,
                        (struct take){take->order_ns, NO_ID, (uint32_t)graph->queues.count, exit});
        }
    }
    linker_sort(linker, &items);
    uint32_t first = (uint32_t)graph->items.count;
    vec_each (item, &items)
        LINKER_PUSH(linker, &graph->items, (uint32_t)item->index);
    if (shared)
        LINKER_PUSH(linker, &graph->queues,
                    (struct work_queue){first, (uint32_t)graph->items.count, (uint8_t)scenarios});
    if (shared) graph->open |= ~scenarios & TIGHT;
    vec_free(&items);
    takes->count = 0;
}

struct dependency linker_from_send(struct linker *linker, struct edge_end send, size_t edge, uint32_t *call) {
    *call = linker_call_at(linker, send.lane, send.time_ns, false);
    if (*call != NO_ID && linker->waits.at[*call].part == PART_NONE) *call = NO_ID;
    if (*call != NO_ID) send.time_ns = linker->waits.at[*call].span.start_ns;
    if (!graph_has_lane(linker->graph, send.lane)) linker_told_time(linker, edge, &send.time_ns);
    return dependency_on(DEPENDS_ON_MESSAGE, send.lane, send.time_ns, NO_ID, false);
}
