/* scan_wide.h - twins of scan.h's hottest functions for processors with AVX2; see wide.h. */
#ifndef LANEVIEW_BASE_SCAN_WIDE_H
#define LANEVIEW_BASE_SCAN_WIDE_H

#include "base/scan.h"
#include "base/wide.h"

#ifdef __x86_64__
#include <immintrin.h>

WIDE static inline size_t scan_common_prefix_wide(const char *a, const char *b) {
    uint64_t equal = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)a),
                                                                      _mm256_loadu_si256((const void *)b))) |
                     (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128((const void *)(a + 32)),
                                                                _mm_loadu_si128((const void *)(b + 32))))
                         << 32;
    return (size_t)__builtin_ctzll(~equal);
}

/* A line of two numbers of up to 8 digits and two of 9 to 16, all converted at once. Any other goes to
 * scan_line. */
WIDE static inline const char *scan_four_wide(const char *text, int64_t *values) {
    __m256i bias = _mm256_set1_epi8((char)(0x80 - '0')), limit = _mm256_set1_epi8(-128 + 9);
    uint64_t stops =
        (uint32_t)_mm256_movemask_epi8(
            _mm256_cmpgt_epi8(_mm256_add_epi8(_mm256_loadu_si256((const void *)text), bias), limit)) |
        (uint64_t)(uint32_t)_mm256_movemask_epi8(
            _mm256_cmpgt_epi8(_mm256_add_epi8(_mm256_loadu_si256((const void *)(text + 32)), bias), limit))
            << 32;
    size_t a = _tzcnt_u64(stops), b = _tzcnt_u64(stops = _blsr_u64(stops)),
           c = _tzcnt_u64(stops = _blsr_u64(stops)), d = _tzcnt_u64(_blsr_u64(stops));
    if (((a - 1) | (b - a - 2) | (c - b - 10) | (d - c - 10)) >= 8 ||
        ((text[a] ^ ' ') | (text[b] ^ ' ') | (text[c] ^ ' ') | (text[d] ^ '\n')))
        return scan_line(text, 4, values);
    /* Each number is moved to the end of its bytes. */
    static const char KEPT[32] = {[16] = 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15};
    __m256i ticks = _mm256_and_si256(
        _mm256_loadu2_m128i((const void *)(text + d - 16), (const void *)(text + c - 16)),
        _mm256_loadu2_m128i((const void *)(KEPT + (d - c - 1)), (const void *)(KEPT + (c - b - 1))));
    __m256i small = _mm256_zextsi128_si256(
        _mm_and_si128(_mm_set_epi64x((int64_t)(load64(text + a + 1) << (72 - 8 * (b - a))),
                                     (int64_t)(load64(text) << (64 - 8 * a))),
                      _mm_set1_epi8(15)));
    __m256i tens = _mm256_set1_epi16(1 << 8 | 10), hundreds = _mm256_set1_epi32(1 << 16 | 100);
    __m256i eights =
        _mm256_madd_epi16(_mm256_packus_epi32(_mm256_madd_epi16(_mm256_maddubs_epi16(ticks, tens), hundreds),
                                              _mm256_madd_epi16(_mm256_maddubs_epi16(small, tens), hundreds)),
                          _mm256_set1_epi32(1 << 16 | 10000));
    __m256i whole = _mm256_add_epi64(_mm256_mul_epu32(eights, _mm256_set1_epi64x(100000000)),
                                     _mm256_srli_epi64(eights, 32));
    uint64_t both = (uint64_t)_mm256_extract_epi64(eights, 1);
    values[0] = (uint32_t)both;
    values[1] = (int64_t)(both >> 32);
    values[2] = _mm256_extract_epi64(whole, 0);
    values[3] = _mm256_extract_epi64(whole, 2);
    return text + d + 1;
}
#else
#define scan_common_prefix_wide scan_common_prefix
#define scan_four_wide(text, values) scan_line(text, 4, values)
#endif

/* scan_line for four integers. The three bytes before the text must be readable. */
#define scan_four(text, values, wide) ((wide) ? scan_four_wide(text, values) : scan_line(text, 4, values))

#endif
