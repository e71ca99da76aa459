/* locks.c - finds who held which lock when, and makes each lock a semaphore. */
#include "analysis/graph/linker.h"

struct lock_event {
    int64_t time_ns;
    uint64_t object;
    uint32_t lane;
    uint32_t wait; /* that a taking ends; NO_ID for one that did not wait */
    enum {
        TAKES,
        RELEASES,
        PAUSES /* for a condition: releases it now, and takes it at the end of the wait */
    } type;
};

/* A lock while its holds are gone through in order of time. */
struct lock {
    uint32_t semaphore;
    uint32_t next;           /* 1 + the next of its process, among those without an address */
    uint32_t writer, reader; /* 1 + the last hold of each sort; of readers, the last to end */
    int64_t wanted_ns;       /* going back in time: when the first of those who come later asked for it */
};

struct locking {
    struct linker *linker;
    VEC(struct lock_event) events;
    struct dict ids;
    VEC(struct lock) locks;
    bool_vec recorded; /* lanes whose records say all */
};

static void list_events(struct locking *locking) {
    struct linker *linker = locking->linker;
    each_edge_in_scope (edge, i, linker, THREAD_EDGES) {
        uint32_t lane = edge.from.lane;
        if ((edge.type != EDGE_ACQUIRE && edge.type != EDGE_RELEASE) ||
            !span_holds(linker->graph->range, edge.from.time_ns) || !linker_has(linker, lane))
            continue;
        uint32_t id = edge.type == EDGE_ACQUIRE ? linker_call_at(linker, lane, edge.from.time_ns, true) : NO_ID;
        if (id != NO_ID && linker->waits.at[id].part != PART_LOCK &&
            linker->waits.at[id].span.end_ns > edge.from.time_ns + WAKE_UP_NS)
            id = NO_ID;
        LINKER_PUSH(linker, &locking->events,
                    (struct lock_event){id == NO_ID ? edge.from.time_ns : linker->waits.at[id].span.end_ns,
                                        ~(uint64_t)edge.object, lane, id,
                                        edge.type == EDGE_ACQUIRE ? TAKES : RELEASES});
        if (!flag_set(&locking->recorded, lane)) linker->failed = true;
    }
    for (uint32_t lane = 0; lane < linker->trace->lanes.count; lane++)
        vec_each (action, &linker->lanes[lane].actions)
            if (action->part == PART_UNLOCK && (action->object || !flag_at(&locking->recorded, lane)))
                LINKER_PUSH(linker, &locking->events,
                            (struct lock_event){action->time_ns, action->object, lane, NO_ID, RELEASES});
    for (uint32_t id = 0; id < linker->scanned; id++) {
        const struct wait *wait = &linker->waits.at[id];
        uint64_t object = wait->part == PART_CONDITION_WAIT ? wait->mutex : wait->object;
        if (!object && flag_at(&locking->recorded, wait->lane)) continue;
        if ((wait->part == PART_LOCK || wait->part == PART_READ_LOCK) && !wait->timed_out)
            LINKER_PUSH(linker, &locking->events,
                        (struct lock_event){wait->span.end_ns, object, wait->lane, id, TAKES});
        else if (wait->part == PART_UNLOCK || wait->part == PART_CONDITION_WAIT)
            LINKER_PUSH(linker, &locking->events,
                        (struct lock_event){wait->span.start_ns, object, wait->lane, id,
                                            wait->part == PART_UNLOCK ? RELEASES : PAUSES});
    }
}

static int compare_events(const void *a, const void *b) {
    const struct lock_event *first = a, *second = b;
    int order = compare64(first->lane, second->lane);
    if (!order) order = compare64(first->time_ns, second->time_ns);
    return order ? order : compare64(first->type, second->type);
}

/* The newest that is open on that lock; but rather none that has only just begun, since a release and the next
 * taking may have one stamp. */
static struct hold *close_hold(struct linker *linker, id_vec *open, const struct lock_event *event) {
    size_t found = SIZE_MAX;
    for (size_t i = open->count; i-- > 0 && open->count - i <= MOST_SEARCHED;) {
        const struct hold *hold = &linker->holds.at[open->at[i]];
        if (hold->object != event->object && (event->object || event->type != PAUSES)) continue;
        if (found == SIZE_MAX || hold->span.start_ns < event->time_ns) found = i;
        if (hold->span.start_ns < event->time_ns) break;
    }
    if (found == SIZE_MAX) return NULL;
    struct hold *hold = &linker->holds.at[open->at[found]];
    memmove(open->at + found, open->at + found + 1, (--open->count - found) * sizeof *open->at);
    hold->span.end_ns = event->time_ns;
    hold->released = true;
    return hold;
}

static void list_holds(struct locking *locking) {
    struct linker *linker = locking->linker;
    id_vec open = {0};
    vec_sort(&locking->events, compare_events);
    vec_each (event, &locking->events) {
        if (event > locking->events.at && event[-1].lane != event->lane) open.count = 0;
        const struct hold *closed = event->type == TAKES ? NULL : close_hold(linker, &open, event);
        const struct wait *wait = event->wait == NO_ID ? NULL : &linker->waits.at[event->wait];
        if (event->type != TAKES && (event->type == RELEASES || !closed || !wait)) continue;
        int64_t time_ns = wait ? wait->span.end_ns : event->time_ns;
        struct hold hold = {{time_ns, time_ns},
                            wait && !closed ? wait->span.start_ns : time_ns,
                            closed ? closed->object : event->object,
                            event->lane,
                            closed ? NO_ID : event->wait,
                            .reads = wait && wait->part == PART_READ_LOCK};
        if (!vec_push(&linker->holds, hold) || !vec_push(&open, (uint32_t)linker->holds.count - 1))
            linker->failed = true;
    }
    vec_free(&open);
}

static int compare_holds(const void *a, const void *b, void *context) {
    const struct lane *lanes = ((const struct trace *)context)->lanes.at;
    const struct hold *first = a, *second = b;
    int order = compare64(first->span.start_ns, second->span.start_ns);
    if (!order) order = compare64(first->span.end_ns, second->span.end_ns);
    return order ? order : compare64(lanes[first->lane].place, lanes[second->lane].place);
}

/* The last of the lock's holds that excludes this one, or NULL. */
static struct hold *rival_of(const struct linker *linker, const struct lock *lock, const struct hold *hold) {
    uint32_t last = !hold->reads && lock->reader > lock->writer ? lock->reader : lock->writer;
    return last ? &linker->holds.at[last - 1] : NULL;
}

/* Without an address, it is on the lock that was released while it waited; or else on one that is free, and
 * rather its thread's last. So there are as few locks as the times allow. */
static uint32_t find_lock(struct locking *locking, const struct hold *hold) {
    uint64_t key[] = {linker_group(locking->linker, hold->lane), hold->object, 0};
    struct lock *lock = dict_value(&locking->ids, &locking->locks, key, sizeof key), *best = NULL, *last = NULL;
    int64_t best_ns = INT64_MIN;
    if (!lock || hold->object) return lock ? (uint32_t)(lock - locking->locks.at) : NO_ID;
    for (; lock; last = lock, lock = lock->next ? &locking->locks.at[lock->next - 1] : NULL, key[2]++) {
        const struct hold *rival = rival_of(locking->linker, lock, hold);
        int64_t free_ns = rival ? rival->span.end_ns : INT64_MIN,
                rank_ns = rival && rival->lane == hold->lane ? hold->request_ns : free_ns;
        if (free_ns <= hold->span.start_ns && rank_ns >= best_ns) best = lock, best_ns = rank_ns;
    }
    if (best || key[2] == MOST_SEARCHED) return (uint32_t)((best ? best : last) - locking->locks.at);
    size_t before = (size_t)(last - locking->locks.at);
    if (!dict_value(&locking->ids, &locking->locks, key, sizeof key)) return NO_ID;
    return (locking->locks.at[before].next = (uint32_t)locking->locks.count) - 1;
}

/* A release may be logged after the next holder has gone in, or not at all. */
static void follow_hold(struct locking *locking, struct hold *hold) {
    struct linker *linker = locking->linker;
    if ((hold->lock = find_lock(locking, hold)) == NO_ID) linker->failed = true;
    if (hold->lock == NO_ID) return;
    struct lock *lock = &locking->locks.at[hold->lock];
    struct hold *rival = rival_of(linker, lock, hold);
    if (!lock->writer && !lock->reader)
        *lock = (struct lock){linker_add_semaphore(linker, true, hold->object ? ALWAYS : LIKELY | TIGHT),
                              lock->next, .wanted_ns = INT64_MAX};
    if (rival && rival->lane == hold->lane && rival->span.end_ns > hold->span.start_ns) {
        hold->lock = NO_ID; /* a recursive one */
        return;
    }
    if (hold->wait == NO_ID) hold->wait = linker_add_wait(linker, hold->lane, hold->span.start_ns);
    if (rival && rival->lane != hold->lane) {
        if (rival->span.end_ns > hold->span.start_ns ||
            (!rival->released && hold->span.start_ns - hold->request_ns >= linker->graph->least_gap_ns))
            rival->span.end_ns = hold->span.start_ns;
        struct dependency handed =
            dependency_on(DEPENDS_ON_LOCK, rival->lane, rival->span.end_ns, hold->wait, !hold->object);
        handed.name = lock->semaphore;
        handed.scenarios = !hold->object ? AS_RECORDED | LOOSE : AS_RECORDED;
        if (handed.time_ns > hold->request_ns) linker_add(linker, handed);
    }
    uint32_t number = (uint32_t)(hold - linker->holds.at) + 1;
    if (!hold->reads)
        lock->writer = number;
    else if (lock->reader <= lock->writer || (hold - (number - lock->reader))->span.end_ns < hold->span.end_ns)
        lock->reader = number;
}

/* A recorder leaves out takings that come too fast. But while somebody waited, the lock was never free for long
 * enough; so a hold that did not have to wait begins when the one before it ended. */
static void fill_holds(struct linker *linker) {
    struct dict ids = {0};
    VEC(struct queue_on_lock {
        struct hold *next;
        int64_t wanted_ns;
    })
    locks = {0};
    for (size_t i = linker->holds.count; i-- > 0 && !linker->failed;) {
        struct hold *hold = &linker->holds.at[i];
        uint64_t key[] = {linker_group(linker, hold->lane), hold->object};
        struct queue_on_lock *lock = hold->object ? dict_value(&ids, &locks, key, sizeof key) : NULL;
        if (hold->object && !lock) linker->failed = true;
        if (!lock) continue;
        struct hold *next = lock->next;
        if (next && next->wait == NO_ID && lock->wanted_ns < next->span.start_ns &&
            hold->span.end_ns < next->span.start_ns)
            next->request_ns = next->span.start_ns = max64(hold->span.end_ns, lock->wanted_ns);
        *lock =
            (struct queue_on_lock){hold, next ? min64(lock->wanted_ns, hold->request_ns) : hold->request_ns};
    }
    vec_free(&locks);
    dict_free(&ids);
}

void linker_add_locks(struct linker *linker) {
    struct locking locking = {.linker = linker};
    list_events(&locking);
    list_holds(&locking);
    vec_sort_with(&linker->holds, compare_holds, linker->trace);
    fill_holds(linker);
    vec_each (hold, &linker->holds)
        follow_hold(&locking, hold);
    for (size_t i = linker->holds.count; i-- > 0 && !linker->failed;) {
        struct hold *hold = &linker->holds.at[i];
        if (hold->lock >= locking.locks.count || hold->wait == NO_ID ||
            linker->waits.at[hold->wait].semaphore != NO_ID)
            continue;
        struct lock *lock = &locking.locks.at[hold->lock];
        struct wait *wait = &linker->waits.at[hold->wait];
        hold->contended = lock->wanted_ns < hold->span.end_ns;
        if (wait->latest_ns > hold->request_ns) lock->wanted_ns = min64(lock->wanted_ns, hold->request_ns);
        hold->lock = wait->semaphore = lock->semaphore;
        wait->reads = hold->reads;
        wait->needed = true;
        linker_release(linker, hold->lane, hold->span.end_ns, lock->semaphore, hold->reads ? 1 : LOCK_UNITS);
    }
    vec_free(&locking.events);
    vec_free(&locking.locks);
    vec_free(&locking.recorded);
    dict_free(&locking.ids);
}
