/* polling.c - a thread that looks again and again, with a sleep, a time-out or a test between, is in one wait.
 */
#include "analysis/graph/linker.h"

static bool is_fruitless(const struct wait *wait) {
    return wait->part == PART_SLEEP || wait->part == PART_TEST ||
           (wait->timed_out && wait->part != PART_IO && wait->part != PART_BUFFER_WRITE);
}

static bool repeats(const struct linker *linker, const struct wait *before, const struct wait *wait) {
    int64_t between_ns = wait->span.start_ns - before->span.end_ns;
    return before->period_ns && !wait->follows_source && before->kind == wait->kind &&
           before->caller == wait->caller &&
           between_ns <= (wait->part == PART_TEST ? linker->graph->least_gap_ns
                                                  : part_of_ns(before->period_ns, SMALL_SHARE));
}

static void note_source(struct linker *linker, uint32_t lane, int64_t time_ns) {
    const struct linked_lane *own = &linker->lanes[lane];
    size_t next = FIRST_WHERE(i, own->first_wait, own->end_wait, linker->waits.at[i].span.start_ns >= time_ns);
    for (size_t i = next;
         i < min_size(next + 2, own->end_wait) && (i == next || linker->waits.at[next].kind == NO_ID); i++)
        linker->waits.at[i].follows_source = true;
}

/* A thread that lets another go on between two looks has found what it was looking for. */
static void note_sources(struct linker *linker) {
    each_edge_in_scope (edge, i, linker, THREAD_EDGES)
        if (edge.from.lane != edge.to.lane) note_source(linker, edge.from.lane, edge.from.time_ns);
    for (uint32_t lane = 0; lane < linker->trace->lanes.count; lane++)
        vec_each (action, &linker->lanes[lane].actions)
            if (action->part != PART_UNLOCK) note_source(linker, lane, action->time_ns);
}

/* A short gap between two looks belongs to them. */
void linker_join_repeats(struct linker *linker) {
    struct wait *waits = linker->waits.at;
    uint32_t kept = 0;
    bool any = false;
    vec_each (wait, &linker->waits)
        any |= is_fruitless(wait) || wait->timed_out;
    if (!any) return;
    note_sources(linker);
    for (uint32_t id = 0; id < linker->trace->lanes.count; id++) {
        struct linked_lane *lane = &linker->lanes[id];
        uint32_t first = kept;
        int64_t *last_ns = &linker->graph->lanes.at[id].last_ns;
        for (uint32_t i = lane->first_wait; i < lane->end_wait; i++, kept++) {
            if (kept != i) waits[kept] = waits[i];
            struct wait *wait = &waits[kept];
            if (wait->kind == NO_ID) continue;
            if (is_fruitless(wait)) wait->period_ns = max64(span_ns(wait->span), 1);
            uint32_t back = kept > first + 1 && waits[kept - 1].kind == NO_ID ? 2 : 1;
            if (kept < first + back || !repeats(linker, wait - back, wait)) continue;
            wait->span.start_ns = waits[kept - back].span.start_ns;
            if (*last_ns > wait->span.start_ns && *last_ns < wait->span.end_ns) *last_ns = wait->span.start_ns;
            waits[kept -= back] = *wait;
        }
        lane->first_wait = lane->recent_wait = first;
        lane->end_wait = kept;
    }
    linker->waits.count = linker->scanned = kept;
    vec_each (wait, &linker->waits) {
        if (wait->part == PART_TEST) wait->part = PART_COMPLETION;
        wait->explained = wait->timed_out;
    }
}

static bool sleeps(const struct linker *linker, const struct wait *wait) {
    return wait->part == PART_SLEEP ||
           (wait->period_ns && wait->timed_out && linker->graph->lanes.at[wait->lane].negligible);
}

static int compare_places(const void *a, const void *b, void *context) {
    const struct lane *lanes = ((const struct trace *)context)->lanes.at;
    return compare64(lanes[((const struct timed_index *)a)->index].place,
                     lanes[((const struct timed_index *)b)->index].place);
}

/* The moments at which a thread has finished some real work: it begins to wait, or says that it has. */
static void list_events(struct linker *linker, timed_index_vec *events) {
    for (uint32_t id = 1; id < linker->scanned; id++) {
        const struct wait *wait = &linker->waits.at[id];
        const struct linked_lane *lane = &linker->lanes[wait->lane];
        int64_t from_ns = wait[-1].span.end_ns + linker->graph->least_gap_ns, time_ns = wait->span.start_ns;
        if (wait[-1].lane != wait->lane || time_ns < from_ns || linker->graph->lanes.at[wait->lane].negligible)
            continue;
        size_t end = FIRST_WHERE(i, 0, lane->actions.count, lane->actions.at[i].time_ns > time_ns);
        for (size_t i = end; i-- > 0 && lane->actions.at[i].time_ns >= from_ns;)
            if (lane->actions.at[i].part == PART_SIGNAL || lane->actions.at[i].part == PART_SEMAPHORE_POST)
                linker_note(linker, events, lane->actions.at[i].time_ns, wait->lane);
        linker_note(linker, events, time_ns, wait->lane);
    }
    LINKER_GATHER(linker, events);
    vec_sort_with(events, compare_places, linker->trace); /* so that the lane decides between equal times */
    linker_sort(linker, events);
}

/* Whoever sleeps while others wait for its lock is not looking for them. */
static void mark_waits_under_locks(struct linker *linker) {
    vec_each (hold, &linker->holds) {
        const struct linked_lane *lane = &linker->lanes[hold->lane];
        for (size_t i = hold->contended ? FIRST_WHERE(j, lane->first_wait, lane->end_wait,
                                                      linker->waits.at[j].span.end_ns > hold->span.start_ns)
                                        : lane->end_wait;
             i < lane->end_wait && linker->waits.at[i].span.end_ns <= hold->span.end_ns; i++)
            linker->waits.at[i].under_lock = true;
    }
}

/* What a sleeper was looking for is the last such event during its last sleep. Without one, a sleep inside a
 * function may stand for that function's work. */
void linker_add_polling(struct linker *linker) {
    timed_index_vec events = {0};
    bool any = false;
    for (uint32_t id = 0; id < linker->scanned && !any; id++)
        any = sleeps(linker, &linker->waits.at[id]);
    if (!linker_any(linker, any)) return;
    mark_waits_under_locks(linker);
    list_events(linker, &events);
    for (uint32_t id = 0; id < linker->scanned; id++) {
        struct wait *wait = &linker->waits.at[id];
        if (!sleeps(linker, wait)) continue;
        wait->explained = true;
        size_t last = count_until(&events, wait->span.end_ns) - 1;
        if (last != SIZE_MAX && !wait->under_lock &&
            events.at[last].time_ns > wait->span.end_ns - wait->period_ns &&
            events.at[last].index != wait->lane)
            wait->polls = linker_add(linker, dependency_on(DEPENDS_ON_SIGNAL, (uint32_t)events.at[last].index,
                                                           events.at[last].time_ns, id, true));
        else if (wait_is_of_class(linker, wait, CLASS_WORK) && wait->caller != NO_ID && !wait->needed)
            wait->span.end_ns = wait->span.start_ns;
    }
    vec_free(&events);
}
