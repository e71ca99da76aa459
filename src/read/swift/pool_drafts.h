/* pool_drafts.h - what a wave makes of a threadpool dump. A draft goes by the names of earlier dumps, and ends
 * where anything is new, rare or wrong. */
#ifndef LANEVIEW_READ_SWIFT_POOL_DRAFTS_H
#define LANEVIEW_READ_SWIFT_POOL_DRAFTS_H

#include "builder/draft.h"
#include "read/swift/pool_rows.h"
#include "read/swift/waves.h"

struct pool_draft {
    /* Taken for granted: */
    int64_t declared, first_offset;
    struct tick_clock clock;
    uint64_t origin_tick;

    /* Read, which is at least one row: */
    struct draft lanes; /* for thread -1 and up */
    uint64_t least_tick;
    VEC(struct elements) elements; /* for the first of the run's pool_names */
};

/* Gives drafts to the first of those dumps, where that pays. Returns how many it has dealt with. */
size_t pool_drafts_make(const struct swift_run *run, struct swift_input *inputs, size_t count);

#endif
