/* collectives.c - barriers and collectives: who needs whose arrival. */
#include "analysis/graph/linker.h"

struct participant {
    struct span span;
    uint32_t lane, wait; /* the latter NO_ID if it waits in no call */
    bool root;
};

struct meeting {
    VEC(struct participant) participants;
    enum flow flow;
    enum dependency_type type;
    bool inferred;
};

/* Where no root is named, it is the last to enter before anybody leaves; or whoever is still there when the
 * last enters, and else that one. */
static void find_root(struct meeting *meeting) {
    struct participant *root = NULL;
    int64_t first_end_ns = INT64_MAX;
    bool found = false;
    vec_each (each, &meeting->participants) {
        first_end_ns = min64(first_end_ns, each->span.end_ns);
        if (each->root) return;
    }
    vec_each (each, &meeting->participants)
        if ((meeting->flow == FLOW_TO_ROOT || each->span.start_ns <= first_end_ns) &&
            (!root || each->span.start_ns > root->span.start_ns))
            root = each;
    vec_each (each, &meeting->participants)
        found |= each->root =
            root && meeting->flow == FLOW_TO_ROOT && each != root && each->span.end_ns > root->span.start_ns;
    if (root) root->root = !found;
}

/* Returns how many left before an arrival that they need. */
static size_t link_meeting(struct linker *linker, struct meeting *meeting) {
    struct span range = linker->graph->range;
    if (meeting->flow == FLOW_FROM_ROOT || meeting->flow == FLOW_TO_ROOT) find_root(meeting);
    vec_each (each, &meeting->participants) {
        if (each->span.start_ns > range.end_ns) continue;
        if (meeting->flow != FLOW_FROM_ROOT || each->root)
            linker_note(linker, &linker->arrivals, each->span.start_ns, each->lane);
        if (each->wait == NO_ID) continue;
        linker->waits.at[each->wait].explained = true;
        if (each->span.end_ns <= range.end_ns && (meeting->flow != FLOW_TO_ROOT || each->root))
            linker_note(linker, &linker->waiters, linker->waits.at[each->wait].span.end_ns, each->wait);
    }
    meeting->participants.count = 0;
    return linker_meet(linker, dependency_on(meeting->type, NO_ID, 0, NO_ID, meeting->inferred));
}

static void add_recorded(struct linker *linker, struct meeting *meeting) {
    timed_index_vec order = {0};
    each_edge_in_scope (part, id, linker, COLLECTIVE_EDGES)
        linker_note(linker, &order, part.operation, id);
    linker_sort(linker, &order);
    for (size_t i = 0; i < order.count; i++) {
        struct edge part = edge_at(linker->trace, COLLECTIVE_EDGES, order.at[i].index);
        struct span span = edge_span(part), inside = span_clip(span, linker->graph->range);
        if (part.blocking && span_ns(inside) > 0 && graph_is_slice(linker->graph)) span = inside;
        uint32_t wait = linker_call_at(linker, part.to.lane,
                                       part.blocking ? span.end_ns - span_ns(span) / 2 : span.end_ns, true),
                 post = part.blocking ? NO_ID : linker_call_at(linker, part.from.lane, span.start_ns, false);
        if (post != NO_ID)
            linker->waits.at[post].explained |= linker->waits.at[post].part == PART_COLLECTIVE_POST;
        if (wait != NO_ID && linker->waits.at[wait].kind == NO_ID) wait = NO_ID;
        if (wait != NO_ID && part.blocking) span.start_ns = linker->waits.at[wait].span.start_ns;
        LINKER_PUSH(linker, &meeting->participants,
                    (struct participant){span, part.from.lane, wait, part.root});
        if (i + 1 < order.count && order.at[i + 1].time_ns == order.at[i].time_ns) continue;
        meeting->flow = part.flow;
        meeting->type = DEPENDS_ON_COLLECTIVE;
        meeting->inferred = part.inferred;
        size_t early = link_meeting(linker, meeting);
        if (part.flow == FLOW_ALL_TO_ALL) linker->graph->backwards += (int64_t)early;
    }
    vec_free(&order);
}

/* The calls without records, by barrier and then by start. Threads meet within their process, at one address.
 */
static void list_calls(struct linker *linker, timed_index_vec *calls) {
    struct dict barriers = {0};
    for (uint32_t id = 0; id < linker->scanned; id++) {
        const struct wait *wait = &linker->waits.at[id];
        if (!wait->explained && (wait->part == PART_BARRIER || part_is_collective(wait->part) ||
                                 wait->part == PART_START_UP || wait->part == PART_COLLECTIVE_POST))
            linker_note(linker, calls, wait->span.start_ns, id);
    }
    linker_sort(linker, calls);
    vec_each (call, calls) {
        const struct wait *wait = &linker->waits.at[call->index];
        bool of_ranks = wait_is_of_class(linker, wait, CLASS_COMMUNICATION);
        uint64_t key[] = {of_ranks ? NO_ID : linker_group(linker, wait->lane),
                          of_ranks ? wait->kind : wait->object};
        if ((call->time_ns = dict_add(&barriers, key, sizeof key)) == NO_ID) linker->failed = true;
    }
    linker_sort(linker, calls);
    dict_free(&barriers);
}

/* One that was only posted is awaited in the first completion to end after all have posted it; or else in the
 * next. */
static uint32_t completion_of(const struct linker *linker, uint32_t post, int64_t last_ns) {
    const struct wait *waits = linker->waits.at;
    uint32_t first = NO_ID;
    for (uint32_t id = post + 1; id < linker->lanes[waits[post].lane].end_wait &&
                                 (first == NO_ID || waits[id].kind != waits[post].kind);
         id++) {
        if (waits[id].part == PART_COMPLETION && waits[id].span.end_ns >= last_ns) return id;
        if (waits[id].part == PART_COMPLETION && first == NO_ID) first = id;
        if (id - post > MOST_SEARCHED) break;
    }
    return first;
}

static void link_calls(struct linker *linker, struct meeting *meeting, const struct timed_index *calls,
                       size_t count) {
    const struct wait *first = &linker->waits.at[calls->index],
                      *last = &linker->waits.at[calls[count - 1].index];
    meeting->flow = flow_of_part(first->part);
    meeting->type =
        wait_is_of_class(linker, first, CLASS_COMMUNICATION) ? DEPENDS_ON_COLLECTIVE : DEPENDS_ON_BARRIER;
    meeting->inferred = first->part != PART_BARRIER && first->part != PART_START_UP;
    for (const struct timed_index *call = calls; call < calls + count; call++) {
        const struct wait *wait = &linker->waits.at[call->index];
        uint32_t id = wait->part == PART_COLLECTIVE_POST
                          ? completion_of(linker, (uint32_t)call->index, last->span.start_ns)
                          : (uint32_t)call->index;
        LINKER_PUSH(linker, &meeting->participants, (struct participant){wait->span, wait->lane, id});
    }
    link_meeting(linker, meeting);
}

/* Ranks need not meet in such a call, but all make it in one order. If they have made it equally often, the
 * n-th calls are one operation. This puts them in that order, and returns how many ranks there are; or else 0.
 */
static size_t order_by_count(struct linker *linker, struct timed_index *calls, size_t count, int64_t *counts) {
    size_t ranks = 0;
    int64_t most = 0, key = calls->time_ns;
    for (size_t i = 0; i < count; i++) {
        int64_t *own = &counts[linker->waits.at[calls[i].index].lane];
        ranks += !*own;
        most = max64(most, calls[i].time_ns = ++*own);
    }
    bool even = ranks * (size_t)most == count && sort_pairs(calls, count);
    for (size_t i = 0; i < count; i++) {
        counts[linker->waits.at[calls[i].index].lane] = 0;
        calls[i].time_ns = key;
    }
    return even ? ranks : 0;
}

/* All have entered a barrier before any leaves it, so one operation is the calls that are open when the first
 * of them ends. That needs no count, which a range or a cut trace would upset. */
static size_t count_open(const struct linker *linker, const struct timed_index *calls, size_t count,
                         int64_t *counts) {
    int64_t first_end_ns = INT64_MAX;
    size_t open = 0;
    for (const struct wait *wait;
         open < count && (wait = &linker->waits.at[calls[open].index])->span.start_ns <= first_end_ns &&
         !counts[wait->lane];
         open++) {
        first_end_ns = min64(first_end_ns, wait->span.end_ns);
        counts[wait->lane] = 1;
    }
    for (size_t i = 0; i < open; i++)
        counts[linker->waits.at[calls[i].index].lane] = 0;
    return open;
}

void linker_add_collectives(struct linker *linker) {
    struct meeting meeting = {.participants = {0}};
    timed_index_vec calls = {0};
    int64_t *counts =
        linker_allocate(linker, linker->trace->lanes.count, sizeof *counts); /* zero between uses */
    add_recorded(linker, &meeting);
    list_calls(linker, &calls);
    for (size_t first = 0, end = 0, ranks = 0, count; counts && first < calls.count; first += count) {
        if (first == end) {
            end = count_until(&calls, calls.at[first].time_ns);
            ranks = linker->waits.at[calls.at[first].index].part == PART_BARRIER
                        ? 0
                        : order_by_count(linker, calls.at + first, end - first, counts);
        }
        count = ranks ? ranks : count_open(linker, calls.at + first, end - first, counts);
        link_calls(linker, &meeting, calls.at + first, count);
    }
    free(counts);
    vec_free(&calls);
    vec_free(&meeting.participants);
}
