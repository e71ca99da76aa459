/* collectives.c - barriers and collectives: who needs whose arrival. */
#include "analysis/graph/linker.h"

struct participant {
    struct span span;
    int64_t waited_ns;   /* the end of the call that it waits in; INT64_MIN if there is none */
    uint32_t lane, wait; /* the latter is that call; NO_ID also if another loader has it */
    bool root;
};

/* A barrier or a collective that has no record. */
struct call {
    struct span span;
    uint32_t lane, kind, wait; /* the last NO_ID if another loader has it */
    enum part part;
};

typedef VEC(struct call) call_vec;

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

/* Each loader that has a participant links all of them. Returns how many of its own left before an arrival that
 * they need. */
static size_t link_meeting(struct linker *linker, struct meeting *meeting) {
    struct span range = linker->graph->range;
    bool takes_part = false;
    vec_each (each, &meeting->participants)
        takes_part |= graph_has_lane(linker->graph, each->lane);
    if (!takes_part) meeting->participants.count = 0;
    if (meeting->flow == FLOW_FROM_ROOT || meeting->flow == FLOW_TO_ROOT) find_root(meeting);
    vec_each (each, &meeting->participants) {
        if (each->span.start_ns > range.end_ns) continue;
        if (meeting->flow != FLOW_FROM_ROOT || each->root)
            linker_note(linker, &linker->arrivals, each->span.start_ns, each->lane);
        if (each->waited_ns == INT64_MIN) continue;
        if (each->wait != NO_ID) linker->waits.at[each->wait].explained = true;
        if (each->span.end_ns <= range.end_ns && (meeting->flow != FLOW_TO_ROOT || each->root))
            linker_note(linker, &linker->waiters, each->waited_ns, each->wait);
    }
    meeting->participants.count = 0;
    return linker_meet(linker, dependency_on(meeting->type, NO_ID, 0, NO_ID, meeting->inferred));
}

static struct participant participant_of(const struct linker *linker, struct span span, uint32_t lane,
                                         uint32_t wait) {
    return (struct participant){span, wait == NO_ID ? INT64_MIN : linker->waits.at[wait].span.end_ns, lane,
                                wait};
}

static struct participant recorded_participant(struct linker *linker, const struct edge *part) {
    struct span span = edge_span(*part), inside = span_clip(span, linker->graph->range);
    if (part->blocking && span_ns(inside) > 0 && graph_is_slice(linker->graph)) span = inside;
    uint32_t wait = linker_call_at(linker, part->to.lane,
                                   part->blocking ? span.end_ns - span_ns(span) / 2 : span.end_ns, true),
             post = part->blocking ? NO_ID : linker_call_at(linker, part->from.lane, span.start_ns, false);
    if (post != NO_ID) linker->waits.at[post].explained |= linker->waits.at[post].part == PART_COLLECTIVE_POST;
    if (wait != NO_ID && linker->waits.at[wait].kind == NO_ID) wait = NO_ID;
    if (wait != NO_ID && part->blocking) span.start_ns = linker->waits.at[wait].span.start_ns;
    return participant_of(linker, span, part->from.lane, wait);
}

/* Gives all loaders when each part began and when its wait ended, as if by two edges. */
static void share_recorded(struct linker *linker) {
    linker->told.count = 0;
    each_edge_in_scope (part, id, linker, COLLECTIVE_EDGES) {
        if (!graph_has_lane(linker->graph, part.from.lane)) continue;
        struct participant own = recorded_participant(linker, &part);
        LINKER_PUSH(linker, &linker->told, (struct edge_time){2 * (int64_t)id, own.span.start_ns});
        LINKER_PUSH(linker, &linker->told, (struct edge_time){2 * (int64_t)id + 1, own.waited_ns});
    }
    LINKER_GATHER(linker, &linker->told);
    if (!sort_pairs(linker->told.at, linker->told.count)) linker->failed = true;
}

static void add_recorded(struct linker *linker, struct meeting *meeting) {
    timed_index_vec order = {0};
    if (linker->graph->communicator) share_recorded(linker);
    each_edge_in_scope (part, id, linker, COLLECTIVE_EDGES)
        linker_note(linker, &order, part.operation, id);
    linker_sort(linker, &order);
    for (size_t i = 0; i < order.count; i++) {
        struct edge part = edge_at(linker->trace, COLLECTIVE_EDGES, order.at[i].index);
        struct participant own = recorded_participant(linker, &part);
        if (!graph_has_lane(linker->graph, own.lane)) {
            linker_told_time(linker, 2 * order.at[i].index, &own.span.start_ns);
            linker_told_time(linker, 2 * order.at[i].index + 1, &own.waited_ns);
        }
        own.root = part.root;
        LINKER_PUSH(linker, &meeting->participants, own);
        if (i + 1 < order.count && order.at[i + 1].time_ns == order.at[i].time_ns) continue;
        meeting->flow = part.flow;
        meeting->type = DEPENDS_ON_COLLECTIVE;
        meeting->inferred = part.inferred;
        size_t early = link_meeting(linker, meeting);
        if (part.flow == FLOW_ALL_TO_ALL) linker->graph->backwards += (int64_t)early;
    }
    vec_free(&order);
}

static bool is_of_ranks(const struct linker *linker, const struct call *call) {
    return kind_meaning(linker->trace, call->kind).class == CLASS_COMMUNICATION;
}

static int compare_calls(const void *a, const void *b) {
    const struct call *first = a, *second = b;
    int order = compare64(first->lane, second->lane);
    if (!order) order = compare64(first->span.start_ns, second->span.start_ns);
    return order ? order : compare64(first->wait, second->wait);
}

/* Adds the other loaders' calls of ranks. Where one that was posted is awaited, only all waits of its lane can
 * tell. */
static void share_calls(struct linker *linker, call_vec *calls) {
    call_vec all = {0};
    vec_each (call, calls)
        if (is_of_ranks(linker, call)) LINKER_PUSH(linker, &all, *call);
    LINKER_GATHER(linker, &all);
    vec_each (call, &all) {
        linker->indivisible |= call->part == PART_COLLECTIVE_POST;
        if (!graph_has_lane(linker->graph, call->lane)) LINKER_PUSH(linker, calls, *call);
    }
    vec_sort(calls, compare_calls);
    vec_each (call, calls)
        if (!graph_has_lane(linker->graph, call->lane)) call->wait = NO_ID;
    vec_free(&all);
}

/* `order` gets them by barrier and then by start. Threads meet within their process, at one address. */
static void list_calls(struct linker *linker, call_vec *calls, timed_index_vec *order) {
    struct dict barriers = {0};
    for (uint32_t id = 0; id < linker->scanned; id++) {
        const struct wait *wait = &linker->waits.at[id];
        if (!wait->explained && (wait->part == PART_BARRIER || part_is_collective(wait->part) ||
                                 wait->part == PART_START_UP || wait->part == PART_COLLECTIVE_POST))
            LINKER_PUSH(linker, calls, (struct call){wait->span, wait->lane, wait->kind, id, wait->part});
    }
    if (linker->graph->communicator) share_calls(linker, calls);
    for (size_t i = 0; i < calls->count && !linker->indivisible; i++)
        linker_note(linker, order, calls->at[i].span.start_ns, i);
    linker_sort(linker, order);
    for (size_t i = 0; calls->at && i < order->count; i++) {
        struct timed_index *entry = &order->at[i];
        const struct call *call = &calls->at[entry->index];
        bool of_ranks = is_of_ranks(linker, call);
        uint64_t key[] = {of_ranks ? NO_ID : linker_group(linker, call->lane),
                          of_ranks ? call->kind : linker->waits.at[call->wait].object};
        if ((entry->time_ns = dict_add(&barriers, key, sizeof key)) == NO_ID) linker->failed = true;
    }
    linker_sort(linker, order);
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

static void link_calls(struct linker *linker, struct meeting *meeting, const struct call *calls,
                       const struct timed_index *order, size_t count) {
    const struct call *first = &calls[order->index], *last = &calls[order[count - 1].index];
    meeting->flow = flow_of_part(first->part);
    meeting->type = is_of_ranks(linker, first) ? DEPENDS_ON_COLLECTIVE : DEPENDS_ON_BARRIER;
    meeting->inferred = first->part != PART_BARRIER && first->part != PART_START_UP;
    for (const struct timed_index *entry = order; entry < order + count; entry++) {
        const struct call *call = &calls[entry->index];
        LINKER_PUSH(linker, &meeting->participants,
                    call->part == PART_COLLECTIVE_POST
                        ? participant_of(linker, call->span, call->lane,
                                         completion_of(linker, call->wait, last->span.start_ns))
                        : (struct participant){call->span, call->span.end_ns, call->lane, call->wait});
    }
    link_meeting(linker, meeting);
}

/* Ranks need not meet in such a call, but all make it in one order. If they have made it equally often, the
 * n-th calls are one operation. This puts them in that order, and returns how many ranks there are; or else 0.
 */
static size_t order_by_count(const struct call *calls, struct timed_index *order, size_t count,
                             int64_t *counts) {
    size_t ranks = 0;
    int64_t most = 0, key = order->time_ns;
    for (size_t i = 0; i < count; i++) {
        int64_t *own = &counts[calls[order[i].index].lane];
        ranks += !*own;
        most = max64(most, order[i].time_ns = ++*own);
    }
    bool even = ranks * (size_t)most == count && sort_pairs(order, count);
    for (size_t i = 0; i < count; i++) {
        counts[calls[order[i].index].lane] = 0;
        order[i].time_ns = key;
    }
    return even ? ranks : 0;
}

/* All have entered a barrier before any leaves it, so one operation is the calls that are open when the first
 * of them ends. That needs no count, which a range or a cut trace would upset. */
static size_t count_open(const struct call *calls, const struct timed_index *order, size_t count,
                         int64_t *counts) {
    int64_t first_end_ns = INT64_MAX;
    size_t open = 0;
    for (const struct call *call;
         open < count && (call = &calls[order[open].index])->span.start_ns <= first_end_ns &&
         !counts[call->lane];
         open++) {
        first_end_ns = min64(first_end_ns, call->span.end_ns);
        counts[call->lane] = 1;
    }
    for (size_t i = 0; i < open; i++)
        counts[calls[order[i].index].lane] = 0;
    return open;
}

void linker_add_collectives(struct linker *linker) {
    struct meeting meeting = {.participants = {0}};
    call_vec calls = {0};
    timed_index_vec order = {0};
    int64_t *counts =
        linker_allocate(linker, linker->trace->lanes.count, sizeof *counts); /* zero between uses */
    add_recorded(linker, &meeting);
    list_calls(linker, &calls, &order);
    for (size_t first = 0, end = 0, ranks = 0, count; counts && calls.at && first < order.count;
         first += count) {
        if (first == end) {
            end = count_until(&order, order.at[first].time_ns);
            ranks = calls.at[order.at[first].index].part == PART_BARRIER
                        ? 0
                        : order_by_count(calls.at, order.at + first, end - first, counts);
        }
        count = ranks ? ranks : count_open(calls.at, order.at + first, end - first, counts);
        link_calls(linker, &meeting, calls.at, order.at + first, count);
    }
    free(counts);
    vec_free(&calls);
    vec_free(&order);
    vec_free(&meeting.participants);
}
