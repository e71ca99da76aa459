/* inferred.c - where no rule has explained a wait, it is taken to have been ended by what ended just before:
 * or, if that is long ago and another lane is at work, by that lane. The same finds who posted a message for an
 * idle thread. */
#include "model/intervals/walk.h"
#include "model/links/linker.h"
#include "model/slots.h"

enum { SOON_PARTS = 8 }; /* "just before" is within such a part of the wait */

struct moment {
    int64_t time_ns;
    uint32_t lane;
};

struct query {
    uint32_t wait, link;   /* what it is for; the other is NO_ID */
    struct moment ended;   /* the last interval to end by the time asked about */
    struct moment working; /* of those that began before that time, the last to end */
};

/* Lanes that may have let each other go on. */
struct circle {
    keyed_vec asked; /* times, with their queries */
    id_vec lanes;
};

struct inference {
    struct linker *linker;
    VEC(struct query) queries;
    struct circle *circles;
    uint32_t *circle_of_group;
};

static struct circle *circle_of(const struct inference *inference, uint32_t lane) {
    return &inference->circles[inference->circle_of_group[linker_group(inference->linker, lane)]];
}

/* An owner; or its team, where processes have no other way to deal with each other. */
static bool form_circles(struct inference *inference) {
    const struct trace *trace = inference->linker->trace;
    uint32_t *circles = inference->circle_of_group;
    for (size_t group = 0; group < trace->groups.count; group++)
        circles[group] = trace->groups.at[group].owner;
    if (!inference->linker->communicates && trace->clocks == CLOCKS_SHARED) {
        vec_each (slot, &trace->slots)
            if (!slot_is_device(trace, (uint32_t)(slot - trace->slots.at)))
                circles[slot->owner] = trace->slots.at[trace->teams.at[slot->team].first].owner;
        for (size_t group = 0; group < trace->groups.count; group++)
            circles[group] = circles[trace->groups.at[group].owner];
    }
    for (uint32_t lane = 0; lane < trace->lanes.count; lane++)
        if (inference->linker->links->lanes.at[lane].wait_count && !trace->lanes.at[lane].stream &&
            !vec_push(&circle_of(inference, lane)->lanes, lane))
            return false;
    return true;
}

static void ask(struct inference *inference, uint32_t lane, int64_t time_ns, uint32_t wait, uint32_t link) {
    struct circle *circle = circle_of(inference, lane);
    if (circle->lanes.count < (wait == NO_ID ? 1 : 2)) return;
    linker_push(inference->linker, &circle->asked, time_ns, inference->queries.count);
    inference->linker->failed |=
        !vec_push(&inference->queries, (struct query){wait, link, {INT64_MIN, NO_ID}, {INT64_MIN, NO_ID}});
}

static void list_queries(struct inference *inference) {
    struct linker *linker = inference->linker;
    const struct links *links = linker->links;
    for (uint32_t id = 0; id < linker->scanned; id++) {
        const struct wait *wait = &links->waits.at[id];
        struct wait_facts facts = linker->facts.at[id];
        if (facts.settled || facts.latest_ns > wait->span.start_ns ||
            wait->span.end_ns == links->range.end_ns || !span_ns(wait->span))
            continue;
        if (wait->kind == NO_ID || (kind_meaning(linker->trace, wait->kind).class == CLASS_WAIT &&
                                    facts.part != PART_FORK && facts.part != PART_UNLOCK &&
                                    (facts.part == PART_NONE || span_ns(wait->span) >= links->least_gap_ns)))
            ask(inference, wait->lane, wait->span.end_ns, id, NO_ID);
    }
    for (uint32_t id = 0; id < links->list.count; id++) {
        const struct link *link = &links->list.at[id];
        if (link->type != LINK_MESSAGE) continue;
        uint32_t wait = links_wait_at(links, link->lane, link->time_ns);
        if (!links->lanes.at[link->lane].wait_count || (wait != NO_ID && links->waits.at[wait].kind == NO_ID &&
                                                        links->waits.at[wait].span.start_ns < link->time_ns &&
                                                        link->time_ns < links->waits.at[wait].span.end_ns))
            ask(inference, link->lane, link->time_ns, NO_ID, id);
    }
}

/* The first query that is not before the time, or NULL. `place` only moves on. */
static struct query *query_from(struct inference *inference, const keyed_vec *asked, size_t *place,
                                int64_t from_ns) {
    if (*place < asked->count && asked->at[*place].key < from_ns)
        *place += search_keyed(asked->at + *place, asked->count - *place, from_ns);
    return *place < asked->count ? &inference->queries.at[asked->at[*place].value] : NULL;
}

static void offer_lane(struct inference *inference, const keyed_vec *asked, uint32_t lane) {
    struct linker *linker = inference->linker;
    struct walk walk;
    size_t place = 0;
    linker->failed |= !walk_start(&walk, linker->trace, lane, linker->links->range);
    for (struct interval piece; walk_next(&walk, &piece) && !cancelled(linker->cancel);) {
        if (meaning_blocks(kind_meaning(linker->trace, piece.kind))) continue;
        struct query *query = query_from(inference, asked, &place, piece.span.start_ns + 1);
        if (query && piece.span.end_ns > query->working.time_ns)
            query->working = (struct moment){piece.span.end_ns, lane};
        query = query_from(inference, asked, &place, piece.span.end_ns);
        if (!query) break;
        if (piece.span.end_ns > query->ended.time_ns) query->ended = (struct moment){piece.span.end_ns, lane};
    }
    walk_end(&walk);
}

static void answer(struct linker *linker, const struct query *query, int64_t time_ns) {
    struct links *links = linker->links;
    struct moment source = query->ended;
    int64_t since_ns = query->wait == NO_ID ? time_ns : links->waits.at[query->wait].span.start_ns;
    bool soon = source.lane != NO_ID && time_ns - source.time_ns <= (time_ns - since_ns) / SOON_PARTS;
    if (!soon && query->working.time_ns > time_ns) source = (struct moment){time_ns, query->working.lane};
    if (source.lane == NO_ID) return;
    if (query->wait == NO_ID) {
        struct link *link = &links->list.at[query->link];
        link->lane = source.lane;
        link->time_ns = source.time_ns;
    } else if (source.time_ns > since_ns && source.lane != links->waits.at[query->wait].lane) {
        linker_add(linker, (struct link){.time_ns = source.time_ns,
                                         .lane = source.lane,
                                         .to = query->wait,
                                         .type = LINK_SEQUENCE,
                                         .inferred = true});
        links->waits.at[query->wait].keeps_tail = true;
    }
}

void linker_infer(struct linker *linker) {
    size_t count = linker->trace->groups.count;
    struct inference inference = {.linker = linker,
                                  .circles = allocate(count, sizeof(struct circle)),
                                  .circle_of_group = allocate(count, sizeof(uint32_t))};
    linker->failed |= !inference.circles || !inference.circle_of_group || !form_circles(&inference);
    if (!linker->failed) list_queries(&inference);
    for (struct circle *circle = inference.circles; circle && circle < inference.circles + count; circle++) {
        linker_sort(linker, &circle->asked);
        for (size_t i = 0; i < circle->lanes.count && circle->asked.count && !linker->failed; i++)
            offer_lane(&inference, &circle->asked, circle->lanes.at[i]);
        for (size_t i = 0; i < circle->asked.count && !linker->failed; i++) {
            struct query *query = &inference.queries.at[circle->asked.at[i].value];
            const struct query *before = i ? &inference.queries.at[circle->asked.at[i - 1].value] : query;
            if (before->ended.time_ns > query->ended.time_ns) query->ended = before->ended;
            if (before->working.time_ns > query->working.time_ns) query->working = before->working;
            answer(linker, query, circle->asked.at[i].key);
        }
        vec_free(&circle->asked);
        vec_free(&circle->lanes);
    }
    free(inference.circles);
    vec_free(&inference.queries);
    free(inference.circle_of_group);
}
