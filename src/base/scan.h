/* scan.h - the fast path for lines of integers as programs write them: one blank between fields, at most
 * 18 digits each. Any other line is declined, and goes to slice_split and slice_integer instead.
 * The text must be padded by TEXT_PADDING. */
#ifndef LANEVIEW_BASE_SCAN_H
#define LANEVIEW_BASE_SCAN_H

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/bytes.h"
#include "base/slice.h"

/* The top bit of each byte that is not a digit. */
static inline uint64_t scan_nondigit_bytes(uint64_t word) {
    const uint64_t ones = UINT64_C(0x0101010101010101);
    word ^= ones * '0';
    return (((word & ones * 0x7F) + ones * (0x80 - 10)) | word) & ones * 0x80;
}

/* Bit i is set if byte i of the next 64 is not a digit. */
static inline uint64_t scan_nondigits_portable(const char *text) {
    uint64_t mask = 0;
    for (size_t i = 0; i < 64; i += 8)
        mask |= (scan_nondigit_bytes(load_le64(text + i)) * UINT64_C(0x0002040810204081) >> 56) << i;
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

enum { SCAN_PREFIX_BYTES = 48 };

/* How many of their first SCAN_PREFIX_BYTES two texts have in common. */
static inline size_t scan_common_prefix_portable(const char *a, const char *b) {
    for (size_t i = 0; i < SCAN_PREFIX_BYTES; i += 8) {
        uint64_t differences = load_le64(a + i) ^ load_le64(b + i);
        if (differences) return i + (size_t)__builtin_ctzll(differences) / 8;
    }
    return SCAN_PREFIX_BYTES;
}

static inline size_t scan_common_prefix(const char *a, const char *b) {
#ifdef __SSE2__
    uint64_t equal = 0;
#pragma GCC unroll 3
    for (size_t i = 0; i < SCAN_PREFIX_BYTES; i += 16)
        equal |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128((const void *)(a + i)),
                                                            _mm_loadu_si128((const void *)(b + i))))
                 << i;
    return (size_t)__builtin_ctzll(~equal);
#else
    return scan_common_prefix_portable(a, b);
#endif
}

/* The number of digits that the text starts with, up to 8. */
static inline size_t scan_count_digits8(const char *text) {
    uint64_t stops = scan_nondigit_bytes(load_le64(text));
    return stops ? (size_t)__builtin_ctzll(stops) / 8 : 8;
}

/* The value of 1 to 8 digits, by summing neighbouring digits, pairs and fours in parallel. */
static inline uint64_t scan_digits8(const char *text, size_t count) {
    uint64_t value = (load_le64(text) & UINT64_C(0x0F0F0F0F0F0F0F0F)) << (64 - 8 * count);
    value = (value * (10 << 8 | 1) >> 8) & UINT64_C(0x00FF00FF00FF00FF);
    value = (value * (100 << 16 | 1) >> 16) & UINT64_C(0x0000FFFF0000FFFF);
    return value * (UINT64_C(10000) << 32 | 1) >> 32;
}

/* The same for 9 to 16 digits. */
static inline uint64_t scan_digits16_portable(const char *text, size_t count) {
    return scan_digits8(text, count - 8) * 100000000 + scan_digits8(text + count - 8, 8);
}

static inline uint64_t scan_digits16(const char *text, size_t count) {
#ifdef __SSE2__
    __m128i value =
        _mm_set_epi64x((int64_t)load64(text + count - 8), (int64_t)(load64(text) << (128 - 8 * count)));
    value = _mm_srli_epi16(
        _mm_mullo_epi16(_mm_and_si128(value, _mm_set1_epi8(0x0F)), _mm_set1_epi16(10 << 8 | 1)), 8);
    value = _mm_madd_epi16(value, _mm_set1_epi32(1 << 16 | 100));
    uint64_t halves = (uint64_t)_mm_cvtsi128_si64(
        _mm_madd_epi16(_mm_packs_epi32(value, value), _mm_set1_epi32(1 << 16 | 10000)));
    return (halves & UINT32_MAX) * 100000000 + (halves >> 32);
#else
    return scan_digits16_portable(text, count);
#endif
}

/* And for 1 to 19. */
static inline uint64_t scan_digits(const char *text, size_t count) {
    if (count <= 8) return scan_digits8(text, count);
    if (count <= 16) return scan_digits16(text, count);
    return scan_digits8(text, count - 16) * UINT64_C(10000000000000000) + scan_digits16(text + count - 16, 16);
}

static inline size_t scan_count_digits(const char *text) {
    size_t count = 0, more;
    do
        count += more = scan_count_digits8(text + count);
    while (more == 8);
    return count;
}

/* The number of ASCII characters, other than blanks and controls, that the text starts with. */
static inline size_t scan_count_graphic(const char *text) {
    const uint64_t ones = UINT64_C(0x0101010101010101);
    for (size_t count = 0;; count += 8) {
        uint64_t word = load_le64(text + count), low = word & ones * 0x7F;
        uint64_t stops = (word | ~(low + ones * (0x80 - '!')) | (low + ones)) & ones * 0x80;
        if (stops) return count + (size_t)__builtin_ctzll(stops) / 8;
    }
}

/* Passes over `count` integers, filling in `values` and `fields` unless they are NULL. Returns the end of the
 * last, or NULL to decline. */
__attribute__((always_inline)) static inline const char *scan_integers(const char *text, size_t count,
                                                                       int64_t *values, struct slice *fields) {
    enum { MOST_DIGITS = 18 };
    const uint64_t sentinel = UINT64_C(1) << 63; /* beyond any field that is accepted */
    uint64_t stops = scan_nondigits(text) | sentinel;
    size_t at = 0;
#pragma GCC unroll 6
    for (size_t field = 0; field < count; field++) {
        if (field > 1 && at > 64 - MOST_DIGITS - 4) {
            text += at;
            at = 0;
            stops = scan_nondigits(text) | sentinel;
        }
        size_t stop = (size_t)__builtin_ctzll(stops);
        stops &= stops - 1;
        if (__builtin_expect(stop - at - 1 < MOST_DIGITS, true)) {
            if (values) values[field] = (int64_t)scan_digits(text + at, stop - at);
        } else {
            if (text[at] != '-') return NULL;
            stop = (size_t)__builtin_ctzll(stops);
            stops &= stops - 1;
            if (stop - at - 2 >= MOST_DIGITS) return NULL;
            if (values) values[field] = -(int64_t)scan_digits(text + at + 1, stop - at - 1);
        }
        if (field + 1 < count && text[stop] != ' ') return NULL;
        if (fields) fields[field] = (struct slice){text + at, stop - at};
        at = stop + 1;
    }
    return text + at - 1;
}

/* Reads exactly `count` integers and the line end. Returns the start of the next line, or NULL to decline. */
__attribute__((always_inline)) static inline const char *scan_line(const char *text, size_t count,
                                                                   int64_t *values) {
    const char *end = scan_integers(text, count, values, NULL);
    if (!end) return NULL;
    end += *end == '\r';
    return *end == '\n' ? end + 1 : NULL;
}

#endif
