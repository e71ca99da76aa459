/* mpi.c - the records of messages and collectives. */
#include "read/otf2/archive/reading.h"

static uint32_t peer_of(struct reading *reading, OTF2_CommRef comm, uint32_t rank) {
    struct known_peer *known = &reading->peers[(rank + 17 * comm) % COUNT_OF(reading->peers)];
    if (known->valid && known->comm == comm && known->rank == rank) return known->group;
    bool changes = archive_comm_is_inter(reading->archive, comm);
    if (changes) pthread_mutex_lock(&reading->loading->load->lock);
    *known = (struct known_peer){comm, rank, archive_peer(reading->archive, comm, rank, reading->group), true};
    if (changes) pthread_mutex_unlock(&reading->loading->load->lock);
    return known->group;
}

/* Returns its index, or NO_ID. */
static uint32_t add_transfer(struct reading *reading, enum side side, int64_t time_ns, uint32_t rank,
                             OTF2_CommRef comm, uint32_t tag, uint64_t bytes) {
    transfer_vec *transfers = &reading->mpi.transfers[side];
    uint32_t peer = peer_of(reading, comm, rank);
    struct transfer transfer = {.time_ns = time_ns,
                                .posted_ns = time_ns,
                                .bytes = bytes > INT64_MAX ? -1 : (int64_t)bytes,
                                .key = {peer, comm, tag},
                                .lane = reading->pairer.lane,
                                .name =
                                    reading->pairer.open.count ? vec_last(&reading->pairer.open).kind : NO_ID,
                                .partner = NO_ID};
    reading->counts.undefined_peers += peer == NO_ID;
    return peer != NO_ID && transfer.lane != NO_ID && reading_check(reading, vec_push(transfers, transfer))
               ? (uint32_t)transfers->count - 1
               : NO_ID;
}

static OTF2_CallbackCode add_request(struct reading *reading, enum request_step step, uint64_t id,
                                     uint32_t index) {
    if (reading->pairer.lane != NO_ID)
        reading_check(reading, vec_push(&reading->mpi.requests,
                                        (struct request){reading->last_ns, id, reading->pairer.lane, index,
                                                         step, false}));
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
    struct archive *archive = reading->archive;
    uint32_t lane = reading->pairer.lane;
    if (lane == NO_ID || archive_comm_size(archive, comm) < 2) return NO_ID;
    struct edge participation = {.type = EDGE_COLLECTIVE,
                                 .from = edge_end(lane, span.start_ns),
                                 .to = edge_end(lane, span.end_ns),
                                 .flow = archive_comm_is_inter(archive, comm) ? FLOW_UNKNOWN : flow_of(type),
                                 .root = peer_of(reading, comm, root) == reading->group,
                                 .blocking = blocking};
    return reading_check(reading, vec_push(&reading->mpi.collectives, (struct collective){participation, comm}))
               ? (uint32_t)reading->mpi.collectives.count - 1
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
