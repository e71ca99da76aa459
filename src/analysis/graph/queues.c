/* queues.c - finds where the next item of work goes to whoever is free: in dynamic loops, among threads that
 * wait on one object, among a master's workers, and among child processes. */
#include "analysis/graph/linker.h"

/* A thread's takes from one meeting of its team to the next. */
struct run {
    struct span span, meeting;
    size_t first, end;
    uint32_t group;
};

static int compare_runs(const void *a, const void *b) {
    const struct run *first = a, *second = b;
    int order = compare64(first->group, second->group);
    if (!order) order = compare64(first->span.start_ns, second->span.start_ns);
    return order ? order : compare64((int64_t)first->first, (int64_t)second->first);
}

/* The lane's first wait from that time on that is for more than a lock or a file. `wait` only moves on. */
static struct span next_meeting(const struct linker *linker, uint32_t lane, uint32_t *wait, int64_t time_ns) {
    for (*wait = (uint32_t)max_size(*wait, linker->lanes[lane].first_wait + 1);
         *wait < linker->lanes[lane].end_wait; ++*wait) {
        const struct wait *own = &linker->waits.at[*wait];
        if (own->span.start_ns >= time_ns && (own->kind == NO_ID || own->part == PART_BARRIER ||
                                              own->part == PART_PARALLEL || own->part == PART_FORK))
            return own->span;
    }
    return (struct span){INT64_MAX, INT64_MAX};
}

/* Runs are one loop if they overlap, or end in the same meeting. */
static void add_loops(struct linker *linker, take_vec *queue) {
    take_vec takes = {0};
    VEC(struct run) runs = {0};
    each_edge_in_scope (edge, i, linker, THREAD_EDGES)
        if (edge.type == EDGE_TAKE && span_holds(linker->graph->range, edge.from.time_ns) &&
            linker_has(linker, edge.from.lane))
            LINKER_PUSH(linker, &takes, (struct take_at){edge.from.time_ns, edge.from.time_ns, edge.from.lane});
    for (uint32_t lane = 0; lane < linker->trace->lanes.count; lane++)
        vec_each (action, &linker->lanes[lane].actions)
            if (action->part == PART_TAKE)
                LINKER_PUSH(linker, &takes, (struct take_at){action->time_ns, action->time_ns, lane});
    vec_sort(&takes, takes_compare);
    uint32_t wait = 0;
    for (size_t i = 0; i < takes.count && !linker->failed; i++) {
        struct take_at take = takes.at[i];
        if (!i || takes.at[i - 1].lane != take.lane || vec_last(&runs).meeting.start_ns < take.time_ns)
            LINKER_PUSH(linker, &runs,
                        (struct run){{take.time_ns},
                                     next_meeting(linker, take.lane, &wait, take.time_ns),
                                     i,
                                     i,
                                     linker_group(linker, take.lane)});
        if (runs.count) vec_last(&runs).span.end_ns = take.time_ns, vec_last(&runs).end++;
    }
    vec_sort(&runs, compare_runs);
    int64_t end_ns = INT64_MIN, met_ns = INT64_MAX;
    vec_each (run, &runs) {
        if (!vec_append(queue, takes.at + run->first, run->end - run->first)) linker->failed = true;
        end_ns = max64(end_ns, run->span.end_ns);
        met_ns = min64(met_ns, run->meeting.end_ns);
        if (run < &vec_last(&runs) && run[1].group == run->group &&
            (run[1].span.start_ns < end_ns || run[1].meeting.start_ns <= met_ns))
            continue;
        linker_add_queue(linker, queue, ALWAYS);
        end_ns = INT64_MIN, met_ns = INT64_MAX;
    }
    vec_free(&takes);
    vec_free(&runs);
}

static void add_take(struct linker *linker, take_vec *queue, uint32_t id) {
    const struct wait *wait = &linker->waits.at[id];
    LINKER_PUSH(linker, queue, (struct take_at){wait->span.start_ns, wait->span.end_ns, wait->lane});
}

/* The signals, by index, that have ended waits in one place. A signal that ends several waits is for all of
 * them, and one from a thread that waits there itself is its turn to go on; any other is for whoever comes
 * first. */
static void add_waiters(struct linker *linker, timed_index_vec *signals, bool *waits_there, take_vec *queue) {
    const struct dependency *all = linker->dependencies.at;
    timed_index_vec free_for_all = {0};
    linker_sort(linker, signals);
    vec_each (signal, signals)
        waits_there[linker->waits.at[all[signal->index].to].lane] = true;
    vec_each (signal, signals) {
        bool shared = (signal > signals->at && signal[-1].time_ns == signal->time_ns) ||
                      (signal < &vec_last(signals) && signal[1].time_ns == signal->time_ns);
        if (shared || waits_there[all[signal->index].lane]) continue;
        LINKER_PUSH(linker, &free_for_all, *signal);
        add_take(linker, queue, all[signal->index].to);
    }
    vec_each (signal, signals)
        waits_there[linker->waits.at[all[signal->index].to].lane] = false;
    if (free_for_all.count > 1) linker_pool_signals(linker, &free_for_all);
    linker_add_queue(linker, queue, LIKELY | LOOSE);
    vec_free(&free_for_all);
}

/* A place is an object, and the function that waits on it. */
static void add_shared_waits(struct linker *linker, take_vec *queue) {
    struct dict ids = {0};
    VEC(timed_index_vec) places = {0};
    bool *waits_there = allocate(linker->trace->lanes.count, sizeof *waits_there);
    for (size_t i = 0; i < linker->dependencies.count; i++) {
        const struct dependency *each = &linker->dependencies.at[i];
        if ((each->type != DEPENDS_ON_SIGNAL && each->type != DEPENDS_ON_JOIN) || each->lane == NO_ID) continue;
        const struct wait *wait = &linker->waits.at[each->to];
        if (wait->kind == NO_ID || (each->type == DEPENDS_ON_JOIN && wait->object != ANY_CHILD)) continue;
        uint64_t key[] = {linker_group(linker, wait->lane), wait->object, wait->kind, wait->caller};
        timed_index_vec *place = dict_value(&ids, &places, key, sizeof key);
        if (place) linker_note(linker, place, each->time_ns, i);
        if (!place || !waits_there) linker->failed = true;
    }
    vec_each (place, &places) {
        if (waits_there) add_waiters(linker, place, waits_there, queue);
        vec_free(place);
    }
    free(waits_there);
    vec_free(&places);
    dict_free(&ids);
}

/* A master takes requests from several workers in the order in which they were sent, and answers each before it
 * takes the next. `messages` are those that it sends and receives, by index and in its order. */
static void add_master(struct linker *linker, uint32_t master, const timed_index_vec *messages,
                       take_vec *queue) {
    timed_index_vec requests = {0};
    size_t in_order = 0;
    for (const struct timed_index *message = messages->at + 1; message < messages->at + messages->count;
         message++) {
        const struct dependency *request = &linker->dependencies.at[message[-1].index],
                                *answer = &linker->dependencies.at[message->index];
        if (request->lane == master || answer->lane != master ||
            linker->waits.at[answer->to].lane != request->lane)
            continue;
        in_order += !requests.count || vec_last(&requests).time_ns <= request->time_ns;
        linker_note(linker, &requests, request->time_ns, message[-1].index);
        add_take(linker, queue, answer->to);
    }
    bool several = false;
    vec_each (take, queue)
        several |= take->lane != queue->at->lane;
    if (several && (double)in_order >= (double)messages->count / 2 * MOST_SHARE) {
        vec_each (take, queue)
            if (linker->graph->lanes.at[take->lane].domain != linker->graph->lanes.at[master].domain)
                linker_unite_domains(linker);
        linker_pool_signals(linker, &requests);
        linker_add_queue(linker, queue, LIKELY | LOOSE);
    }
    queue->count = 0;
    vec_free(&requests);
}

static const struct wait *receive_of(const struct linker *linker, const struct dependency *dependency) {
    const struct wait *wait = dependency->type == DEPENDS_ON_MESSAGE ? &linker->waits.at[dependency->to] : NULL;
    return wait && wait->part == PART_RECEIVE ? wait : NULL;
}

/* For each lane, how many others receive from it alone. Returns whether any has several, and hears from
 * several. */
static bool count_workers(struct linker *linker, int64_t *workers) {
    size_t count = linker->trace->lanes.count;
    uint32_t *partners = linker_allocate(linker, count, sizeof *partners); /* 1 + the lane; NO_ID for several */
    bool several = false;
    if (!partners) return false;
    vec_each (each, &linker->dependencies) {
        const struct wait *wait = receive_of(linker, each);
        uint32_t *partner = wait ? &partners[wait->lane] : NULL;
        if (partner) *partner = !*partner || *partner == each->lane + 1 ? each->lane + 1 : NO_ID;
    }
    for (size_t lane = 0; lane < count; lane++)
        if (partners[lane] && partners[lane] != NO_ID) workers[partners[lane] - 1]++;
    linker_reduce(linker, workers, count, sum64);
    for (size_t lane = 0; lane < count; lane++)
        several |= workers[lane] > 1 && partners[lane] == NO_ID;
    free(partners);
    return linker_any(linker, several);
}

/* Only a lane that is the one partner of several others can be a master. It takes all their messages to tell.
 */
static void add_masters(struct linker *linker, take_vec *queue) {
    size_t count = linker->trace->lanes.count;
    int64_t *workers = linker_allocate(linker, count, sizeof *workers);
    bool any = workers && count_workers(linker, workers);
    linker->indivisible |= any && linker->graph->communicator;
    timed_index_vec *messages =
        any && !linker->indivisible ? linker_allocate(linker, count, sizeof *messages) : NULL;
    for (size_t index = 0; messages && index < linker->dependencies.count; index++) {
        const struct dependency *each = &linker->dependencies.at[index];
        const struct wait *wait = receive_of(linker, each);
        if (wait && workers[each->lane] > 1) linker_note(linker, &messages[each->lane], each->time_ns, index);
        if (wait && workers[wait->lane] > 1)
            linker_note(linker, &messages[wait->lane], wait->span.start_ns, index);
    }
    for (uint32_t lane = 0; messages && lane < count; lane++) {
        linker_sort(linker, &messages[lane]);
        if (messages[lane].count) add_master(linker, lane, &messages[lane], queue);
        vec_free(&messages[lane]);
    }
    free(messages);
    free(workers);
}

void linker_add_queues(struct linker *linker) {
    take_vec queue = {0};
    add_loops(linker, &queue);
    add_shared_waits(linker, &queue);
    add_masters(linker, &queue);
    vec_free(&queue);
}
