/* pool.h - threadpool dumps: "name thread chunk tic toc" under two comment lines. */
#ifndef LANEVIEW_READ_SWIFT_POOL_H
#define LANEVIEW_READ_SWIFT_POOL_H

#include "read/swift/waves.h"

bool swift_sniff_pool(const char *bytes, size_t size);
/* The tick rate, if the line is a dump's header; else less than LEAST_TICK_HZ. */
int64_t swift_pool_tick_hz(struct slice line);
/* False, with the load's error set, if the file is of no use.  */
bool swift_read_pool(struct swift_run *run, struct source *source, const struct swift_input *input);

#endif
