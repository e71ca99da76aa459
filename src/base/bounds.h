/* bounds.h - the limits on input and output. docs/formats.md states them for users. */
#ifndef LANEVIEW_BASE_BOUNDS_H
#define LANEVIEW_BASE_BOUNDS_H

#include <stdint.h>

enum {
    MAX_THREADS = 65536, /* of one process; also capabilities */
    MAX_LANES = 1 << 22,
    MAX_RANKS = MAX_LANES,
    MAX_ROWS = 1024, /* of one lane: nesting and overlap */
    MAX_KINDS = 1 << 20,
    MAX_LINE_BYTES = 1 << 20,
    MAX_EVENT_BYTES = 16 << 20, /* one JSON event */
    MAX_NAME_BYTES = 16384,
    MAX_ARGS_BYTES = 16384, /* kept of one span's args */
    MAX_BUCKETS = 1000000,
    MIN_PICTURE_PX = 64,
    MAX_PICTURE_PX = 16384,
    MAX_PICTURE_AREA_PX = 1 << 26,
    MAX_GROWTH = 200,             /* decompressed bytes for each compressed one, */
    FREE_GROWTH_BYTES = 64 << 20, /* beyond this many */
};

/* How far a time may lie from a trace's first: 18 years. Sums of a few such times cannot overflow. */
#define MAX_TIME_NS (INT64_C(1) << 59)

#endif
