/* scan.h - the fast path for lines of integers as programs write them: one blank between fields, at most
 * 18 digits each. Any other line is declined, and goes to slice_split and slice_integer instead.
 * The text must be padded by SOURCE_PADDING. */
#ifndef LANEVIEW_READ_SCAN_H
#define LANEVIEW_READ_SCAN_H

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/bytes.h"

/* Bit i is set if byte i of the next 64 is not a digit. */
static inline uint64_t scan_nondigits_portable(const char *text) {
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t mask = 0;
    for (size_t i = 0; i < 64; i += 8) {
        uint64_t value = load_le64(text + i) ^ ones * '0';
        uint64_t high = (((value & ones * 0x7F) + ones * (0x80 - 10)) | value) & ones * 0x80;
        mask |= (high * UINT64_C(0x0002040810204081) >> 56) << i;
    }
    return mask;
}

static inline uint64_t scan_nondigits(const char *text) {
#ifdef __SSE2__
    uint64_t mask = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < 64; i += 16) {
        /* Moves the digits to the ten least signed values. */
        __m128i moved = _mm_add_epi8(_mm_loadu_si128((const void *)(text + i)), _mm_set1_epi8(0x80 - '0'));
        mask |= (uint64_t)_mm_movemask_epi8(_mm_cmpgt_epi8(moved, _mm_set1_epi8(-128 + 9))) << i;
    }
    return mask;
#else
    return scan_nondigits_portable(text);
#endif
}

/* The value of 1 to 8 digits, by summing neighbouring digits, pairs and fours in parallel. */
static inline uint64_t scan_digits8(const char *text, size_t count) {
    uint64_t value = (load_le64(text) & UINT64_C(0x0F0F0F0F0F0F0F0F)) << (64 - 8 * count);
    value = (value * (10 << 8 | 1) >> 8) & UINT64_C(0x00FF00FF00FF00FF);
    value = (value * (100 << 16 | 1) >> 16) & UINT64_C(0x0000FFFF0000FFFF);
    return value * (UINT64_C(10000) << 32 | 1) >> 32;
}

static inline uint64_t scan_digits(const char *text, size_t count) {
    const uint64_t eight = 100000000;
    if (count <= 8) return scan_digits8(text, count);
    uint64_t low = scan_digits8(text + count - 8, 8);
    if (count <= 16) return scan_digits8(text, count - 8) * eight + low;
    return (scan_digits8(text, count - 16) * eight + scan_digits8(text + count - 16, 8)) * eight + low;
}

/* Reads exactly `count` integers and the line end. Returns the start of the next line, or NULL to decline. */
__attribute__((always_inline)) static inline const char *scan_line(const char *text, size_t count,
                                                                   int64_t *values) {
    enum { MOST_DIGITS = 18 };
    uint64_t stops = scan_nondigits(text);
    size_t at = 0;
#pragma GCC unroll 4
    for (size_t field = 0; field < count; field++) {
        if (at > 64 - MOST_DIGITS - 2) {
            text += at;
            at = 0;
            stops = scan_nondigits(text);
        }
        bool negative = text[at] == '-';
        if (negative) {
            stops &= stops - 1;
            at++;
        }
        size_t stop = stops ? (size_t)__builtin_ctzll(stops) : 64;
        stops &= stops - 1;
        if (stop - at - 1 >= MOST_DIGITS || (field + 1 < count && text[stop] != ' ')) return NULL;
        int64_t value = (int64_t)scan_digits(text + at, stop - at);
        values[field] = negative ? -value : value;
        at = stop + 1;
    }
    const char *end = text + at - 1;
    end += *end == '\r';
    return *end == '\n' ? end + 1 : NULL;
}

#endif
