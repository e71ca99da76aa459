/* locks.c - links from the release of a lock to its next holder, and from a signal to whom it wakes. */
#include "model/facts/edges.h"
#include "model/links/linker.h"

/* At one moment, they happen in this order. */
enum step { RELEASE, SIGNAL, WAKE, ACQUIRE, STEPS };

struct event {
    int64_t time_ns;
    uint32_t lane, wait, thing;
    enum step step;
};

/* A lock or a condition. Those of a process that have no recorded address are one. */
struct thing {
    bool addressed, used, held, shared;
    uint32_t lane; /* that holds it, or last released or signalled it */
    int64_t since_ns, time_ns, held_ns;
};

struct holder {
    int64_t acquired_ns; /* when it last took a lock */
    int64_t locks;       /* how many it holds */
    int64_t early_ns; /* 1 + the time of a release that came before its acquire, since the two have one stamp */
};

struct locking {
    struct linker *linker;
    struct dict ids;
    VEC(struct thing) things;
    VEC(struct event) events;
    struct holder *holders; /* for each lane */
};

static void add_event(struct locking *locking, enum step step, uint32_t lane, int64_t time_ns, uint64_t object,
                      uint32_t wait) {
    uint64_t key[] = {linker_group(locking->linker, lane), object, step == SIGNAL || step == WAKE};
    struct thing *thing = dict_value(&locking->ids, &locking->things, key, sizeof key);
    if (thing) thing->addressed = object;
    locking->linker->failed |=
        !thing || !vec_push(&locking->events,
                            (struct event){time_ns, lane, wait, (uint32_t)(thing - locking->things.at), step});
}

/* Records of locks say all, so the calls of a lane that has them only say which wait each ends. */
static void add_records(struct locking *locking, bool_vec *recorded) {
    struct linker *linker = locking->linker;
    each_edge (edge, i, linker->trace, THREAD_EDGES) {
        if ((edge.type != EDGE_ACQUIRE && edge.type != EDGE_RELEASE) ||
            !span_holds(linker->links->range, edge.from.time_ns) ||
            !linker->links->lanes.at[edge.from.lane].wait_count)
            continue;
        uint32_t wait =
            edge.type == EDGE_ACQUIRE ? linker_call_at(linker, edge.from.lane, edge.from.time_ns, true) : NO_ID;
        if (edge.type == EDGE_ACQUIRE && wait == NO_ID)
            wait = linker_add_wait(linker, edge.from.lane, edge.from.time_ns);
        add_event(locking, edge.type == EDGE_ACQUIRE ? ACQUIRE : RELEASE, edge.from.lane,
                  wait == NO_ID ? edge.from.time_ns : linker->links->waits.at[wait].span.end_ns,
                  ~(uint64_t)edge.object, wait);
        linker->failed |= !flag_set(recorded, edge.from.lane);
    }
}

static void add_calls(struct locking *locking, const bool_vec *recorded) {
    struct linker *linker = locking->linker;
    vec_each (deed, &linker->deeds)
        if (deed->part == PART_SIGNAL ||
            (deed->part == PART_UNLOCK && (deed->object || !flag_at(recorded, deed->lane))))
            add_event(locking, deed->part == PART_SIGNAL ? SIGNAL : RELEASE, deed->lane, deed->time_ns,
                      deed->object, NO_ID);
    for (uint32_t id = 0; id < linker->scanned; id++) {
        struct wait wait = linker->links->waits.at[id];
        struct wait_facts facts = linker->facts.at[id];
        bool condition = facts.part == PART_CONDITION_WAIT;
        uint64_t lock = condition ? facts.mutex : facts.object;
        if (condition) add_event(locking, WAKE, wait.lane, wait.span.end_ns, facts.object, id);
        if ((!lock && flag_at(recorded, wait.lane)) || (condition && facts.object && !lock)) continue;
        if (condition || facts.part == PART_UNLOCK)
            add_event(locking, RELEASE, wait.lane, wait.span.start_ns, lock, NO_ID);
        if (condition || facts.part == PART_LOCK)
            add_event(locking, ACQUIRE, wait.lane, wait.span.end_ns, lock, condition && !lock ? NO_ID : id);
    }
}

static void link_holder(struct locking *locking, const struct event *event, const struct thing *lock) {
    struct linker *linker = locking->linker;
    if (event->wait == NO_ID || !lock->used || lock->lane == event->lane) return;
    struct span span = linker->links->waits.at[event->wait].span;
    /* A release may be logged after the next holder has gone in. */
    int64_t time_ns = lock->held ? event->time_ns : lock->time_ns;
    /* Calls without addresses are on one lock if they never held it together, and held it enough for that to be
     * no chance. */
    bool single = lock->addressed || (!lock->shared && lock->held_ns >= span_ns(linker->links->range) / 10);
    if (lock->held ? span_ns(span) < linker->links->least_gap_ns : !single && time_ns <= span.start_ns) return;
    linker_add(linker, (struct link){.time_ns = time_ns,
                                     .held_ns = lock->since_ns,
                                     .lane = lock->lane,
                                     .to = event->wait,
                                     .name = event->thing,
                                     .type = LINK_LOCK,
                                     .inferred = !lock->addressed});
}

/* The first pass finds out how each lock was used, and the second links. */
static void follow(struct locking *locking, const struct event *event, bool linking) {
    struct thing *thing = &locking->things.at[event->thing];
    struct holder *holder = &locking->holders[event->lane];
    bool short_name = holder->early_ns == event->time_ns + 1;
    bool tracked = thing->addressed || !linking || !thing->shared;
    if (event->step == WAKE) {
        if (linking && thing->used && thing->lane != event->lane &&
            thing->time_ns >= locking->linker->links->waits.at[event->wait].span.start_ns)
            linker_add(locking->linker, (struct link){.time_ns = thing->time_ns,
                                                      .lane = thing->lane,
                                                      .to = event->wait,
                                                      .type = LINK_SIGNAL,
                                                      .inferred = !thing->addressed});
        return;
    }
    if (event->step == ACQUIRE) {
        if (linking)
            link_holder(locking, event, thing);
        else
            thing->shared |= thing->held;
        holder->acquired_ns = event->time_ns;
        holder->locks += !short_name;
        holder->early_ns = 0;
        if (!tracked) return;
        thing->since_ns = event->time_ns;
    } else if (event->step == RELEASE) {
        if (holder->locks)
            holder->locks--;
        else
            holder->early_ns = event->time_ns + 1;
        if (tracked && thing->used && thing->lane != event->lane) return;
        if (!tracked) thing->since_ns = holder->acquired_ns;
        if (!linking && thing->held) thing->held_ns += event->time_ns - thing->since_ns;
    }
    thing->used = true;
    thing->held = event->step == ACQUIRE && !short_name;
    thing->lane = event->lane;
    thing->time_ns = event->time_ns;
}

void linker_add_locks(struct linker *linker) {
    struct locking locking = {.linker = linker,
                              .holders = allocate(linker->trace->lanes.count, sizeof(struct holder))};
    bool_vec recorded = {0};
    keyed_vec order = {0};
    linker->failed |= !locking.holders;
    add_records(&locking, &recorded);
    add_calls(&locking, &recorded);
    for (enum step step = RELEASE; step < STEPS; step++)
        for (size_t i = 0; i < locking.events.count; i++)
            if (locking.events.at[i].step == step) linker_push(linker, &order, locking.events.at[i].time_ns, i);
    linker_sort(linker, &order);
    for (int pass = 0; pass < 2 && !linker->failed; pass++) {
        memset(locking.holders, 0, linker->trace->lanes.count * sizeof *locking.holders);
        vec_each (thing, &locking.things)
            thing->used = thing->held = false;
        vec_each (entry, &order)
            follow(&locking, &locking.events.at[entry->value], pass);
    }
    vec_free(&order);
    vec_free(&recorded);
    vec_free(&locking.things);
    vec_free(&locking.events);
    dict_free(&locking.ids);
    free(locking.holders);
}
