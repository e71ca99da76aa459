#include "store/packed.h"

size_t packed_plan(struct packed *columns, size_t fields, const int64_t *records, size_t count) {
    size_t size = 0;
    for (size_t field = 0; field < fields; field++) {
        int64_t low = records[field], high = low;
#pragma GCC unroll 4
        for (size_t i = 1; i < count; i++) {
            low = min64(low, records[i * fields + field]);
            high = max64(high, records[i * fields + field]);
        }
        uint64_t range = (uint64_t)high - (uint64_t)low;
        uint32_t width = range ? (uint32_t)(71 - __builtin_clzll(range)) / 8 : 0;
        columns[field] = (struct packed){low, (uint32_t)size, width};
        size += count * width;
    }
    return size + PACKED_SLACK;
}

void packed_write(const struct packed *columns, size_t fields, const int64_t *records, size_t count,
                  uint8_t *data) {
    for (size_t field = 0; field < fields; field++) {
        struct packed column = columns[field];
        uint8_t *at = data + column.offset;
        store_le64(at, 0); /* a column of no width is read too */
        if (!column.width) continue;
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++, at += column.width)
            store_le64(at, (uint64_t)records[i * fields + field] - (uint64_t)column.base);
    }
}
