/* packed.h - a column of integers, each stored as its distance from the column's least in just as many bits as
 * the greatest distance needs. Nothing is rounded, so any time stays exact. */
#ifndef LANEVIEW_STORE_PACKED_H
#define LANEVIEW_STORE_PACKED_H

#include "base/bytes.h"

/* Reading and writing move eight bytes at a time, so the data needs this much room after it; and a column of
 * more than WIDEST_BITS takes all 64. */
enum { PACKED_SLACK = 8, WIDEST_BITS = 56 };

struct __attribute__((packed, aligned(4))) packed {
    int64_t base;
    uint16_t offset; /* of the column in the data */
    uint16_t bits;
};

/* Writes a column for each of the `fields` of `count` records that lie one after another, from `offset` in the
 * data on. Returns the offset after them. */
size_t packed_write(struct packed *columns, size_t fields, const int64_t *records, size_t count, uint8_t *data,
                    size_t offset);

/* The first `count` values of a column. */
void packed_read(struct packed column, const uint8_t *data, size_t count, int64_t *values);

static inline int64_t packed_get(const struct packed *column, const uint8_t *data, size_t index) {
    size_t bit = index * column->bits;
    uint64_t mask = ((UINT64_C(1) << (column->bits & 63)) - 1) | -(uint64_t)(column->bits >> 6);
    return (int64_t)((uint64_t)column->base + (load_le64(data + column->offset + bit / 8) >> bit % 8 & mask));
}

#endif
