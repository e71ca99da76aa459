/* unlogged.c - messages whose receives, or both whose ends, the recorder did not log. */
#include "analysis/graph/linker.h"

struct inbox {
    timed_index_vec expected, by_time; /* the sends to one process, by index */
    size_t taken;
};

/* The first lane of the process that it is for; or NO_ID. */
static uint32_t receiver_of(const struct trace *trace, const struct edge *send) {
    const struct group *group = &trace->groups.at[send->peer];
    return group->count ? trace->lane_order.at[group->first] : NO_ID;
}

static void tell_receivers(struct linker *linker) {
    struct exchange exchange = {0};
    each_edge_in_scope (send, id, linker, UNANSWERED_EDGES) {
        uint32_t lane = receiver_of(linker->trace, &send);
        if (lane != NO_ID && graph_has_lane(linker->graph, send.from.lane) &&
            !graph_has_lane(linker->graph, lane))
            linker_tell_time(linker, &exchange, lane, id,
                             linker_from_send(linker, send.from, id, &(uint32_t){0}).time_ns);
    }
    linker_exchange_times(linker, &exchange);
}

/* A process is likely to take each sender's messages evenly spread over all. */
static void fill_inboxes(struct linker *linker, struct inbox *inboxes) {
    struct dict ids = {0};
    VEC(struct sender {
        int64_t count;
        int64_t seen;
    })
    senders = {0};
    for (int pass = 0; pass < 2; pass++)
        each_edge_in_scope (send, index, linker, UNANSWERED_EDGES) {
            uint32_t key[] = {send.from.group, (uint32_t)send.peer}, lane = receiver_of(linker->trace, &send);
            if (lane == NO_ID || !graph_has_lane(linker->graph, lane)) continue;
            struct sender *sender = dict_value(&ids, &senders, key, sizeof key);
            if (!sender)
                linker->failed = true;
            else if (!pass)
                sender->count++, linker_note(linker, &inboxes[send.peer].by_time, send.from.time_ns, index);
            else if (sender->count)
                linker_note(linker, &inboxes[send.peer].expected, (++sender->seen << 30) / sender->count,
                            index);
        }
    dict_free(&ids);
    vec_free(&senders);
}

static bool link_unanswered(struct linker *linker, size_t index, uint32_t wait) {
    struct dependency sent =
        linker_from_send(linker, edge_at(linker->trace, UNANSWERED_EDGES, index).from, index, &(uint32_t){0});
    sent.to = wait;
    sent.inferred = true;
    return linker_add(linker, sent);
}

/* Where completions are not logged, a call that completes takes one send for each receive posted so far. If
 * that explains none of its wait, it waited for the last that was sent to its process meanwhile. */
static void complete_receives(struct linker *linker, uint32_t lane, struct inbox *inbox) {
    size_t posted = 0;
    for (uint32_t id = linker->lanes[lane].first_wait; id < linker->lanes[lane].end_wait; id++) {
        const struct wait *wait = &linker->waits.at[id];
        posted += wait->part == PART_POST;
        if (wait->part != PART_COMPLETION) continue;
        for (; posted && inbox->taken < inbox->expected.count &&
               link_unanswered(linker, inbox->expected.at[inbox->taken].index, id);
             posted--)
            inbox->taken++;
        size_t sent = count_until(&inbox->by_time, wait->span.end_ns);
        if (wait->latest_ns <= wait->span.start_ns && span_ns(wait->span) >= linker->graph->least_gap_ns &&
            sent && inbox->by_time.at[sent - 1].time_ns > wait->span.start_ns)
            link_unanswered(linker, inbox->by_time.at[sent - 1].index, id);
    }
}

static void add_unanswered(struct linker *linker) {
    size_t groups = linker->trace->groups.count;
    struct inbox *inboxes = linker_allocate(linker, groups, sizeof *inboxes);
    if (!inboxes) return;
    if (linker->graph->communicator) tell_receivers(linker);
    fill_inboxes(linker, inboxes);
    for (struct inbox *inbox = inboxes; inbox < inboxes + groups; inbox++) {
        linker_sort(linker, &inbox->expected);
        linker_sort(linker, &inbox->by_time);
        inbox->taken = count_until(&inbox->by_time, linker->graph->range.start_ns - 1);
    }
    for (uint32_t lane = 0; lane < linker->trace->lanes.count; lane++)
        complete_receives(linker, lane, &inboxes[linker_group(linker, lane)]);
    for (struct inbox *inbox = inboxes; inbox < inboxes + groups; inbox++) {
        vec_free(&inbox->expected);
        vec_free(&inbox->by_time);
    }
    free(inboxes);
}

/* Links the wait to that call if it is another process's. */
static bool link_to_call(struct linker *linker, struct timed_index call, uint32_t id,
                         enum dependency_type type) {
    return linker_group(linker, (uint32_t)call.index) != linker_group(linker, linker->waits.at[id].lane) &&
           linker_add(linker, dependency_on(type, (uint32_t)call.index, call.time_ns, id, true));
}

/* The same for the last of the calls that was entered during the wait. Returns its index, or SIZE_MAX. */
static size_t link_to_latest(struct linker *linker, const timed_index_vec *calls, uint32_t id,
                             enum dependency_type type) {
    struct span span = linker->waits.at[id].span;
    size_t end = count_until(calls, span.end_ns);
    for (size_t i = end; i-- > 0 && end - i <= MOST_SEARCHED && calls->at[i].time_ns > span.start_ns;)
        if (link_to_call(linker, calls->at[i], id, type)) return i;
    return SIZE_MAX;
}

/* A receive takes the last send during it; and one that found its message waiting, the oldest send that no
 * other has taken. */
static void guess_messages(struct linker *linker) {
    timed_index_vec sends = {0}, receives = {0}, unserved = {0};
    bool_vec taken = {0};
    bool completes = false;
    for (const struct wait *wait = linker->waits.at; wait < linker->waits.at + linker->scanned; wait++)
        if (wait->part == PART_SEND || wait->part == PART_SYNCHRONOUS_SEND || wait->part == PART_RECEIVE)
            linker_note(linker, wait->part == PART_RECEIVE ? &receives : &sends, wait->span.start_ns,
                        wait->lane);
    linker_sort(linker, &sends);
    linker_sort(linker, &receives);
    if (!vec_extend(&taken, sends.count + receives.count)) linker->failed = true;
    for (uint32_t id = 0; taken.count && id < linker->scanned; id++) {
        const struct wait *wait = &linker->waits.at[id];
        size_t send = wait->part == PART_RECEIVE || wait->part == PART_COMPLETION
                          ? link_to_latest(linker, sends.count ? &sends : &receives, id, DEPENDS_ON_MESSAGE)
                          : SIZE_MAX;
        if (send != SIZE_MAX)
            taken.at[send] = true;
        else if (wait->part == PART_RECEIVE)
            linker_note(linker, &unserved, wait->span.end_ns, id);
        completes |= wait->part == PART_COMPLETION;
        if (wait->part == PART_SYNCHRONOUS_SEND ||
            (wait->part == PART_SEND && span_ns(wait->span) >= LONG_CALL_NS))
            link_to_latest(linker, &receives, id, DEPENDS_ON_RECEIVER);
    }
    linker_sort(linker, &unserved);
    for (size_t next = 0, first = 0; !completes && next < unserved.count; next++) {
        while (first < sends.count && taken.at[first])
            first++;
        for (size_t i = first; i < min_size(sends.count, first + MOST_SEARCHED); i++)
            if (!taken.at[i] &&
                (taken.at[i] =
                     link_to_call(linker, sends.at[i], (uint32_t)unserved.at[next].index, DEPENDS_ON_MESSAGE)))
                break;
    }
    vec_free(&taken);
    vec_free(&sends);
    vec_free(&receives);
    vec_free(&unserved);
}

void linker_add_unlogged(struct linker *linker) {
    if (edge_count(linker->trace, UNANSWERED_EDGES))
        add_unanswered(linker);
    else if (messages_are_guessed(linker->trace))
        guess_messages(linker);
}
