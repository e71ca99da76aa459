/* rocpd.h - the database of AMD's rocprofv3 and rocprof-sys. */
#ifndef LANEVIEW_READ_DATABASE_ROCPD_H
#define LANEVIEW_READ_DATABASE_ROCPD_H

#include "read/database/run.h"

/* Each host has a clock of its own. Zero it to begin. */
struct hosts {
    struct dict names;
    int64_vec starts_ns; /* of the first process that was read of each */
};

/* Reads the set of tables whose names end so. False, with the load's error set, if its schema is unknown. */
bool rocpd_read(struct run *run, struct hosts *hosts, const char *suffix);

#endif
