/* guesses.c - where no rule has explained a wait, it is taken to have been ended by what ended just before; or,
 * if that is long ago and another lane is at work, by that lane. The same finds who posted a message for an
 * idle thread. */
#include "analysis/graph/linker.h"
#include "model/facts/states.h"
#include "model/intervals/walk.h"
#include "model/slots.h"

struct query {
    uint32_t wait, message;     /* what it is for; the other is NO_ID */
    struct timed_index ended;   /* the last work to end by the time asked about, with its lane */
    struct timed_index working; /* of the work that began before that time, the last to end */
};

/* Lanes that may have let each other go on. */
struct circle {
    timed_index_vec asked; /* times, with their queries */
    id_vec lanes;
};

struct guessing {
    struct linker *linker;
    VEC(struct query) queries;
    struct circle *circles;
    uint32_t *circle_of_group;
};

static struct circle *circle_of(const struct guessing *guessing, uint32_t lane) {
    return &guessing->circles[guessing->circle_of_group[linker_group(guessing->linker, lane)]];
}

/* An owner; or its team, where processes show no other way to deal with each other; or all of a recording. */
static void form_circles(struct guessing *guessing) {
    struct linker *linker = guessing->linker;
    const struct trace *trace = linker->trace;
    uint32_t *circles = guessing->circle_of_group;
    bool communicates = message_count(trace);
    vec_each (kind, &trace->kinds)
        communicates |= kind->meaning.class == CLASS_COMMUNICATION;
    for (size_t group = 0; group < trace->groups.count; group++)
        circles[group] = linker->graph->cores ? 0 : trace->groups.at[group].owner;
    if (!communicates && !linker->graph->cores && trace->clocks == CLOCKS_SHARED) {
        vec_each (slot, &trace->slots)
            if (!slot_is_device(trace, (uint32_t)(slot - trace->slots.at)))
                circles[slot->owner] = trace->slots.at[trace->teams.at[slot->team].first].owner;
        for (size_t group = 0; group < trace->groups.count; group++)
            circles[group] = circles[trace->groups.at[group].owner];
    }
    vec_each (lane, &trace->lane_order)
        if (linker->graph->lanes.at[*lane].last_ns > INT64_MIN && !trace->lanes.at[*lane].stream)
            LINKER_PUSH(linker, &circle_of(guessing, *lane)->lanes, *lane);
}

static void ask(struct guessing *guessing, uint32_t lane, int64_t time_ns, uint32_t wait, uint32_t message) {
    struct circle *circle = circle_of(guessing, lane);
    if (!circle->lanes.count || (wait != NO_ID && circle->lanes.count == 1 && circle->lanes.at[0] == lane))
        return;
    linker_note(guessing->linker, &circle->asked, time_ns, guessing->queries.count);
    LINKER_PUSH(guessing->linker, &guessing->queries,
                (struct query){wait, message, {INT64_MIN, NO_ID}, {INT64_MIN, NO_ID}});
}

static void list_queries(struct guessing *guessing) {
    struct linker *linker = guessing->linker;
    for (uint32_t id = 0; id < linker->scanned; id++) {
        const struct wait *wait = &linker->waits.at[id];
        if (!wait->explained && wait->latest_ns <= wait->span.start_ns &&
            wait->span.end_ns < linker->graph->range.end_ns &&
            (wait->part == PART_NONE ? span_ns(wait->span) > 0
                                     : span_ns(wait->span) >= linker->graph->least_gap_ns) &&
            (wait->kind == NO_ID || (wait_is_of_class(linker, wait, CLASS_WAIT) && wait->part != PART_FORK &&
                                     wait->part != PART_UNLOCK)))
            ask(guessing, wait->lane, wait->span.end_ns, id, NO_ID);
    }
    for (uint32_t id = 0; id < linker->dependencies.count; id++) {
        const struct dependency *sent = &linker->dependencies.at[id];
        if (sent->type != DEPENDS_ON_MESSAGE || sent->crossing == FROM_OTHER_LOADER) continue;
        uint32_t found = linker_wait_at(linker, sent->lane, sent->time_ns);
        const struct wait *gap = found == NO_ID ? NULL : &linker->waits.at[found];
        if (!linker_has(linker, sent->lane) ||
            (gap && gap->kind == NO_ID && gap->span.start_ns < sent->time_ns &&
             sent->time_ns < gap->span.end_ns))
            ask(guessing, sent->lane, sent->time_ns, NO_ID, id);
    }
}

/* The first query that is not before the time, or NULL. `place` only moves on. */
static struct query *query_from(struct guessing *guessing, const timed_index_vec *asked, size_t *place,
                                int64_t from_ns) {
    if (*place < asked->count && asked->at[*place].time_ns < from_ns)
        *place = FIRST_WHERE(i, *place, asked->count, asked->at[i].time_ns >= from_ns);
    return *place < asked->count ? &guessing->queries.at[asked->at[*place].index] : NULL;
}

static void offer(struct guessing *guessing, const timed_index_vec *asked, size_t *place, uint32_t lane,
                  struct span work) {
    struct query *query = query_from(guessing, asked, place, work.start_ns + 1);
    if (query && work.end_ns > query->working.time_ns) query->working = (struct timed_index){work.end_ns, lane};
    query = query_from(guessing, asked, place, work.end_ns);
    if (query && work.end_ns > query->ended.time_ns) query->ended = (struct timed_index){work.end_ns, lane};
}

/* The end of a chunk, or of a bar made of samples, is no event. There, only all the work between two waits
 * counts. */
static void offer_lane(struct guessing *guessing, const timed_index_vec *asked, uint32_t lane) {
    struct linker *linker = guessing->linker;
    const struct wait *first = linker->waits.at + linker->lanes[lane].first_wait,
                      *end = linker->waits.at + linker->lanes[lane].end_wait;
    bool coarse = linker->graph->lanes.at[lane].pool != NO_ID || state_count(linker->trace, lane);
    size_t place = 0;
    for (const struct wait *wait = first; wait < end; wait++) {
        struct span work = {wait->span.end_ns,
                            wait + 1 < end ? wait[1].span.start_ns : linker->graph->range.end_ns};
        if (span_ns(work) > 0) linker_note(linker, &linker->arrivals, work.end_ns, lane);
        if (span_ns(work) > 0 && coarse) offer(guessing, asked, &place, lane, work);
    }
    struct walk walk = {NULL};
    if (!coarse && !walk_start(&walk, linker->trace, lane, linker->graph->range)) linker->failed = true;
    const struct wait *wait = first;
    for (struct interval piece;
         place < asked->count && !cancelled(linker->cancel) && walk_next(&walk, &piece);) {
        while (wait + 1 < end && wait->span.end_ns < piece.span.end_ns)
            wait++;
        bool in_wait = wait_is_of_class(linker, wait, CLASS_WAIT) &&
                       wait->span.start_ns <= piece.span.start_ns && wait->span.end_ns >= piece.span.end_ns;
        if (!in_wait && !meaning_blocks(kind_meaning(linker->trace, piece.kind)))
            offer(guessing, asked, &place, lane, piece.span);
    }
    walk_end(&walk);
}

/* A wait for a file or a peer may well be for something outside the run, so it needs a closer coincidence. */
static void answer(struct linker *linker, const struct query *query, int64_t time_ns) {
    struct wait *wait = query->wait == NO_ID ? NULL : &linker->waits.at[query->wait];
    struct timed_index source = query->ended;
    bool outward = wait &&
                   (wait->part == PART_IO || wait->part == PART_POLL || wait->part == PART_BUFFER_WRITE) &&
                   !linker->graph->lanes.at[wait->lane].negligible;
    int64_t soon_ns =
        wait ? min64(part_of_ns(span_ns(wait->span), SMALL_SHARE), outward ? LONG_CALL_NS : INT64_MAX) : 0;
    if (source.time_ns < time_ns - soon_ns && outward) return;
    if (source.time_ns < time_ns - soon_ns && query->working.time_ns > time_ns)
        source = (struct timed_index){time_ns, query->working.index};
    if (source.index == NO_ID) return;
    if (!wait) {
        linker->dependencies.at[query->message].lane = (uint32_t)source.index;
        linker->dependencies.at[query->message].time_ns = source.time_ns;
    } else if (source.time_ns > wait->span.start_ns && source.index != wait->lane) {
        wait->keeps_delay = linker->graph->guesses = true;
        linker->graph->open |= TIGHT;
        linker_add(linker,
                   dependency_on(DEPENDS_ON_GUESS, (uint32_t)source.index, source.time_ns, query->wait, true));
        linker_note(linker, &linker->waiters, source.time_ns, query->wait);
    }
}

static void guess_in_circle(struct guessing *guessing, struct circle *circle) {
    struct linker *linker = guessing->linker;
    linker_sort(linker, &circle->asked);
    for (size_t i = 0; i < circle->lanes.count && !linker->failed; i++)
        offer_lane(guessing, &circle->asked, circle->lanes.at[i]);
    for (size_t i = 0; i < circle->asked.count && !linker->failed; i++) {
        struct query *query = &guessing->queries.at[circle->asked.at[i].index];
        const struct query *before = i ? &guessing->queries.at[circle->asked.at[i - 1].index] : query;
        if (before->ended.time_ns > query->ended.time_ns) query->ended = before->ended;
        if (before->working.time_ns > query->working.time_ns) query->working = before->working;
        answer(linker, query, circle->asked.at[i].time_ns);
    }
    linker_meet(linker, (struct dependency){
                            .from = NO_ID, .name = NO_ID, .type = DEPENDS_ON_GUESS, .scenarios = TIGHT});
}

void linker_guess(struct linker *linker) {
    size_t count = linker->trace->groups.count;
    struct guessing guessing = {linker, .circles = allocate(count, sizeof(struct circle)),
                                .circle_of_group = allocate(count, sizeof(uint32_t))};
    if (guessing.circles && guessing.circle_of_group)
        form_circles(&guessing), list_queries(&guessing);
    else
        linker->failed = true;
    for (struct circle *circle = guessing.circles; circle && circle < guessing.circles + count; circle++) {
        if (circle->asked.count && !linker->failed) guess_in_circle(&guessing, circle);
        vec_free(&circle->asked);
        vec_free(&circle->lanes);
    }
    free(guessing.circles);
    free(guessing.circle_of_group);
    vec_free(&guessing.queries);
}
