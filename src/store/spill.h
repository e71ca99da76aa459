/* spill.h - a file that blocks are written to as they are made, and read back from through a mapping, so that a
 * trace need not fit in memory. Any thread may add to it. */
#ifndef LANEVIEW_STORE_SPILL_H
#define LANEVIEW_STORE_SPILL_H

#include "base/core.h"
#include "base/threads.h"
#include <stdatomic.h>

struct spill {
    int descriptor;
    const uint8_t *base;
    size_t room;
    atomic_uint_fast64_t size;
    atomic_int problem; /* the errno of the first write that failed */
    bool scratch;       /* its blocks will be copied elsewhere, and need no checksums yet */
    struct job shedding;
};

/* The descriptor must be open for reading and writing, and stays the caller's. The first `kept` bytes are left
 * alone. False, with errno set, if it cannot be mapped. */
bool spill_open(struct spill *spill, int descriptor, size_t kept);
/* Once nothing more will be added: gives back the address space that is not in use. */
void spill_trim(struct spill *spill);
/* Whatever lies in it is gone. */
void spill_close(struct spill *spill);

/* Where the bytes now lie, at a multiple of 8; NULL if the write failed. */
const void *spill_add(struct spill *spill, const void *bytes, size_t size);

/* Writes bytes whose place was agreed on otherwise. */
bool spill_write(struct spill *spill, const void *bytes, size_t size, uint64_t offset);

/* Copies bytes without mapping their pages, which for scattered ones would soon be the whole file. */
bool spill_peek(const struct spill *spill, const void *address, void *bytes, size_t size);

static inline bool spill_holds(const struct spill *spill, const void *address) {
    return (uintptr_t)address - (uintptr_t)spill->base < spill->room;
}

#endif
