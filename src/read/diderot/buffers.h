/* buffers.h - the records of a Diderot log, a few buffers at a time and on any thread. Most events leave their
 * lane in the state that it is in, so only the others are listed for the join. */
#ifndef LANEVIEW_READ_DIDEROT_BUFFERS_H
#define LANEVIEW_READ_DIDEROT_BUFFERS_H

#include "store/record_list.h"

enum { RECORD_BYTES = 16, BUFFER_BYTES = 8192, BUFFER_RECORDS = 511 };
enum { CLOCK_MICROSECONDS, CLOCK_NANOSECONDS, CLOCK_TICKS };

/* A state, with waiting split by its cause. */
enum phase { UNCHANGED, FOR_BLOCK, AT_GATE, AT_BARRIER, RUNNING, OTHER, DEAD };

enum {
    GET_BLOCK = 5,
    GOT_BLOCK,
    NO_BLOCK,
    BARRIER_WAIT = 13,
    REBUILD_START = 15,
    REBUILD_DONE,
    STRAND_START,
    EVENT_IDS = 21
};

extern const struct event_type {
    const char *name;
    enum phase phase;
} DIDEROT_EVENT_TYPES[EVENT_IDS];

struct log_clock {
    uint32_t type;
    uint64_t start_ns;
};

uint64_t diderot_stamp_ns(uint32_t clock_type, const char *stamp);

struct listed_event {
    int64_t time_ns; /* it may be out of range */
    uint32_t offset; /* in its buffer */
    uint8_t id;
    bool steps_back; /* from the one before it in the buffer */
};

struct decoded_buffer {
    uint32_t lane;
    bool damaged;
    uint16_t counts[EVENT_IDS];
    size_t end; /* of its listed events */
};

/* Zero it to begin. */
struct diderot_part {
    char_vec bytes; /* whole buffers */
    int64_t offset;
    VEC(struct decoded_buffer) buffers;
    VEC(struct listed_event) listed; /* also each buffer's first and last, and all that is marked or wrong */
    struct record_list events;       /* all in range: the time, and the lane times EVENT_IDS plus the id */
};

/* Fills in the rest from the bytes. False when out of memory. */
bool diderot_decode(struct diderot_part *part, struct log_clock clock);
void diderot_part_free(struct diderot_part *part);

#endif
