/* mapping.h - a file that is read where it lies. Its parts are checked when they are first used, by whichever
 * thread comes to them. No answer could be trusted after a part has proved damaged or the file has been written
 * to, so the mapping is then revoked: each thread that reads it abandons its work (see base/recovery.h). */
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
    atomic_bool revoked;
    struct job watcher; /* looks for a change, while no reader does */
    int stop_watching;  /* an eventfd */
    struct mapping *_Atomic next;
};

/* Takes a copy of the descriptor. NULL, with errno set, if it cannot be mapped. */
struct mapping *mapping_open(int descriptor, const char *name);
void mapping_close(struct mapping *mapping);

_Noreturn void mapping_damaged(const struct mapping *mapping, const void *place);
/* Does not return if the file has been written to since it was opened. The mapping may be NULL, as for the
 * next. */
void mapping_check_unchanged(const struct mapping *mapping);

static inline bool mapping_is_revoked(const struct mapping *mapping) {
    return mapping && mapping->revoked;
}

/* Why a mapping was last revoked, with its file's name. */
struct error mapping_last_fault(void);

struct mapped_part {
    uint64_t offset, size;
    uint32_t checksum;
    atomic_bool sound;
};

uint32_t part_checksum(const void *bytes, size_t size);
bool checksums_agree(uint32_t stored, uint32_t found);

static inline bool part_fits(const struct mapping *mapping, const struct mapped_part *part) {
    return part->offset % 8 == 0 && part->offset <= mapping->size && part->size <= mapping->size - part->offset;
}

static inline bool part_known_sound(const struct mapped_part *part) {
    return atomic_load_explicit(&part->sound, memory_order_relaxed);
}

/* Does not return unless the part has its checksum. */
void part_verify(const struct mapping *mapping, const struct mapped_part *part);

#endif
