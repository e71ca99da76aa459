/* mapping.h - a file that is read where it lies. Its parts are checked when they are first used, by whichever
 * thread comes to them, and one that is damaged is left out and counted. No answer could be trusted once the
 * file has been written to, so the mapping is then revoked: each thread that reads it abandons its work (see
 * base/recovery.h). */
#ifndef LANEVIEW_STORE_MAPPING_H
#define LANEVIEW_STORE_MAPPING_H

#include <stdatomic.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/threads.h"

#define DAMAGED_PART "is damaged in the part that begins at byte %zu; pack or copy it again"

struct mapping {
    const uint8_t *base;
    size_t size;
    char *name;
    int descriptor;
    struct timespec changed;
    atomic_size_t damaged_parts, first_damaged_byte;
    atomic_bool revoked;
    struct job watcher; /* looks for a change, while no reader does */
    int stop_watching;  /* an eventfd */
    struct mapping *_Atomic next;
};

/* Takes a copy of the descriptor. NULL, with errno set, if it cannot be mapped. */
struct mapping *mapping_open(int descriptor, const char *name);
void mapping_close(struct mapping *mapping);

/* For damage that no part can be left out for: revokes the mapping. */
_Noreturn void mapping_give_up(const struct mapping *mapping, const void *place);
/* Does not return if the file has been written to since it was opened. The mapping may be NULL, as for the
 * next. */
void mapping_check_unchanged(const struct mapping *mapping);

static inline bool mapping_is_revoked(const struct mapping *mapping) {
    return mapping && mapping->revoked;
}

/* Why a mapping was last revoked, with its file's name. */
struct error mapping_last_fault(void);

enum part_state { PART_UNCHECKED, PART_SOUND, PART_DAMAGED };

/* Keeps the outcome of a check of the part at that place, and returns it. Damage is counted once. */
bool part_settle(const struct mapping *mapping, _Atomic(enum part_state) *state, const void *place, bool sound);

struct mapped_part {
    uint64_t offset, size;
    uint32_t checksum;
    _Atomic(enum part_state) state;
};

uint32_t part_checksum(const void *bytes, size_t size);
bool checksums_agree(uint32_t stored, uint32_t found);

static inline bool part_fits(const struct mapping *mapping, const struct mapped_part *part) {
    return part->offset % 8 == 0 && part->offset <= mapping->size && part->size <= mapping->size - part->offset;
}

bool part_check(const struct mapping *mapping, struct mapped_part *part);

/* Whether it has its checksum. */
static inline bool part_is_sound(const struct mapping *mapping, struct mapped_part *part) {
    return atomic_load_explicit(&part->state, memory_order_relaxed) == PART_SOUND || part_check(mapping, part);
}

#endif
