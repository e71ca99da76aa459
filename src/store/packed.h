/* packed.h - a column of integers, each stored as its distance from the column's least in just as many
 * bytes (0 to 8) as the greatest distance needs. Nothing is rounded, so any time stays exact. */
#ifndef LANEVIEW_STORE_PACKED_H
#define LANEVIEW_STORE_PACKED_H

#include "base/bytes.h"

/* Reading and writing move eight bytes at a time, so the data needs this much room after it. */
enum { PACKED_SLACK = 8 };

struct packed {
    int64_t base;
    uint32_t offset; /* of the column in the data */
    uint32_t width;
};

/* Lays out `fields` columns for `count` records that lie one after another. Returns the bytes of data. */
size_t packed_plan(struct packed *columns, size_t fields, const int64_t *records, size_t count);
void packed_write(const struct packed *columns, size_t fields, const int64_t *records, size_t count,
                  uint8_t *data);

static inline int64_t packed_get(const struct packed *column, const uint8_t *data, size_t index) {
    static const uint64_t MASKS[] = {
        0, 0xFF, 0xFFFF, 0xFFFFFF, 0xFFFFFFFF, 0xFFFFFFFFFF, 0xFFFFFFFFFFFF, 0xFFFFFFFFFFFFFF, UINT64_MAX};
    uint64_t distance = load_le64(data + column->offset + index * column->width) & MASKS[column->width];
    return (int64_t)((uint64_t)column->base + distance);
}

#endif
