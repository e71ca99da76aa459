/* meetings.c - links through collectives and barriers. */
#include "model/facts/edges.h"
#include "model/links/linker.h"

struct meeting {
    keyed_vec arrivals, waiters;
};

static void add_participant(struct linker *linker, struct meeting *meeting, struct edge part) {
    const struct links *links = linker->links;
    if (part.from.time_ns > links->range.end_ns) return;
    uint32_t wait = linker_call_at(
        linker, part.to.lane,
        part.blocking ? part.from.time_ns + span_ns(edge_span(part)) / 2 : part.to.time_ns, true);
    bool called = wait != NO_ID && links->waits.at[wait].kind != NO_ID;
    if (part.flow != FLOW_FROM_ROOT || part.root)
        linker_push(linker, &meeting->arrivals,
                    called && part.blocking ? links->waits.at[wait].span.start_ns : part.from.time_ns,
                    part.from.lane);
    if (!called) return;
    linker->facts.at[wait].settled = true;
    if (part.to.time_ns > links->range.end_ns) return;
    if (part.flow != FLOW_TO_ROOT || part.root)
        linker_push(linker, &meeting->waiters, links->waits.at[wait].span.end_ns, wait);
}

static void add_collectives(struct linker *linker, struct meeting *meeting) {
    const struct trace *trace = linker->trace;
    keyed_vec order = {0};
    each_edge (part, id, trace, COLLECTIVE_EDGES)
        linker_push(linker, &order, part.operation, id);
    linker_sort(linker, &order);
    for (size_t i = 0; i < order.count; i++) {
        struct edge part = edge_at(trace, COLLECTIVE_EDGES, order.at[i].value);
        add_participant(linker, meeting, part);
        if (i + 1 < order.count && order.at[i + 1].key == order.at[i].key) continue;
        size_t early =
            linker_meet(linker, &meeting->arrivals, &meeting->waiters, LINK_COLLECTIVE, part.inferred);
        if (part.flow == FLOW_ALL_TO_ALL) linker->links->backwards += (int64_t)early;
    }
    vec_free(&order);
}

static bool communicates(const struct linker *linker, const struct wait *wait) {
    return kind_meaning(linker->trace, wait->kind).class == CLASS_COMMUNICATION;
}

/* The calls without records, by barrier and then by start. Threads meet within their process, at one address.
 */
static void list_calls(struct linker *linker, keyed_vec *calls) {
    struct dict barriers = {0};
    for (uint32_t id = 0; id < linker->scanned; id++) {
        struct wait_facts facts = linker->facts.at[id];
        if (!facts.settled &&
            (facts.part == PART_BARRIER || facts.part == PART_COLLECTIVE || facts.part == PART_START_UP))
            linker_push(linker, calls, linker->links->waits.at[id].span.start_ns, id);
    }
    linker_sort(linker, calls);
    vec_each (call, calls) {
        const struct wait *wait = &linker->links->waits.at[call->value];
        uint64_t key[] = {communicates(linker, wait) ? NO_ID : linker_group(linker, wait->lane),
                          communicates(linker, wait) ? wait->kind : linker->facts.at[call->value].object};
        linker->failed |= (call->key = dict_add(&barriers, key, sizeof key)) == NO_ID;
    }
    linker_sort(linker, calls);
    dict_free(&barriers);
}

/* All have entered a barrier before any leaves it, so one operation is the calls that are open when the first
 * of them ends. That needs no count, which a range or a cut trace would upset. */
static void add_barriers(struct linker *linker, struct meeting *meeting) {
    keyed_vec calls = {0};
    size_t *rounds = allocate(linker->trace->lanes.count, sizeof *rounds), round = 1;
    linker->failed |= !rounds;
    list_calls(linker, &calls);
    int64_t first_end_ns = INT64_MAX;
    for (size_t i = 0; rounds && i < calls.count; i++) {
        uint32_t id = (uint32_t)calls.at[i].value;
        struct wait wait = linker->links->waits.at[id];
        linker->facts.at[id].settled = true;
        linker_push(linker, &meeting->arrivals, wait.span.start_ns, wait.lane);
        linker_push(linker, &meeting->waiters, wait.span.end_ns, id);
        first_end_ns = min64(first_end_ns, wait.span.end_ns);
        rounds[wait.lane] = round;
        const struct wait *next = i + 1 < calls.count && calls.at[i + 1].key == calls.at[i].key
                                      ? &linker->links->waits.at[calls.at[i + 1].value]
                                      : NULL;
        if (next && next->span.start_ns <= first_end_ns && rounds[next->lane] != round) continue;
        linker_meet(linker, &meeting->arrivals, &meeting->waiters,
                    communicates(linker, &wait) ? LINK_COLLECTIVE : LINK_BARRIER,
                    linker->facts.at[id].part == PART_COLLECTIVE);
        first_end_ns = INT64_MAX;
        round++;
    }
    free(rounds);
    vec_free(&calls);
}

/* A process starts up in a call for that, or in a barrier that it enters before it has done anything. */
static void find_start_up(struct linker *linker) {
    struct links *links = linker->links;
    for (uint32_t id = 0; id < links->lanes.count; id++) {
        const struct linked_lane *lane = &links->lanes.at[id];
        if (linker->trace->lanes.at[id].stream || linker->trace->lanes.at[id].helper) continue;
        int64_t ready_ns = linker->trace->lanes.at[id].life.start_ns;
        for (uint32_t i = lane->first_wait + 1; i < lane->first_wait + lane->wait_count; i++) {
            const struct wait *wait = &links->waits.at[i];
            if (wait->kind == NO_ID) continue;
            bool at_once = wait->span.start_ns - ready_ns <= linker->trace->extent_ns / 200,
                 starts =
                     linker->facts.at[i].part == PART_START_UP && i + 2 < lane->first_wait + lane->wait_count;
            if (!communicates(linker, wait) || (!at_once && !starts)) break;
            if (!starts && linker->facts.at[i].part != PART_BARRIER &&
                meaning_blocks(kind_meaning(linker->trace, wait->kind)))
                break;
            ready_ns = wait->span.end_ns;
            if (starts || linker->facts.at[i].part == PART_BARRIER)
                links->start_up_ns = max64(links->start_up_ns, ready_ns);
            if (linker->facts.at[i].part == PART_BARRIER) break;
        }
    }
}

void linker_add_meetings(struct linker *linker) {
    struct meeting meeting = {{0}, {0}};
    add_collectives(linker, &meeting);
    add_barriers(linker, &meeting);
    find_start_up(linker);
    vec_free(&meeting.arrivals);
    vec_free(&meeting.waiters);
}
