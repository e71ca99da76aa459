/* mpi_log.h - messages and collectives as they were recorded. Requests, and the order of calls, belong to a
 * process and not to one of its threads, so both are worked out when all locations have been read. */
#ifndef LANEVIEW_READ_OTF2_ARCHIVE_MPI_LOG_H
#define LANEVIEW_READ_OTF2_ARCHIVE_MPI_LOG_H

#include "builder/builder.h"
#include "builder/matcher.h"
#include "read/otf2/archive/definitions.h"

#define CANCELLED (NO_ID - 1)

/* One end of a message. */
struct transfer {
    int64_t time_ns, posted_ns, bytes;
    struct {
        uint32_t peer, comm, tag;
    } key; /* the peer is a group */
    uint32_t lane, name;
    uint32_t partner; /* its index in the peer's log; NO_ID if it has none, or CANCELLED */
};

struct collective {
    struct edge participation; /* its `operation` is at first its turn on the communicator */
    OTF2_CommRef comm;
};

struct request {
    int64_t time_ns;
    uint64_t id;
    uint32_t lane;
    uint32_t index; /* of its send, receive or collective, or NO_ID */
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

typedef VEC(struct transfer) transfer_vec;

/* Of one location, or one process. */
struct mpi_log {
    transfer_vec transfers[2]; /* by side */
    VEC(struct request) requests;
    VEC(struct collective) collectives;
};

/* Moves all of `later` to the end. False when out of memory. */
bool mpi_log_join(struct mpi_log *log, struct mpi_log *later);

/* Of a whole process: ties the ends of requests to their posts, and gives collectives their turns. False when
 * out of memory. */
bool mpi_log_settle(struct mpi_log *log);
void mpi_log_free(struct mpi_log *log);

#endif
