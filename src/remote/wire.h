/* wire.h - what the two ends of a window over ssh say to each other; see docs/architecture.md. A packet is its
 * type, its size and that many bytes. All numbers are 32-bit words, little-endian. Nothing that arrives is
 * trusted. */
#ifndef LANEVIEW_REMOTE_WIRE_H
#define LANEVIEW_REMOTE_WIRE_H

#include "base/slice.h"
#include "base/vec.h"
#include "view/input/events.h"

/* The host begins with this, the version and a line end. Anything before it is a login script's. */
#define GREETING "laneview window protocol "
enum { PROTOCOL_VERSION = 1 };

enum packet_type {
    /* Up, to the host: */
    PACKET_OPEN = 1, /* the host's name and the command line, each word ended by a NUL */
    PACKET_SIZE,     /* width, height, scale */
    PACKET_ADVANCES, /* font, size, character and advance, any number of times */
    PACKET_EVENT,
    PACKET_SHOWN,  /* a frame has been drawn */
    PACKET_NOTICE, /* text for the status bar */
    /* Down: */
    PACKET_FRAME,   /* see frames.h */
    PACKET_PICTURE, /* the same, to be saved */
    PACKET_MEASURE, /* font, size and character, any number of times */
    PACKET_TITLE,
    PACKET_PRINT,
    PACKET_COPY, /* text */
    PACKET_END,  /* the exit status */
    /* Both ways: */
    PACKET_HEARTBEAT,
};

enum {
    MOST_BYTES_UP = 4 << 20,
    MOST_BYTES_DOWN = 64 << 20,
    MOST_MEASURED = 512,
    HEARTBEAT_MS = 3000,
    TIMEOUT_MS = 30000
};

/* Bytes that are being written. Zero it. */
struct writer {
    char_vec bytes;
    bool failed;
};

void put_bytes(struct writer *writer, const void *bytes, size_t size);
void put_word(struct writer *writer, uint32_t word);
void put_real(struct writer *writer, float real);
void put_packet(struct writer *writer, enum packet_type type, struct slice body);

static inline struct slice written(const struct writer *writer) {
    return (struct slice){writer->bytes.at, writer->bytes.count};
}

/* Reading past the end, or a value past its limits, sets `bad` and gives 0 or the lower limit. */
struct reader {
    struct slice rest;
    bool bad;
};

struct slice take_bytes(struct reader *reader, size_t size);
uint32_t take_word(struct reader *reader);
int take_int(struct reader *reader, int low, int high);
float take_real(struct reader *reader, float low, float high);

void put_event(struct writer *writer, struct event event);
struct event take_event(struct reader *reader);

/* Bytes that have arrived. Zero it. */
struct inbox {
    char_vec bytes;
    size_t taken;
};

void inbox_drop_taken(struct inbox *inbox);

/* Reads once. False at the end, and when out of memory. */
bool inbox_fill(struct inbox *inbox, int descriptor);

/* The body is valid until the next fill. */
enum arrival { ARRIVAL_NONE, ARRIVAL_PACKET, ARRIVAL_TOO_LONG };
enum arrival inbox_next(struct inbox *inbox, size_t most_bytes, uint32_t *type, struct slice *body);

#endif
