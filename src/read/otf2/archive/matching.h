/* matching.h - makes messages and collective operations of the logs of all processes. Each step goes through
 * the processes on all cores. A message is matched where its sender is, so under MPI receives travel there. */
#ifndef LANEVIEW_READ_OTF2_ARCHIVE_MATCHING_H
#define LANEVIEW_READ_OTF2_ARCHIVE_MATCHING_H

#include "read/otf2/archive/mpi_log.h"

typedef VEC(struct mpi_log) mpi_log_vec;

struct mpi_setting {
    const bool_vec *damaged; /* the groups that lack events */
    const id_vec *loaders;   /* for each group, the loader that has it */
    unsigned workers;
};

/* There is a log for each group. It frees what they hold. */
void mpi_logs_conclude(mpi_log_vec *logs, struct builder *builder, struct mpi_setting setting);

#endif
