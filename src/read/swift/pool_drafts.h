/* pool_drafts.h - reads the threadpool dumps of a set side by side, ahead of their turns. A draft goes by the
 * names of earlier dumps, and ends where anything is new, rare or wrong. The ordinary reader checks what it
 * took for granted, adopts it, and goes on from its end. So the result is that of one thread. */
#ifndef LANEVIEW_READ_SWIFT_POOL_DRAFTS_H
#define LANEVIEW_READ_SWIFT_POOL_DRAFTS_H

#include "builder/draft.h"
#include "read/swift/pool_rows.h"

struct pool_draft {
    /* Taken for granted: */
    int64_t declared, first_offset;
    struct tick_clock clock;
    uint64_t origin_tick;

    /* Read, which is at least one row: */
    struct draft lanes; /* for thread -1 and up */
    int64_t line_count, end_offset, file_bytes;
    bool whole;
    uint64_t least_tick;
    VEC(struct elements) elements; /* for the first of the run's pool_names */
};

/* Looks at the first of those dumps and at some more, and gives drafts where that pays. Returns how many it
 * has looked at. */
size_t pool_drafts_make(struct swift_run *run, struct swift_input *inputs, size_t count);
void pool_draft_free(struct pool_draft *draft);

#endif
