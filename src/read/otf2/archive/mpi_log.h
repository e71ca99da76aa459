/* mpi_log.h - messages and collectives as they were recorded. Requests, and the order of calls, belong to a
 * process and not to one of its threads, so both are worked out when all locations have been read. */
#ifndef LANEVIEW_READ_OTF2_ARCHIVE_MPI_LOG_H
#define LANEVIEW_READ_OTF2_ARCHIVE_MPI_LOG_H

#include "builder/builder.h"
#include "builder/matcher.h"
#include "read/otf2/archive/definitions.h"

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

struct mpi_log {
    VEC(struct transfer) transfers;
    VEC(struct request) requests;
    VEC(struct collective) collectives;
};

/* Moves all of `later` to the end. False when out of memory. */
bool mpi_log_join(struct mpi_log *log, struct mpi_log *later);

/* Makes messages and collective operations, and frees the log. `damaged` tells the groups that lack events. */
void mpi_log_conclude(struct mpi_log *log, struct builder *builder, const bool_vec *damaged, unsigned workers);

#endif
