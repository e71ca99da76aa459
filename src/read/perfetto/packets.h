/* packets.h - cuts a Perfetto trace into packets, and on any thread unpacks them and takes their common fields
 * apart. */
#ifndef LANEVIEW_READ_PERFETTO_PACKETS_H
#define LANEVIEW_READ_PERFETTO_PACKETS_H

#include "read/perfetto/wire.h"
#include "read/reader.h"

enum { STATE_CLEARED = 1, NEEDS_STATE = 2, DROPPED_BEFORE = 1 << 30 };

struct packet {
    struct slice text;
    int64_t offset;    /* in the file; within a compressed one, that one's */
    const char *fault; /* why it is left out; or NULL */
    uint64_t stamp;
    uint32_t sequence, clock, flags;
    bool stamped;
    bool has_more; /* than these and a track event */

    /* Of its track event: */
    struct slice event; /* `at` is NULL if it has none */
    struct slice name, category;
    uint64_t name_id, category_id, track;
    uint32_t type;
    bool has_track, event_has_more;
};

bool packets_sniff(const char *bytes, size_t size);
/* Visits them in order, with the load's lock held. */
void packets_read(struct load *load, struct source *source,
                  void (*visit)(void *context, const struct packet *packet), void *context);

#endif
