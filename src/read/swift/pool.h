/* pool.h - threadpool dumps: "name thread chunk tic toc" under two comment lines. */
#ifndef LANEVIEW_READ_SWIFT_POOL_H
#define LANEVIEW_READ_SWIFT_POOL_H

#include "read/swift/run.h"

bool swift_sniff_pool(const char *bytes, size_t size);
/* The tick rate, if the line is a dump's header; else less than LEAST_TICK_HZ. */
int64_t swift_pool_tick_hz(struct slice line);

/* Reads a dump's header and makes its lanes, so that the rows of all dumps can then be read side by side. */
void swift_begin_pool(struct swift_run *run, struct input *input, int64_t rank);
void swift_read_pools(struct swift_run *run);
void swift_keep_pools(struct checkpoint *checkpoint, struct swift_run *run);
/* Checks those that have not been checked, since they are followed; and frees all. */
void swift_end_pools(struct swift_run *run);

#endif
