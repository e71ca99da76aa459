/* waits.c - the part of communication calls that is spent waiting for a partner to turn up. */
#include "analysis/ledger.h"
#include "analysis/occurrences.h"
#include "base/text.h"

struct wait {
    struct cause cause;
    struct episode episode; /* `other` is the lane that waits */
};

struct waiting {
    struct ledger *ledger;
    const struct trace *trace;
    VEC(struct wait) waits;
};

/* One lane's part in a collective, counted from time zero. */
struct part {
    struct span span;
    uint32_t operation, lane, kind;
};

typedef VEC(struct part) part_vec;

static uint32_t party_of(const struct trace *trace, uint32_t lane) {
    return trace->group_order.count > 1 ? trace->lanes.at[lane].group : lane;
}

static bool call_at(const struct trace *trace, uint32_t lane, int64_t time_ns, struct item *call) {
    /* An event at the very end of a call may touch whatever comes next. */
    for (int64_t back_ns = 0; back_ns <= 1; back_ns++)
        if (trace_item_at(trace, lane, time_ns - back_ns, call) &&
            trace->kinds.at[call->kind].class == CLASS_COMMUNICATION)
            return true;
    return false;
}

static void add_wait(struct waiting *waiting, struct cause cause, struct span span, uint32_t late,
                     uint32_t lane) {
    span = span_clip(span, waiting->ledger->range);
    if (span_ns(span) > 0 && lane_works(&waiting->trace->lanes.at[lane]))
        waiting->ledger->failed |= !vec_push(
            &waiting->waits, (struct wait){cause, {span, .lane = late, .other = lane, .group = NO_ID}});
}

/* From entering the receive call until the sender enters its send call. */
static void add_late_senders(struct waiting *waiting) {
    const struct trace *trace = waiting->trace;
    for (size_t i = 0; i < trace->annex->messages.count && !cancelled(waiting->ledger->cancel); i++) {
        const struct message *message = &trace->annex->messages.at[i];
        struct span flight = message_span(trace, message);
        struct item receive, send;
        if (!call_at(trace, message->receive.lane, flight.end_ns, &receive)) continue;
        int64_t sent_ns =
            call_at(trace, message->send.lane, flight.start_ns, &send) ? send.span.start_ns : flight.start_ns;
        /* A flow may point at the start of the call, which is then no time of receipt. */
        int64_t received_ns = flight.end_ns >= flight.start_ns ? flight.end_ns : receive.span.end_ns;
        struct cause cause = {FINDING_LATE_SENDER,
                              receive.kind,
                              NO_ID,
                              NO_ID,
                              party_of(trace, message->send.lane),
                              party_of(trace, message->receive.lane)};
        add_wait(
            waiting, cause,
            (struct span){receive.span.start_ns, max64(min64(sent_ns, received_ns), receive.span.start_ns)},
            message->send.lane, message->receive.lane);
    }
}

/* Where a recorder leaves out completions, a wait call is taken to wait for what is sent to its rank meanwhile.
 */
static void add_unanswered(struct waiting *waiting) {
    const struct trace *trace = waiting->trace;
    vec_each (end, &trace->annex->unanswered) {
        const struct group *group = &trace->groups.at[end->to];
        int64_t sent_ns = end->send.time_ns + trace->groups.at[end->send.group].shift_ns;
        uint32_t lane = group->count ? trace->lane_order.at[group->first] : NO_ID;
        struct item call;
        if (lane == NO_ID || !call_at(trace, lane, sent_ns, &call) ||
            !text_starts(trace->kinds.at[call.kind].name, "MPI_Wait"))
            continue;
        struct cause cause = {FINDING_LATE_SENDER,  call.kind, NO_ID, NO_ID, party_of(trace, end->send.lane),
                              party_of(trace, lane)};
        add_wait(waiting, cause, (struct span){call.span.start_ns, sent_ns}, end->send.lane, lane);
    }
}

static bool is_collective(const char *name) {
    static const char *const NAMES[] = {"MPI_Barrier", "MPI_Allreduce", "MPI_Allgather", "MPI_Alltoall",
                                        "MPI_Reduce_scatter"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (text_starts(name, NAMES[i])) return true;
    return false;
}

/* A trace without records of its collectives still has their calls: the n-th on each lane is one operation.
 * Returns the number of operations. */
static uint32_t infer_parts(struct waiting *waiting, part_vec *parts) {
    const struct trace *trace = waiting->trace;
    struct occurrences calls = {.trace = trace};
    struct dict operations = {0};
    bool whole = vec_extend(&calls.wanted, trace->kinds.count), any = false;
    for (size_t kind = 0; kind < calls.wanted.count; kind++)
        any |= calls.wanted.at[kind] = is_collective(trace->kinds.at[kind].name);
    for (uint32_t id = 0; whole && any && id < trace->lanes.count && !cancelled(waiting->ledger->cancel); id++)
        whole = !lane_works(&trace->lanes.at[id]) || occurrences_add_lane(&calls, id, trace_span(trace));
    vec_each (call, &calls.list) {
        int64_t key[] = {call->kind, call->number};
        uint32_t operation = dict_add(&operations, key, sizeof key);
        whole = whole && operation != NO_ID &&
                vec_push(parts, (struct part){call->span, operation, call->lane, call->kind});
    }
    waiting->ledger->failed |= !whole;
    uint32_t count = operations.count;
    dict_free(&operations);
    occurrences_free(&calls);
    return count;
}

/* From entering until the last one enters. */
static void add_collectives(struct waiting *waiting) {
    const struct trace *trace = waiting->trace;
    part_vec parts = {0};
    uint32_t operations =
        trace->annex->operation_count ? trace->annex->operation_count : infer_parts(waiting, &parts);
    vec_each (attendance, &trace->annex->attendances) {
        struct part part = {span_shift(attendance->span, trace->lanes.at[attendance->lane].shift_ns),
                            attendance->operation, attendance->lane, NO_ID};
        struct item call;
        if (call_at(trace, part.lane, part.span.start_ns + span_ns(part.span) / 2, &call))
            part.kind = call.kind;
        waiting->ledger->failed |= !vec_push(&parts, part);
    }
    const struct part **last = allocate(operations, sizeof(struct part *));
    waiting->ledger->failed |= !last;
    if (last) {
        vec_each (part, &parts)
            if (!last[part->operation] || part->span.start_ns > last[part->operation]->span.start_ns)
                last[part->operation] = part;
        vec_each (part, &parts) {
            const struct part *late = last[part->operation];
            /* Whoever left before the last one came was not waiting for it. */
            if (part->kind == NO_ID || part->span.end_ns + span_ns(part->span) / 8 < late->span.start_ns)
                continue;
            struct cause cause = {FINDING_COLLECTIVE_WAIT, part->kind, NO_ID, NO_ID, NO_ID, NO_ID};
            add_wait(waiting, cause,
                     (struct span){part->span.start_ns, min64(late->span.start_ns, part->span.end_ns)},
                     late->lane, part->lane);
        }
    }
    free(last);
    vec_free(&parts);
}

/* Waits that end together for the same late lane are one episode. */
static void charge(struct waiting *waiting, const struct keyed *order) {
    int64_t *charged_until = allocate(waiting->trace->lanes.count, sizeof *charged_until);
    struct wait sum = {.episode.lost_ns = 0};
    waiting->ledger->failed |= !charged_until;
    for (size_t i = 0; charged_until && i < waiting->waits.count; i++) {
        struct wait wait = waiting->waits.at[order[i].value];
        struct episode *episode = &wait.episode;
        episode->span.start_ns = max64(
            episode->span.start_ns, charged_until[episode->other]); /* one call may wait for several messages */
        if (span_ns(episode->span) <= 0) continue;
        charged_until[episode->other] = episode->span.end_ns;
        /* Work may be nested in a call, and is not waiting. */
        episode->lost_ns = lane_class_ns(waiting->trace, episode->other, CLASS_COMMUNICATION, episode->span);
        waiting->ledger->failed |= episode->lost_ns < 0;
        if (sum.episode.lost_ns && sum.episode.lane == episode->lane &&
            sum.episode.span.end_ns == episode->span.end_ns &&
            !memcmp(&sum.cause, &wait.cause, sizeof sum.cause)) {
            if (episode->span.start_ns < sum.episode.span.start_ns)
                sum.episode.other = episode->other; /* the longest wait is the one to name */
            sum.episode.span = span_union(sum.episode.span, episode->span);
            sum.episode.lost_ns = sum64(sum.episode.lost_ns, episode->lost_ns);
            sum.episode.waiters++;
            continue;
        }
        ledger_charge(waiting->ledger, sum.cause, sum.episode);
        sum = wait;
        sum.episode.waiters = 1;
    }
    ledger_charge(waiting->ledger, sum.cause, sum.episode);
    free(charged_until);
}

void ledger_add_waits(struct ledger *ledger) {
    struct waiting waiting = {.ledger = ledger, .trace = ledger->trace};
    add_late_senders(&waiting);
    add_unanswered(&waiting);
    add_collectives(&waiting);
    struct keyed *order = allocate(waiting.waits.count, sizeof *order);
    for (size_t i = 0; order && i < waiting.waits.count; i++)
        order[i] = (struct keyed){waiting.waits.at[i].episode.span.end_ns, i};
    if (order && sort_keyed(order, waiting.waits.count))
        charge(&waiting, order);
    else
        ledger->failed = true;
    free(order);
    vec_free(&waiting.waits);
}
