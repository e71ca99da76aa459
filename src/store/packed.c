#include "store/packed.h"

#include "base/wide.h"
#include "store/record.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

__attribute__((always_inline)) static inline void find_ranges(size_t fields, const int64_t *records,
                                                              size_t count, int64_t *low, int64_t *high) {
    typedef int64_t four __attribute__((vector_size(32)));
    size_t field = 0;
    for (bool wide = wide_vectors(); wide && field + 4 <= fields; field += 4) {
        four least, most, next;
        memcpy(&least, records + field, sizeof least);
        most = least;
        for (size_t i = 1; i < count; i++) {
            memcpy(&next, records + i * fields + field, sizeof next);
            four below = next<least, above = next> most;
            least = (next & below) | (least & ~below);
            most = (next & above) | (most & ~above);
        }
        memcpy(low + field, &least, sizeof least);
        memcpy(high + field, &most, sizeof most);
    }
    for (; field < fields; field++) {
        int64_t least = records[field], most = least;
#pragma GCC unroll 4
        for (size_t i = 1; i < count; i++) {
            least = min64(least, records[i * fields + field]);
            most = max64(most, records[i * fields + field]);
        }
        low[field] = least;
        high[field] = most;
    }
}

/* Eight values fill whole bytes, so each eight start afresh and need not wait for those before. */
__attribute__((always_inline)) static inline void write_column(struct packed column, const int64_t *values,
                                                               size_t stride, size_t count, uint8_t *at) {
    size_t bits = column.bits;
    uint64_t base = (uint64_t)column.base, pending = 0;
    size_t i = 0;
    for (; bits <= 28 && i + 8 <= count; i += 8, at += bits, values += 8 * stride) {
        uint64_t pairs[4];
#pragma GCC unroll 4
        for (size_t j = 0; j < 4; j++)
            pairs[j] = ((uint64_t)values[2 * j * stride] - base) |
                       ((uint64_t)values[(2 * j + 1) * stride] - base) << bits;
        if (bits <= 8) {
            store_le64(at, pairs[0] | pairs[1] << 2 * bits | pairs[2] << 4 * bits | pairs[3] << 6 * bits);
            continue;
        }
        uint64_t word = pairs[0];
        store_le64(at, word);
#pragma GCC unroll 3
        for (size_t j = 1; j < 4; j++) {
            word = word >> 8 * (2 * j * bits / 8 - 2 * (j - 1) * bits / 8) | pairs[j] << 2 * j * bits % 8;
            store_le64(at + 2 * j * bits / 8, word);
        }
    }
    for (size_t used = 0; i < count; i++, values += stride) {
        pending |= ((uint64_t)*values - base) << used;
        store_le64(at, pending);
        used += bits;
        at += used / 8;
        pending = bits == 64 ? 0 : pending >> (used & ~(size_t)7);
        used %= 8;
    }
}

__attribute__((always_inline)) static inline size_t write_all(struct packed *columns, size_t fields,
                                                              const int64_t *records, size_t count,
                                                              uint8_t *data, size_t offset) {
    int64_t low[MAX_FIELDS], high[MAX_FIELDS];
    find_ranges(fields, records, count, low, high);
    for (size_t field = 0; field < fields; field++) {
        uint64_t range = (uint64_t)high[field] - (uint64_t)low[field];
        int bits = range ? 64 - __builtin_clzll(range) : 0;
        columns[field] =
            (struct packed){low[field], (uint16_t)offset, (uint16_t)(bits > WIDEST_BITS ? 64 : bits)};
        if (bits) write_column(columns[field], records + field, fields, count, data + offset);
        offset += (count * columns[field].bits + 7) / 8;
    }
    return offset;
}

WIDE static size_t write_wide(struct packed *columns, size_t fields, const int64_t *records, size_t count,
                              uint8_t *data, size_t offset) {
    return fields == 5 ? write_all(columns, 5, records, count, data, offset)
                       : write_all(columns, fields, records, count, data, offset);
}

size_t packed_write(struct packed *columns, size_t fields, const int64_t *records, size_t count, uint8_t *data,
                    size_t offset) {
    return wide_vectors() ? write_wide(columns, fields, records, count, data, offset)
                          : write_all(columns, fields, records, count, data, offset);
}

#ifdef __x86_64__
/* Two values lie within 16 bytes, and the places of eight repeat. Returns how many it has read: it stops where
 * a load would pass the column's slack. */
WIDE static size_t read_wide(struct packed column, const uint8_t *data, size_t count, int64_t *values) {
    long long bits = column.bits, pairs[4];
    __m256i shuffles[2], shifts[2], base = _mm256_set1_epi64x(column.base),
                                    mask = _mm256_set1_epi64x((long long)(UINT64_C(1) << bits) - 1);
    for (long long half = 0; half < 2; half++) {
        long long first = 4 * half * bits, low = first / 8, high = (first + 2 * bits) / 8;
        __m256i places = _mm256_setr_epi64x(first - 8 * low, first + bits - 8 * low,
                                            first + 2 * bits - 8 * high, first + 3 * bits - 8 * high),
                spread = _mm256_setr_epi64x(0, 0x0808080808080808, 0, 0x0808080808080808);
        shuffles[half] = _mm256_add_epi8(_mm256_shuffle_epi8(_mm256_srli_epi64(places, 3), spread),
                                         _mm256_set1_epi64x(0x0706050403020100));
        shifts[half] = _mm256_and_si256(places, _mm256_set1_epi64x(7));
        pairs[2 * half] = low, pairs[2 * half + 1] = high;
    }
    const uint8_t *at = data + column.offset, *end = at + (count * column.bits + 7) / 8 + PACKED_SLACK;
    size_t done = 0;
    for (; done + 8 <= count && (!bits || end - at >= pairs[3] + 16); done += 8, at += bits)
#pragma GCC unroll 2
        for (size_t half = 0; half < 2; half++) {
            __m256i bytes = bits ? _mm256_loadu2_m128i((const void *)(at + pairs[2 * half + 1]),
                                                       (const void *)(at + pairs[2 * half]))
                                 : _mm256_setzero_si256(),
                    words = _mm256_srlv_epi64(_mm256_shuffle_epi8(bytes, shuffles[half]), shifts[half]);
            _mm256_storeu_si256((void *)(values + done + 4 * half),
                                _mm256_add_epi64(_mm256_and_si256(words, mask), base));
        }
    return done;
}
#endif

void packed_read(struct packed column, const uint8_t *data, size_t count, int64_t *values) {
    size_t i = 0;
#ifdef __x86_64__
    if (wide_vectors() && column.bits <= WIDEST_BITS) i = read_wide(column, data, count, values);
#endif
    for (; i < count; i++)
        values[i] = packed_get(&column, data, i);
}
