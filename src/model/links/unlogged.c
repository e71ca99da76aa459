/* unlogged.c - links for messages whose receives, or both whose ends, the recorder did not log. */
#include "model/links/linker.h"

enum { MOST_PASSED = 64 }; /* calls that a search looks at */

/* The sends to each process, as indexes, in the order in which it is likely to take them: each sender's evenly
 * spread. */
static void queue_unanswered(struct linker *linker, keyed_vec *queues, keyed_vec *by_time) {
    enum { SCALE = 1 << 30 };
    const struct trace *trace = linker->trace;
    struct dict ids = {0};
    VEC(struct sender {
        int64_t count;
        int64_t seen;
    })
    senders = {0};
    for (size_t i = 0; i < 2 * edge_count(trace, UNANSWERED_EDGES) && !linker->failed; i++) {
        size_t index = i % edge_count(trace, UNANSWERED_EDGES);
        struct edge end = edge_at(trace, UNANSWERED_EDGES, index);
        if (end.type == EDGE_LOST) continue;
        uint32_t key[] = {end.from.group, (uint32_t)end.peer};
        struct sender *sender = dict_value(&ids, &senders, key, sizeof key);
        linker->failed |= !sender;
        if (sender && i == index) {
            sender->count++;
            linker_push(linker, &by_time[end.peer], end.from.time_ns, index);
        } else if (sender)
            linker_push(linker, &queues[end.peer], (int64_t)((int128)++sender->seen * SCALE / sender->count),
                        index);
    }
    dict_free(&ids);
    vec_free(&senders);
}

static void link_unanswered(struct linker *linker, uint64_t index, uint32_t wait) {
    uint32_t send;
    struct link link = linker_from_send(linker, edge_at(linker->trace, UNANSWERED_EDGES, index).from, &send);
    link.to = wait;
    link.inferred = true;
    linker_add(linker, link);
}

/* Where completions are not logged, a call that completes takes one send for each receive posted so far. If
 * that explains none of its wait, it waited for the last that was sent to its process meanwhile. */
static void complete_receives(struct linker *linker, uint32_t lane, const keyed_vec *queue,
                              const keyed_vec *by_time, size_t *taken) {
    const struct linked_lane *own = &linker->links->lanes.at[lane];
    size_t posted = 0;
    for (uint32_t id = own->first_wait; id < own->first_wait + own->wait_count; id++) {
        struct span span = linker->links->waits.at[id].span;
        posted += linker->facts.at[id].part == PART_POST;
        if (linker->facts.at[id].part != PART_COMPLETION) continue;
        for (; posted && *taken < queue->count &&
               edge_at(linker->trace, UNANSWERED_EDGES, queue->at[*taken].value).from.time_ns <= span.end_ns;
             posted--)
            link_unanswered(linker, queue->at[(*taken)++].value, id);
        size_t sent = search_keyed(by_time->at, by_time->count, span.end_ns + 1);
        if (linker->facts.at[id].latest_ns <= span.start_ns && span_ns(span) >= linker->links->least_gap_ns &&
            sent && by_time->at[sent - 1].key > span.start_ns)
            link_unanswered(linker, by_time->at[sent - 1].value, id);
    }
}

static void add_unanswered(struct linker *linker) {
    size_t groups = linker->trace->groups.count;
    keyed_vec *lists = allocate(2 * groups, sizeof *lists);
    size_t *taken = allocate(groups, sizeof *taken);
    linker->failed |= !lists || !taken;
    if (lists && taken) {
        queue_unanswered(linker, lists, lists + groups);
        for (size_t i = 0; i < 2 * groups; i++)
            linker_sort(linker, &lists[i]);
        for (size_t group = 0; group < groups; group++)
            taken[group] = search_keyed(lists[groups + group].at, lists[groups + group].count,
                                        linker->links->range.start_ns);
        for (uint32_t lane = 0; lane < linker->trace->lanes.count; lane++) {
            uint32_t group = linker_group(linker, lane);
            complete_receives(linker, lane, &lists[group], &lists[groups + group], &taken[group]);
        }
        for (size_t i = 0; i < 2 * groups; i++)
            vec_free(&lists[i]);
    }
    free(lists);
    free(taken);
}

/* Links the last of the calls that another process entered during the wait, and returns its index; or SIZE_MAX.
 */
static size_t link_to_latest(struct linker *linker, const keyed_vec *calls, uint32_t id, enum link_type type) {
    struct wait wait = linker->links->waits.at[id];
    size_t end = search_keyed(calls->at, calls->count, wait.span.end_ns + 1);
    for (size_t i = end; i-- > 0 && end - i <= MOST_PASSED && calls->at[i].key > wait.span.start_ns;) {
        uint32_t lane = (uint32_t)calls->at[i].value;
        if (linker_group(linker, lane) == linker_group(linker, wait.lane)) continue;
        linker_add(linker, (struct link){.time_ns = calls->at[i].key,
                                         .lane = lane,
                                         .to = id,
                                         .name = NO_ID,
                                         .type = type,
                                         .inferred = true});
        return i;
    }
    return SIZE_MAX;
}

/* Each receive that found its message waiting takes the oldest send that no other has taken. */
static void link_leftovers(struct linker *linker, const keyed_vec *sends, bool *taken, keyed_vec *unserved) {
    size_t first = 0;
    linker_sort(linker, unserved);
    vec_each (receive, unserved) {
        uint32_t id = (uint32_t)receive->value, group = linker_group(linker, linker->links->waits.at[id].lane);
        while (first < sends->count && taken[first])
            first++;
        for (size_t i = first;
             i < min_size(sends->count, first + MOST_PASSED) && sends->at[i].key <= receive->key; i++) {
            if (taken[i] || linker_group(linker, (uint32_t)sends->at[i].value) == group) continue;
            taken[i] = linker_add(linker, (struct link){.time_ns = sends->at[i].key,
                                                        .lane = (uint32_t)sends->at[i].value,
                                                        .to = id,
                                                        .name = NO_ID,
                                                        .type = LINK_MESSAGE,
                                                        .inferred = true});
            break;
        }
    }
}

/* A tracer of calls, such as uftrace, records no messages at all. */
static void guess_messages(struct linker *linker) {
    keyed_vec sends = {0}, receives = {0}, unserved = {0};
    bool completes = false;
    for (uint32_t id = 0; id < linker->scanned; id++) {
        enum part part = linker->facts.at[id].part;
        const struct wait *wait = &linker->links->waits.at[id];
        if (part == PART_SEND || part == PART_SYNCHRONOUS_SEND || part == PART_RECEIVE)
            linker_push(linker, part == PART_RECEIVE ? &receives : &sends, wait->span.start_ns, wait->lane);
    }
    linker_sort(linker, &sends);
    linker_sort(linker, &receives);
    bool *taken = allocate(sends.count + receives.count, sizeof *taken);
    linker->failed |= !taken;
    for (uint32_t id = 0; taken && id < linker->scanned; id++) {
        enum part part = linker->facts.at[id].part;
        size_t send = part == PART_RECEIVE || part == PART_COMPLETION
                          ? link_to_latest(linker, sends.count ? &sends : &receives, id, LINK_MESSAGE)
                          : SIZE_MAX;
        if (send != SIZE_MAX)
            taken[send] = true;
        else if (part == PART_RECEIVE)
            linker_push(linker, &unserved, linker->links->waits.at[id].span.end_ns, id);
        completes |= part == PART_COMPLETION;
        if (part == PART_SYNCHRONOUS_SEND ||
            (part == PART_SEND && span_ns(linker->links->waits.at[id].span) >= LONG_SEND_NS))
            link_to_latest(linker, &receives, id, LINK_RECEIVER);
    }
    if (taken && !completes) link_leftovers(linker, &sends, taken, &unserved);
    free(taken);
    vec_free(&sends);
    vec_free(&receives);
    vec_free(&unserved);
}

void linker_guess_messages(struct linker *linker) {
    if (edge_count(linker->trace, UNANSWERED_EDGES))
        add_unanswered(linker);
    else if (!message_count(linker->trace) && linker->trace->clocks == CLOCKS_SHARED)
        guess_messages(linker);
}
