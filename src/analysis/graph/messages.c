/* messages.c - a receive depends on its send; and a send on its receive, where it waits for that. */
#include "analysis/graph/linker.h"
#include "model/intervals/intervals.h"

/* Where no call blocks for it, a message is awaited in the gap before the interval that handles it. */
static void link_handler(struct linker *linker, struct dependency sent, struct edge_end receive) {
    struct item handler;
    bool handled = item_at(linker->trace, receive.lane, receive.anchor_ns, &handler);
    int64_t needed_ns = handled && handler.span.start_ns >= sent.time_ns
                            ? handler.span.start_ns
                            : max64(receive.anchor_ns, receive.time_ns);
    if (!span_holds(linker->graph->range, needed_ns)) return;
    sent.to = linker_wait_until(linker, receive.lane, needed_ns);
    if (sent.to < linker->scanned && linker->waits.at[sent.to].kind == NO_ID) sent.ready_ns = receive.time_ns;
    linker->graph->backwards += !linker_add(linker, sent);
}

/* A probe waits for the message that the receive after it then finds there. */
static uint32_t probe_before(const struct linker *linker, uint32_t receive, int64_t sent_ns) {
    const struct wait *before = &linker->waits.at[receive - 1];
    return before->part == PART_RECEIVE && before->kind != before[1].kind &&
                   span_holds(before->span, sent_ns) && before->latest_ns == INT64_MIN
               ? receive - 1
               : receive;
}

/* A plain send has waited for its receive if that was entered meanwhile, and so has the completion of a large
 * one. */
static void link_back(struct linker *linker, const struct edge *message, uint32_t send, int64_t entered_ns) {
    const struct wait *call = &linker->waits.at[send];
    struct dependency back = dependency_on(DEPENDS_ON_RECEIVER, message->to.lane, entered_ns, send,
                                           call->part != PART_SYNCHRONOUS_SEND);
    bool large = message->bytes >= EAGER_BYTES;
    back.name = message->name;
    if (back.inferred && back.time_ns <= call->span.start_ns) return;
    /* A long send that ends shortly before its receive is entered shows the error of the clocks. */
    if (large && span_ns(call->span) >= LONG_CALL_NS && linker->trace->clocks != CLOCKS_SHARED &&
        back.time_ns - call->span.end_ns < span_ns(call->span) / 2)
        back.time_ns = min64(back.time_ns, call->span.end_ns);
    if (back.inferred && back.time_ns > call->span.end_ns) {
        back.to = large ? linker_wait_at(linker, message->from.lane, back.time_ns) : NO_ID;
        if (back.to == NO_ID || linker->waits.at[back.to].part != PART_COMPLETION) return;
    }
    back.ready_ns = back.time_ns;
    linker_add(linker, back);
}

static bool is_received(const struct linker *linker, const struct edge *message) {
    struct span range = linker->graph->range;
    return linker_has(linker, message->to.lane) && message->from.time_ns <= range.end_ns &&
           max64(message->to.time_ns, message->to.anchor_ns) >= range.start_ns;
}

/* The call that blocks for it, or NO_ID. */
static uint32_t receive_of(struct linker *linker, const struct edge *message) {
    uint32_t id = linker_call_at(linker, message->to.lane, message->to.anchor_ns,
                                 message->to.time_ns >= message->from.time_ns);
    const struct wait *call = id == NO_ID ? NULL : &linker->waits.at[id];
    return call && call->kind != NO_ID &&
                   (call->part == PART_COMPLETION || meaning_blocks(kind_meaning(linker->trace, call->kind)))
               ? id
               : NO_ID;
}

static void add_message(struct linker *linker, const struct edge *message, size_t id) {
    uint32_t send, receive = receive_of(linker, message);
    struct dependency sent = linker_from_send(linker, message->from, id, &send);
    sent.name = message->name;
    if (receive == NO_ID) {
        link_handler(linker, sent, message->to);
    } else if (linker->waits.at[receive].part != PART_WRAPPER) {
        linker->waits.at[receive].keeps_delay |= message->bytes >= EAGER_BYTES;
        sent.to = probe_before(linker, receive, sent.time_ns);
        linker->graph->backwards += !linker_add(linker, sent);
        if (send != NO_ID) link_back(linker, message, send, linker->waits.at[receive].span.start_ns);
    }
}

/* Of a message between loaders, each end learns when the other's call was entered. */
static void tell_partners(struct linker *linker) {
    struct exchange exchange = {0};
    each_edge_in_scope (message, id, linker, MESSAGE_EDGES) {
        bool sends = graph_has_lane(linker->graph, message.from.lane);
        if (sends == graph_has_lane(linker->graph, message.to.lane)) continue;
        uint32_t call = NO_ID;
        if (sends)
            linker_from_send(linker, message.from, id, &call);
        else if (is_received(linker, &message))
            call = receive_of(linker, &message);
        if (call != NO_ID && (sends || linker->waits.at[call].part != PART_WRAPPER))
            linker_tell_time(linker, &exchange, (sends ? message.to : message.from).lane, id,
                             linker->waits.at[call].span.start_ns);
    }
    linker_exchange_times(linker, &exchange);
}

void linker_add_messages(struct linker *linker) {
    const struct graph *graph = linker->graph;
    if (graph->communicator)
        tell_partners(linker);
    else if (span_equal(graph->range, trace_span(linker->trace)) &&
             !vec_reserve(&linker->dependencies, linker->dependencies.count + message_count(linker->trace)))
        linker->failed = true;
    each_edge_in_scope (message, id, linker, MESSAGE_EDGES) {
        int64_t entered_ns;
        uint32_t send;
        if (linker->failed || cancelled(linker->cancel)) return;
        if (is_received(linker, &message)) {
            add_message(linker, &message, id);
        } else if (graph_has_lane(graph, message.from.lane) && linker_told_time(linker, id, &entered_ns)) {
            linker_from_send(linker, message.from, id, &send);
            if (send != NO_ID) link_back(linker, &message, send, entered_ns);
        }
    }
}
