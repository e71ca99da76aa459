/* varint.h - an integer in as few bytes as it needs: seven bits in each, the lowest first. */
#ifndef LANEVIEW_BASE_VARINT_H
#define LANEVIEW_BASE_VARINT_H

#include "base/core.h"

enum { LONGEST_VARINT_BYTES = 10 };

/* Returns the place after it. */
static inline uint8_t *put_varint(uint8_t *at, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at = (uint8_t)value;
    return at + 1;
}

/* Moves past it. It is whole if the last byte taken is below 0x80. */
static inline uint64_t take_varint(const uint8_t **at, const uint8_t *end) {
    uint64_t value = 0;
    for (unsigned shift = 0; *at < end && shift < 64; shift += 7) {
        uint8_t byte = *(*at)++;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) break;
    }
    return value;
}

#endif
