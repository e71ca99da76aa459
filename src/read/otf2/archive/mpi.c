/* mpi.c - messages and collectives. Requests, and the order of calls, belong to a process and not to one of its
 * threads, so both are worked out when all locations have been read. */
#include "base/sort.h"
#include "builder/matcher.h"
#include "builder/unmatched.h"
#include "read/otf2/archive/reading.h"

static const char UNLOGGED[] = "the recorder does not log the completion of non-blocking receives";

/* One end of a message. */
struct transfer {
    int64_t time_ns, posted_ns, bytes;
    struct {
        uint32_t from, to, comm, tag;
    } key;
    uint32_t lane, name;
    enum side side;
    bool cancelled;
};

struct collective {
    struct participation participation;
    OTF2_CommRef comm;
};

struct request {
    int64_t time_ns;
    uint64_t id;
    uint32_t lane;
    uint32_t index; /* of its transfer or collective, or NO_ID */
    enum request_step {
        POST_SEND,
        POST_RECEIVE,
        POST_COLLECTIVE,
        END_SEND,
        END_RECEIVE,
        END_COLLECTIVE,
        CANCEL
    } step;
    bool over;
};

/* Returns its index, or NO_ID. */
static uint32_t add_transfer(struct reading *reading, enum side side, int64_t time_ns, uint32_t rank,
                             OTF2_CommRef comm, uint32_t tag, uint64_t bytes) {
    uint32_t own = reading->group, peer = archive_peer(&reading->archive, comm, rank, own);
    struct transfer transfer = {
        .time_ns = time_ns,
        .posted_ns = time_ns,
        .bytes = bytes > INT64_MAX ? -1 : (int64_t)bytes,
        .key = {side == SIDE_SEND ? own : peer, side == SIDE_SEND ? peer : own, comm, tag},
        .lane = reading->pairer.lane,
        .name = reading->pairer.open.count ? vec_last(&reading->pairer.open).kind : NO_ID,
        .side = side};
    reading->undefined_peers += peer == NO_ID;
    return peer != NO_ID && transfer.lane != NO_ID &&
                   builder_check(reading->builder, vec_push(&reading->transfers, transfer))
               ? (uint32_t)reading->transfers.count - 1
               : NO_ID;
}

static OTF2_CallbackCode add_request(struct reading *reading, enum request_step step, uint64_t id,
                                     uint32_t index) {
    if (reading->pairer.lane != NO_ID)
        builder_check(reading->builder,
                      vec_push(&reading->requests, (struct request){reading->last_ns, id, reading->pairer.lane,
                                                                    index, step, false}));
    return OTF2_CALLBACK_SUCCESS;
}

/* The variants that may pass nothing to some ranks need not wait for those. */
static enum flow flow_of(OTF2_CollectiveOp type) {
    switch (type) {
    case OTF2_COLLECTIVE_OP_BARRIER:
    case OTF2_COLLECTIVE_OP_ALLREDUCE:
    case OTF2_COLLECTIVE_OP_ALLGATHER:
    case OTF2_COLLECTIVE_OP_ALLTOALL: return FLOW_ALL_TO_ALL;
    case OTF2_COLLECTIVE_OP_BCAST:
    case OTF2_COLLECTIVE_OP_SCATTER:
    case OTF2_COLLECTIVE_OP_SCATTERV: return FLOW_FROM_ROOT;
    case OTF2_COLLECTIVE_OP_REDUCE:
    case OTF2_COLLECTIVE_OP_GATHER:
    case OTF2_COLLECTIVE_OP_GATHERV: return FLOW_TO_ROOT;
    default: return FLOW_UNKNOWN;
    }
}

/* Returns its index, or NO_ID. */
static uint32_t add_collective(struct reading *reading, struct span span, OTF2_CollectiveOp type,
                               OTF2_CommRef comm, uint32_t root, bool blocking) {
    struct archive *archive = &reading->archive;
    uint32_t lane = reading->pairer.lane;
    if (lane == NO_ID || archive_comm_size(archive, comm) < 2) return NO_ID;
    struct participation participation = {
        .span = span,
        .lane = lane,
        .entry_lane = lane,
        .flow = archive_comm_is_inter(archive, comm) ? FLOW_UNKNOWN : flow_of(type),
        .root = archive_peer(archive, comm, root, reading->group) == reading->group,
        .blocking = blocking};
    return builder_check(reading->builder,
                         vec_push(&reading->collectives, (struct collective){participation, comm}))
               ? (uint32_t)reading->collectives.count - 1
               : NO_ID;
}

static OTF2_CallbackCode on_send(EVENT_PARAMETERS, uint32_t rank, OTF2_CommRef comm, uint32_t tag,
                                 uint64_t bytes) {
    BEGIN_EVENT;
    add_transfer(reading, SIDE_SEND, time_ns, rank, comm, tag, bytes);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_receive(EVENT_PARAMETERS, uint32_t rank, OTF2_CommRef comm, uint32_t tag,
                                    uint64_t bytes) {
    BEGIN_EVENT;
    add_transfer(reading, SIDE_RECEIVE, time_ns, rank, comm, tag, bytes);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_isend(EVENT_PARAMETERS, uint32_t rank, OTF2_CommRef comm, uint32_t tag,
                                  uint64_t bytes, uint64_t id) {
    BEGIN_EVENT;
    return add_request(reading, POST_SEND, id,
                       add_transfer(reading, SIDE_SEND, time_ns, rank, comm, tag, bytes));
}

static OTF2_CallbackCode on_irecv(EVENT_PARAMETERS, uint32_t rank, OTF2_CommRef comm, uint32_t tag,
                                  uint64_t bytes, uint64_t id) {
    BEGIN_EVENT;
    return add_request(reading, END_RECEIVE, id,
                       add_transfer(reading, SIDE_RECEIVE, time_ns, rank, comm, tag, bytes));
}

static OTF2_CallbackCode on_isend_end(EVENT_PARAMETERS, uint64_t id) {
    BEGIN_EVENT;
    return add_request(reading, END_SEND, id, NO_ID);
}

static OTF2_CallbackCode on_irecv_post(EVENT_PARAMETERS, uint64_t id) {
    BEGIN_EVENT;
    return add_request(reading, POST_RECEIVE, id, NO_ID);
}

static OTF2_CallbackCode on_cancel(EVENT_PARAMETERS, uint64_t id) {
    BEGIN_EVENT;
    return add_request(reading, CANCEL, id, NO_ID);
}

static OTF2_CallbackCode on_collective_post(EVENT_PARAMETERS, uint64_t id) {
    BEGIN_EVENT;
    return add_request(reading, POST_COLLECTIVE, id, NO_ID);
}

static OTF2_CallbackCode on_collective_complete(EVENT_PARAMETERS, OTF2_CollectiveOp type, OTF2_CommRef comm,
                                                uint32_t root, uint64_t sent, uint64_t received, uint64_t id) {
    (void)sent, (void)received;
    BEGIN_EVENT;
    return add_request(reading, END_COLLECTIVE, id,
                       add_collective(reading, (struct span){time_ns, time_ns}, type, comm, root, false));
}

static OTF2_CallbackCode on_collective_begin(EVENT_PARAMETERS) {
    BEGIN_EVENT;
    reading->collective_ns = time_ns;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_collective_end(EVENT_PARAMETERS, OTF2_CollectiveOp type, OTF2_CommRef comm,
                                           uint32_t root, uint64_t sent, uint64_t received) {
    (void)sent, (void)received;
    BEGIN_EVENT;
    add_collective(reading, (struct span){min64(reading->collective_ns, time_ns), time_ns}, type, comm, root,
                   true);
    reading->collective_ns = INT64_MAX;
    return OTF2_CALLBACK_SUCCESS;
}

void mpi_register(OTF2_EvtReaderCallbacks *callbacks) {
    OTF2_EvtReaderCallbacks_SetMpiSendCallback(callbacks, on_send);
    OTF2_EvtReaderCallbacks_SetMpiRecvCallback(callbacks, on_receive);
    OTF2_EvtReaderCallbacks_SetMpiIsendCallback(callbacks, on_isend);
    OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(callbacks, on_irecv);
    OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback(callbacks, on_isend_end);
    OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(callbacks, on_irecv_post);
    OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback(callbacks, on_cancel);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback(callbacks, on_collective_post);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback(callbacks, on_collective_complete);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveBeginCallback(callbacks, on_collective_begin);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(callbacks, on_collective_end);
}

static void end_request(struct reading *reading, struct request *post, const struct request *end) {
    post->over = true;
    if (end->step == CANCEL && post->step == POST_SEND && post->index != NO_ID)
        reading->transfers.at[post->index].cancelled = true;
    if (end->index == NO_ID) return;
    if (end->step == END_RECEIVE) {
        reading->transfers.at[end->index].posted_ns = post->time_ns;
        return;
    }
    struct participation *participation = &reading->collectives.at[end->index].participation;
    participation->span.start_ns = post->time_ns;
    participation->entry_lane = post->lane;
}

struct posts {
    struct dict ids;
    id_vec latest; /* 1 + a request, for each id of a lane, and of a process */
};

/* An end belongs to its own thread's open request of that id, or else to its process's. */
static bool follow_request(struct reading *reading, struct posts *posts, uint32_t index) {
    struct request *request = &reading->requests.at[index];
    uint64_t owners[] = {request->lane, ~(uint64_t)reading->builder->trace->lanes.at[request->lane].group};
    for (size_t i = 0; i < COUNT_OF(owners); i++) {
        uint64_t key[] = {owners[i], request->id};
        uint32_t *latest = dict_value(&posts->ids, &posts->latest, key, sizeof key);
        if (!latest) return false;
        if (request->step <= POST_COLLECTIVE) {
            *latest = index + 1;
        } else if (*latest && !reading->requests.at[*latest - 1].over) {
            end_request(reading, &reading->requests.at[*latest - 1], request);
            break;
        }
    }
    return true;
}

static bool follow_requests(struct reading *reading, keyed_vec *order) {
    struct posts posts = {0};
    for (size_t i = order->count = 0; i < reading->requests.count; i++)
        if (!vec_push(order, (struct keyed){reading->requests.at[i].time_ns, i})) return false;
    bool whole = sort_keyed(order->at, order->count);
    vec_each (entry, order)
        whole = whole && follow_request(reading, &posts, (uint32_t)entry->value);
    dict_free(&posts.ids);
    vec_free(&posts.latest);
    return whole;
}

/* The n-th collective that each member begins on a communicator is the same one. */
static bool number_collectives(struct reading *reading, keyed_vec *order) {
    struct dict turn_ids = {0}, operations = {0};
    id_vec turns = {0};
    for (size_t i = order->count = 0; i < reading->collectives.count; i++)
        if (!vec_push(order, (struct keyed){reading->collectives.at[i].participation.span.start_ns, i}))
            return false;
    bool whole = sort_keyed(order->at, order->count);
    for (size_t i = 0; whole && i < order->count; i++) {
        struct collective collective = reading->collectives.at[order->at[i].value];
        uint32_t key[] = {reading->builder->trace->lanes.at[collective.participation.lane].group,
                          collective.comm};
        uint32_t *turn = dict_value(&turn_ids, &turns, key, sizeof key);
        if (!(whole = turn)) break;
        key[0] = (*turn)++;
        collective.participation.operation = dict_add(&operations, key, sizeof key);
        builder_participation(reading->builder, collective.participation);
    }
    dict_free(&turn_ids);
    dict_free(&operations);
    vec_free(&turns);
    return whole;
}

static bool leaves_completions_out(const struct reading *reading) {
    bool posted = false;
    vec_each (request, &reading->requests) {
        if (request->step == END_RECEIVE) return false;
        posted |= request->step == POST_RECEIVE && !request->over;
    }
    return posted;
}

static void add_unmatched(struct reading *reading, struct unmatched_set *unmatched,
                          const struct transfer *transfer) {
    const struct group *groups = reading->builder->trace->groups.at;
    bool send = transfer->side == SIDE_SEND;
    const char *cause = flag_at(&reading->damaged, send ? transfer->key.to : transfer->key.from)
                            ? "the other rank's events are cut or missing"
                        : send && unmatched->routine ? UNLOGGED
                                                     : "the other rank logged nothing like it";
    struct unanswered end = {{transfer->time_ns, transfer->time_ns, transfer->key.from, transfer->lane},
                             transfer->key.to};
    if (send && unmatched->routine) builder_unanswered(reading->builder, end);
    unmatched_add(unmatched, send ? UNMATCHED_SEND : UNMATCHED_RECEIVE, groups[transfer->key.from].number,
                  groups[transfer->key.to].number, transfer->bytes, cause);
}

/* Non-blocking receives match in the order in which they were posted, not completed. */
static bool match_messages(struct reading *reading, keyed_vec *order) {
    struct builder *builder = reading->builder;
    struct matcher matcher = {0};
    struct unmatched_set unmatched = {.builder = builder,
                                      .routine = leaves_completions_out(reading) ? UNLOGGED : NULL};
    for (size_t i = order->count = 0; i < reading->transfers.count; i++)
        if (!reading->transfers.at[i].cancelled &&
            !vec_push(order, (struct keyed){reading->transfers.at[i].posted_ns, i}))
            return false;
    bool going = sort_keyed(order->at, order->count);
    vec_each (entry, order) {
        const struct transfer *transfer = &reading->transfers.at[entry->value];
        going = going && matcher_add(&matcher, &transfer->key, sizeof transfer->key, transfer->side);
    }
    going = going && matcher_pair(&matcher);
    for (size_t i = 0; going && i < order->count; i++) {
        const struct transfer *send = &reading->transfers.at[order->at[i].value];
        if (matcher.partner.at[i] == NO_ID) add_unmatched(reading, &unmatched, send);
        if (matcher.partner.at[i] == NO_ID || send->side != SIDE_SEND) continue;
        const struct transfer *receive = &reading->transfers.at[order->at[matcher.partner.at[i]].value];
        const char *call = send->name == NO_ID ? "message" : builder->trace->kinds.at[send->name].name;
        struct message message = {{send->time_ns, send->time_ns, send->key.from, send->lane},
                                  {receive->time_ns, receive->time_ns, send->key.to, receive->lane},
                                  send->bytes,
                                  send->key.tag,
                                  builder_name(builder, call, strlen(call))};
        builder_message(builder, message);
    }
    unmatched_end(&unmatched);
    matcher_free(&matcher);
    return going;
}

void mpi_conclude(struct reading *reading) {
    keyed_vec order = {0};
    if (!reading->builder->stopped)
        builder_check(reading->builder, follow_requests(reading, &order) &&
                                            number_collectives(reading, &order) &&
                                            match_messages(reading, &order));
    vec_free(&order);
    vec_free(&reading->transfers);
    vec_free(&reading->requests);
    vec_free(&reading->collectives);
}
