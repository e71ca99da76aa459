/* messages.c - links from sends to receives, and back where a send waits for its receiver. */
#include "model/intervals/intervals.h"
#include "model/links/linker.h"

enum { EAGER_BYTES = 4096, LARGE_BYTES = 65536 };

static bool takes_part(const struct linker *linker, uint32_t lane) {
    return linker->links->lanes.at[lane].wait_count;
}

static bool blocks(const struct linker *linker, uint32_t wait) {
    uint32_t kind = wait == NO_ID ? NO_ID : linker->links->waits.at[wait].kind;
    return kind != NO_ID && meaning_blocks(kind_meaning(linker->trace, kind));
}

/* Where no call blocks for it, a message is awaited in the gap before the interval that handles it. */
static void link_to_handler(struct linker *linker, struct link link, struct edge_end receive) {
    const struct links *links = linker->links;
    struct item handler;
    bool handled = item_at(linker->trace, receive.lane, receive.anchor_ns, &handler);
    int64_t needed_ns = handled && handler.span.start_ns >= link.time_ns
                            ? handler.span.start_ns
                            : max64(receive.anchor_ns, receive.time_ns);
    if (!span_holds(links->range, needed_ns)) return;
    link.to = linker_wait_until(linker, receive.lane, needed_ns);
    if (link.to < linker->scanned && links->waits.at[link.to].kind == NO_ID) link.ready_ns = receive.time_ns;
    linker->links->backwards += !linker_add(linker, link);
}

/* A probe waits for the message that the receive after it then finds there. */
static uint32_t probe_before(const struct linker *linker, uint32_t receive, int64_t sent_ns) {
    const struct wait *waits = linker->links->waits.at, *before = &waits[receive - 1];
    return linker->facts.at[receive - 1].part == PART_RECEIVE && before->kind != waits[receive].kind &&
                   span_holds(before->span, sent_ns) && linker->facts.at[receive - 1].latest_ns == INT64_MIN
               ? receive - 1
               : receive;
}

static void link_back(struct linker *linker, const struct edge *message, uint32_t send, uint32_t receive) {
    const struct wait *waits = linker->links->waits.at;
    struct link link = {.time_ns = waits[receive].span.start_ns,
                        .lane = message->to.lane,
                        .to = send,
                        .name = message->name,
                        .type = LINK_RECEIVER};
    link.inferred = linker->facts.at[send].part != PART_SYNCHRONOUS_SEND;
    /* A long send of much data that ends shortly before its receive is entered shows the error of the clocks.
     */
    struct span sending = waits[send].span;
    bool rendezvous = linker->facts.at[send].part == PART_SEND && message->bytes >= EAGER_BYTES &&
                      span_ns(sending) >= LONG_SEND_NS && linker->trace->clocks != CLOCKS_SHARED;
    if (rendezvous && link.time_ns > sending.end_ns && link.time_ns - sending.end_ns < span_ns(sending) / 2)
        link.time_ns = sending.end_ns;
    if (link.inferred) {
        link.to = links_wait_at(linker->links, message->from.lane, link.time_ns);
        bool completes = link.to != NO_ID && link.to > send &&
                         linker->facts.at[link.to].part == PART_COMPLETION && message->bytes >= EAGER_BYTES;
        if (link.time_ns <= waits[send].span.start_ns || (link.to != send && !completes)) return;
    }
    linker_add(linker, link);
}

static void add_message(struct linker *linker, struct edge message) {
    struct links *links = linker->links;
    if (!takes_part(linker, message.to.lane) || message.from.time_ns > links->range.end_ns ||
        max64(message.to.time_ns, message.to.anchor_ns) < links->range.start_ns)
        return;
    uint32_t send, receive = linker_call_at(linker, message.to.lane, message.to.anchor_ns,
                                            message.to.time_ns >= message.from.time_ns);
    struct link link = linker_from_send(linker, message.from, &send);
    link.name = message.name;
    if (!blocks(linker, receive)) {
        link_to_handler(linker, link, message.to);
        return;
    }
    if (linker->facts.at[receive].part == PART_WRAPPER) return;
    link.to = probe_before(linker, receive, link.time_ns);
    links->backwards += !linker_add(linker, link);
    links->waits.at[receive].keeps_tail |= message.bytes >= LARGE_BYTES;
    if (send != NO_ID) link_back(linker, &message, send, receive);
}

void linker_add_messages(struct linker *linker) {
    each_edge (message, id, linker->trace, MESSAGE_EDGES) {
        if (linker->failed || cancelled(linker->cancel)) break;
        add_message(linker, message);
    }
}
