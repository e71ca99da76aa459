/* waits.c - the part of communication calls that is spent waiting for a partner to turn up. */
#include "analysis/causes/losses.h"
#include "analysis/totals/occurrences.h"
#include "model/collectives.h"

struct wait {
    struct symptom symptom;
    struct episode episode; /* `other` is the lane that waits */
};

struct waiting {
    struct losses *losses;
    const struct trace *trace;
    VEC(struct wait) waits;
};

/* One lane's part in a collective, counted from time zero. */
struct call {
    struct span span;
    uint32_t operation, lane, kind;
};

typedef VEC(struct call) call_vec;

static uint32_t party_of(const struct trace *trace, uint32_t lane) {
    return trace->group_order.count > 1 ? trace->lanes.at[lane].group : lane;
}

static bool call_at(const struct trace *trace, uint32_t lane, int64_t time_ns, struct item *call) {
    /* An event at the very end of a call may touch whatever comes next. */
    for (int64_t back_ns = 0; back_ns <= 1; back_ns++)
        if (item_at(trace, lane, time_ns - back_ns, call) &&
            trace->kinds.at[call->kind].meaning.class == CLASS_COMMUNICATION)
            return true;
    return false;
}

static void add_wait(struct waiting *waiting, struct symptom symptom, struct span span, uint32_t late,
                     uint32_t lane) {
    span = span_clip(span, waiting->losses->range);
    if (span_ns(span) > 0 && lane_works(&waiting->trace->lanes.at[lane]))
        waiting->losses->failed |= !vec_push(
            &waiting->waits, (struct wait){symptom, {span, .lane = late, .other = lane, .team = NO_ID}});
}

/* From entering the receive call until the sender enters its send call. */
static void add_late_senders(struct waiting *waiting) {
    const struct trace *trace = waiting->trace;
    for (size_t i = 0; i < message_count(trace) && !cancelled(waiting->losses->cancel); i++) {
        struct message message = message_at(trace, i);
        struct span flight = message_span(message);
        struct item receive, send;
        if (!call_at(trace, message.receive.lane, flight.end_ns, &receive)) continue;
        int64_t sent_ns =
            call_at(trace, message.send.lane, flight.start_ns, &send) ? send.span.start_ns : flight.start_ns;
        /* A flow may point at the start of the call, which is then no time of receipt. */
        int64_t received_ns = flight.end_ns >= flight.start_ns ? flight.end_ns : receive.span.end_ns;
        struct symptom symptom = {FINDING_LATE_SENDER,
                                  receive.kind,
                                  NO_ID,
                                  NO_ID,
                                  party_of(trace, message.send.lane),
                                  party_of(trace, message.receive.lane)};
        add_wait(
            waiting, symptom,
            (struct span){receive.span.start_ns, max64(min64(sent_ns, received_ns), receive.span.start_ns)},
            message.send.lane, message.receive.lane);
    }
}

/* Where a recorder leaves out completions, a wait call is taken to wait for what is sent to its rank meanwhile.
 */
static void add_unanswered(struct waiting *waiting) {
    const struct trace *trace = waiting->trace;
    for (size_t i = 0; i < unanswered_count(trace); i++) {
        struct unanswered end = unanswered_at(trace, i);
        const struct group *group = &trace->groups.at[end.to];
        int64_t sent_ns = end.send.time_ns;
        uint32_t lane = group->count ? trace->lane_order.at[group->first] : NO_ID;
        struct item call;
        if (lane == NO_ID || !call_at(trace, lane, sent_ns, &call) ||
            trace->kinds.at[call.kind].meaning.part != PART_COMPLETION)
            continue;
        struct symptom symptom = {FINDING_LATE_SENDER,  call.kind, NO_ID, NO_ID, party_of(trace, end.send.lane),
                                  party_of(trace, lane)};
        add_wait(waiting, symptom, (struct span){call.span.start_ns, sent_ns}, end.send.lane, lane);
    }
}

/* A trace without records of its collectives still has their calls: the n-th on each lane is one operation.
 * Returns the number of operations. */
static uint32_t infer_calls(struct waiting *waiting, call_vec *parts) {
    const struct trace *trace = waiting->trace;
    struct occurrences calls = {.trace = trace};
    struct dict operations = {0};
    bool whole = vec_extend(&calls.wanted, trace->kinds.count), any = false;
    for (size_t kind = 0; kind < calls.wanted.count; kind++)
        any |= calls.wanted.at[kind] = trace->kinds.at[kind].meaning.class == CLASS_COMMUNICATION &&
                                       trace->kinds.at[kind].meaning.part == PART_BARRIER;
    for (uint32_t id = 0; whole && any && id < trace->lanes.count && !cancelled(waiting->losses->cancel); id++)
        whole = !lane_works(&trace->lanes.at[id]) || occurrences_add_lane(&calls, id, trace_span(trace));
    vec_each (call, &calls.list) {
        int64_t key[] = {call->kind, call->number};
        uint32_t operation = dict_add(&operations, key, sizeof key);
        whole = whole && operation != NO_ID &&
                vec_push(parts, (struct call){call->span, operation, call->lane, call->kind});
    }
    waiting->losses->failed |= !whole;
    uint32_t count = operations.count;
    dict_free(&operations);
    occurrences_free(&calls);
    return count;
}

/* From entering until the last one enters. */
static void add_collectives(struct waiting *waiting) {
    const struct trace *trace = waiting->trace;
    call_vec parts = {0};
    uint32_t operations = collective_count(trace) ? collective_count(trace) : infer_calls(waiting, &parts);
    for (size_t i = 0; i < participation_count(trace); i++) {
        struct participation recorded = participation_at(trace, i);
        struct call part = {recorded.span, recorded.operation, recorded.lane, NO_ID};
        struct item call;
        if (call_at(trace, part.lane,
                    recorded.blocking ? part.span.start_ns + span_ns(part.span) / 2 : part.span.end_ns, &call))
            part.kind = call.kind;
        waiting->losses->failed |= !vec_push(&parts, part);
    }
    const struct call **last = allocate(operations, sizeof(struct call *));
    waiting->losses->failed |= !last;
    if (last) {
        vec_each (part, &parts)
            if (!last[part->operation] || part->span.start_ns > last[part->operation]->span.start_ns)
                last[part->operation] = part;
        vec_each (part, &parts) {
            const struct call *late = last[part->operation];
            /* Whoever left before the last one came was not waiting for it. */
            if (part->kind == NO_ID || part->span.end_ns + span_ns(part->span) / 8 < late->span.start_ns)
                continue;
            struct symptom symptom = {FINDING_COLLECTIVE_WAIT, part->kind, NO_ID, NO_ID, NO_ID, NO_ID};
            add_wait(waiting, symptom,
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
    waiting->losses->failed |= !charged_until;
    for (size_t i = 0; charged_until && i < waiting->waits.count; i++) {
        struct wait wait = waiting->waits.at[order[i].value];
        struct episode *episode = &wait.episode;
        episode->span.start_ns = max64(
            episode->span.start_ns, charged_until[episode->other]); /* one call may wait for several messages */
        if (span_ns(episode->span) <= 0) continue;
        charged_until[episode->other] = episode->span.end_ns;
        /* Work may be nested in a call, and is not waiting. */
        episode->lost_ns = lane_class_ns(waiting->trace, episode->other, CLASS_COMMUNICATION, episode->span);
        waiting->losses->failed |= episode->lost_ns < 0;
        if (sum.episode.lost_ns && sum.episode.lane == episode->lane &&
            sum.episode.span.end_ns == episode->span.end_ns &&
            !memcmp(&sum.symptom, &wait.symptom, sizeof sum.symptom)) {
            if (episode->span.start_ns < sum.episode.span.start_ns)
                sum.episode.other = episode->other; /* the longest wait is the one to name */
            sum.episode.span = span_union(sum.episode.span, episode->span);
            sum.episode.lost_ns = sum64(sum.episode.lost_ns, episode->lost_ns);
            sum.episode.waiters++;
            continue;
        }
        losses_add(waiting->losses, sum.symptom, sum.episode);
        sum = wait;
        sum.episode.waiters = 1;
    }
    losses_add(waiting->losses, sum.symptom, sum.episode);
    free(charged_until);
}

void losses_add_waits(struct losses *losses) {
    struct waiting waiting = {.losses = losses, .trace = losses->trace};
    add_late_senders(&waiting);
    add_unanswered(&waiting);
    add_collectives(&waiting);
    struct keyed *order = allocate(waiting.waits.count, sizeof *order);
    for (size_t i = 0; order && i < waiting.waits.count; i++)
        order[i] = (struct keyed){waiting.waits.at[i].episode.span.end_ns, i};
    if (order && sort_keyed(order, waiting.waits.count))
        charge(&waiting, order);
    else
        losses->failed = true;
    free(order);
    vec_free(&waiting.waits);
}
