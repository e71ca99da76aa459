/* checksums.h - what a followed file held when it was read, so that a later change in its middle shows. Nothing
 * but reading it again can tell such a change from growth. Zero it to begin. */
#ifndef LANEVIEW_READ_IO_CHECKSUMS_H
#define LANEVIEW_READ_IO_CHECKSUMS_H

#include <stdatomic.h>

#include "base/vec.h"

struct checksums {
    VEC(struct chunk_checksum) chunks;
    int64_t file_size;
    size_t next, owed; /* the chunk to verify next, and how many are left of one round through all */
};

/* Makes room for a file that has grown to that size. False when out of memory. */
bool checksums_grow(struct checksums *checksums, int64_t file_size);
void checksums_free(struct checksums *checksums);

/* Call before those bytes are read. Any thread. */
void checksums_cover(struct checksums *checksums, int descriptor, int64_t offset, size_t size);

/* Goes on with the round for some milliseconds. False if the file has changed. */
bool checksums_verify_more(struct checksums *checksums, int descriptor);
/* The same for the chunk that holds the offset. */
bool checksums_verify_at(const struct checksums *checksums, int descriptor, int64_t offset);

#endif
