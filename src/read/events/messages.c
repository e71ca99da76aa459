#include "read/events/messages.h"

#include "base/sort.h"
#include "builder/matcher.h"
#include "builder/unmatched.h"

enum { WORLD = 1 };

struct message_end {
    struct message_key {
        uint64_t communicator;
        int64_t from, to, tag;
    } key;
    int64_t time_ns, posted_ns, bytes;
    uint32_t lane;
    enum side side;
};

struct request {
    struct thread_event event; /* that made it */
    uint32_t lane, operation;
    bool exists, active;
};

struct mpi_events {
    VEC(struct message_end) ends;
    struct dict request_ids, member_ids, operation_ids;
    VEC(struct request) requests;
    int64_vec collectives; /* that each member of a communicator has begun */
};

static void add_end(struct event_timeline *timeline, struct message_end end) {
    if (end.key.from >= 0 && end.key.to >= 0)
        builder_check(timeline->builder, vec_push(&timeline->mpi->ends, end));
}

static void add_send(struct event_timeline *timeline, uint32_t lane, const struct thread_event *send,
                     int64_t time_ns) {
    add_end(timeline, (struct message_end){{send->object, send->rank, send->peer, send->tag},
                                           time_ns,
                                           time_ns,
                                           max64(send->amount, 0),
                                           lane,
                                           SIDE_SEND});
}

static void add_receive(struct event_timeline *timeline, uint32_t lane, const struct thread_event *post,
                        const struct thread_event *status) {
    add_end(timeline, (struct message_end){{post->object, status->peer, post->rank, status->tag},
                                           status->time_ns,
                                           post->time_ns,
                                           0,
                                           lane,
                                           SIDE_RECEIVE});
}

/* The n-th collective that each member begins on a communicator is the same one. */
static uint32_t number_operation(struct event_timeline *timeline, const struct thread_event *event) {
    struct mpi_events *mpi = timeline->mpi;
    uint64_t key[] = {event->object, (uint64_t)event->rank};
    int64_t *begun = dict_value(&mpi->member_ids, &mpi->collectives, key, sizeof key);
    if (begun) key[1] = (uint64_t)++ * begun;
    uint32_t operation = begun ? dict_add(&mpi->operation_ids, key, sizeof key) : NO_ID;
    builder_check(timeline->builder, operation != NO_ID);
    return operation;
}

static void add_collective(struct event_timeline *timeline, const struct request *begun, uint32_t lane,
                           int64_t end_ns, bool blocking) {
    const struct thread_event *event = &begun->event;
    struct edge edge = edge_between(EDGE_COLLECTIVE, begun->lane, event->time_ns, lane, end_ns);
    edge.operation = begun->operation;
    edge.flow = event->tag == ALL_TO_ALL  ? FLOW_ALL_TO_ALL
                : event->tag == FROM_ROOT ? FLOW_FROM_ROOT
                : event->tag == TO_ROOT   ? FLOW_TO_ROOT
                                          : FLOW_UNKNOWN;
    edge.root = event->peer == event->rank;
    edge.blocking = blocking;
    if (begun->operation != NO_ID) builder_edge(timeline->builder, edge);
}

static void take_request(struct event_timeline *timeline, const struct event_thread *thread,
                         const struct thread_event *event) {
    uint32_t lane = thread->pairer.lane;
    int64_t key[] = {thread->process, event->request};
    struct request *request =
        dict_value(&timeline->mpi->request_ids, &timeline->mpi->requests, key, sizeof key);
    if (!builder_check(timeline->builder, request)) return;
    if (event->type == ON_START) {
        request->event.time_ns = event->time_ns;
        request->active = request->exists && request->event.type == ON_RECEIVE;
        if (request->exists && request->event.type == ON_SEND)
            add_send(timeline, lane, &request->event, event->time_ns);
    } else if (event->type != ON_COMPLETE) {
        *request = (struct request){*event, lane,
                                    event->type == ON_COLLECTIVE ? number_operation(timeline, event) : NO_ID,
                                    true, event->type != ON_SEND && !(event->flags & EVENT_PERSISTENT)};
    } else if (request->active) {
        request->active = false;
        if (request->event.type == ON_RECEIVE) add_receive(timeline, lane, &request->event, event);
        if (request->event.type == ON_COLLECTIVE)
            add_collective(timeline, request, lane, event->time_ns, false);
    }
}

void mpi_events_take(struct event_timeline *timeline, const struct event_thread *thread,
                     const struct thread_event *event) {
    uint32_t lane = thread->pairer.lane;
    if (!timeline->mpi) timeline->mpi = allocate(1, sizeof *timeline->mpi);
    if (!builder_check(timeline->builder, timeline->mpi)) return;
    if (event->request || event->type >= ON_START) {
        take_request(timeline, thread, event);
    } else if (event->type == ON_SEND) {
        add_send(timeline, lane, event, event->time_ns);
    } else if (event->type == ON_RECEIVE) {
        add_receive(timeline, lane, event, event);
    } else {
        struct request begun = {*event, lane, number_operation(timeline, event)};
        if (thread->call.sort) begun.event.time_ns = thread->call.start_ns;
        add_collective(timeline, &begun, lane, event->time_ns, true);
    }
}

static void add_message(struct builder *builder, struct unmatched_set *unmatched, const struct message_end *end,
                        const struct message_end *partner) {
    bool in_world = end->key.communicator == WORLD;
    unmatched->when = end->time_ns;
    if (!partner)
        unmatched_add(unmatched, end->side == SIDE_SEND ? UNMATCHED_SEND : UNMATCHED_RECEIVE,
                      in_world ? end->key.from : -1, in_world ? end->key.to : -1, end->bytes,
                      "the other rank was not recorded, or ended first");
    if (!partner || end->side != SIDE_SEND) return;
    struct edge message = edge_between(EDGE_MESSAGE, end->lane, end->time_ns, partner->lane, partner->time_ns);
    message.tag = end->key.tag;
    message.bytes = end->bytes;
    message.name = builder_name(builder, "message", strlen("message"));
    builder_edge(builder, message);
}

/* Receives take their messages in the order in which they were posted. */
void mpi_events_match(struct event_timeline *timeline) {
    struct mpi_events *mpi = timeline->mpi;
    if (!mpi) return;
    struct matcher matcher = {0};
    struct unmatched_set unmatched = {.builder = timeline->builder};
    timed_index_vec order = {0};
    bool ok = vec_reserve(&order, mpi->ends.count);
    for (; ok && order.count < mpi->ends.count; order.count++)
        order.at[order.count] = (struct timed_index){mpi->ends.at[order.count].posted_ns, order.count};
    ok = ok && sort_pairs(order.at, order.count);
    vec_each (entry, &order)
        ok = ok && matcher_add(&matcher, &mpi->ends.at[entry->index].key, sizeof(struct message_key),
                               mpi->ends.at[entry->index].side);
    ok = builder_check(timeline->builder, ok && matcher_pair(&matcher));
    for (size_t i = 0; ok && i < order.count; i++)
        add_message(timeline->builder, &unmatched, &mpi->ends.at[order.at[i].index],
                    matcher.partner.at[i] == NO_ID ? NULL
                                                   : &mpi->ends.at[order.at[matcher.partner.at[i]].index]);
    unmatched_end(&unmatched);
    matcher_free(&matcher);
    vec_free(&order);
    vec_free(&mpi->ends);
    vec_free(&mpi->requests);
    vec_free(&mpi->collectives);
    dict_free(&mpi->request_ids);
    dict_free(&mpi->member_ids);
    dict_free(&mpi->operation_ids);
    free(mpi);
}
