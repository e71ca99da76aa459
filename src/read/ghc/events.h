/* events.h - the framing of GHC eventlogs: the table of types, blocks, and events in file order. */
#ifndef LANEVIEW_READ_GHC_EVENTS_H
#define LANEVIEW_READ_GHC_EVENTS_H

#include "read/checkpoint.h"
#include "read/io/lines.h"
#include "read/reader.h"

enum ghc_type {
    GHC_CREATE_THREAD = 0,
    GHC_RUN_THREAD = 1,
    GHC_STOP_THREAD = 2,
    GHC_WAKE_THREAD = 8,
    GHC_START_GC = 9,
    GHC_END_GC = 10,
    GHC_STARTUP = 17,
    GHC_BLOCK_MARKER = 18,
    GHC_USER_MESSAGE = 19,
    GHC_GC_IDLE = 20,
    GHC_GC_WORK = 21,
    GHC_GC_DONE = 22,
    GHC_RUNTIME = 29,
    GHC_THREAD_LABEL = 44,
    GHC_CAP_CREATE = 45,
    GHC_HEAP_SIZE = 50,
    GHC_HEAP_LIVE = 51,
    GHC_GC_STATISTICS = 53,
    GHC_USER_MARKER = 58,
    GHC_CONCURRENT_FIRST = 200,
    GHC_CONCURRENT_LAST = 205,
};

enum { GHC_NO_CAP = 0xFFFF, GHC_FINISHED = 5 };

/* An event of a known type, whose payload has at least that type's leading fields. */
struct ghc_event {
    unsigned type, cap;
    int64_t time_ns;
    struct slice payload;
};

struct ghc_decoder {
    /* Also called for block markers, which name a capability but are not events. */
    void (*visit)(void *context, const struct ghc_event *event);
    keep_state *keep; /* of the context */
    void *context;

    /* Set by ghc_decode: */
    struct source *source; /* for the caller to close; or NULL */
    bool shifted_statuses; /* those of GHC 7.8.2; known before the first event */
    struct span span;      /* from the earliest event of any type to the latest */
};

/* Reads all events, tallies them and warns of damage. False if the header is of no use. */
bool ghc_decode(struct ghc_decoder *decoder, struct load *load);

/* The status of a GHC_STOP_THREAD event in today's numbering, and the words for one. */
unsigned ghc_stop_status(const struct ghc_decoder *decoder, const struct ghc_event *event);
const char *ghc_stop_reason(unsigned status); /* NULL if unknown */

#endif
