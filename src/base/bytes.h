/* bytes.h - integers of a stated byte order at any alignment. */
#ifndef LANEVIEW_BASE_BYTES_H
#define LANEVIEW_BASE_BYTES_H

#include <endian.h>

#include "base/core.h"

static inline uint16_t load16(const void *at) {
    uint16_t value;
    memcpy(&value, at, sizeof value);
    return value;
}
static inline uint32_t load32(const void *at) {
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return value;
}
static inline uint64_t load64(const void *at) {
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

#define load_be16(at) be16toh(load16(at))
#define load_be32(at) be32toh(load32(at))
#define load_be64(at) be64toh(load64(at))
#define load_le32(at) le32toh(load32(at))
#define load_le64(at) le64toh(load64(at))

static inline void store_le64(void *at, uint64_t value) {
    value = htole64(value);
    memcpy(at, &value, sizeof value);
}

#endif
