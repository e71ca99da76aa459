#include "read/meanings.h"

struct meaning meaning_of_name(struct slice name) {
    static const struct {
        const char *prefix;
        enum part part;
    } CALLS[] = {{"MPI_Barrier", PART_COLLECTIVE},
                 {"MPI_Allreduce", PART_COLLECTIVE},
                 {"MPI_Allgather", PART_COLLECTIVE},
                 {"MPI_Alltoall", PART_COLLECTIVE},
                 {"MPI_Reduce_scatter", PART_COLLECTIVE},
                 {"MPI_Wait", PART_COMPLETION},
                 {"MPI_", PART_NONE}};
    for (size_t i = 0; i < COUNT_OF(CALLS); i++)
        if (slice_starts(name, CALLS[i].prefix)) return (struct meaning){CLASS_COMMUNICATION, CALLS[i].part};
    return (struct meaning){CLASS_WORK, PART_NONE};
}
