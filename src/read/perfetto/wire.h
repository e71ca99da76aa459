/* wire.h - the fields of a protocol buffer, one by one and in place. protobuf-c builds each message on the heap
 * and nanopb calls back for each field, and both need code made from a schema of which a hundredth is used
 * here. */
#ifndef LANEVIEW_READ_PERFETTO_WIRE_H
#define LANEVIEW_READ_PERFETTO_WIRE_H

#include "base/bytes.h"
#include "base/slice.h"

enum wire_type { WIRE_VARINT, WIRE_64_BITS, WIRE_BYTES, WIRE_32_BITS = 5 };

struct wire_field {
    uint64_t number;
    enum wire_type type;
    uint64_t value;     /* of bytes, their count */
    struct slice bytes; /* empty for any other type */
};

__attribute__((always_inline)) static inline bool wire_varint(struct slice *rest, uint64_t *value) {
    const uint8_t *bytes = (const uint8_t *)rest->at;
    if (rest->size && *bytes < 0x80) return *value = *bytes, rest->at++, rest->size--, true;
    *value = 0;
    for (size_t i = 0; i < rest->size && i < 10; i++) {
        *value |= (uint64_t)(bytes[i] & 0x7F) << 7 * i;
        if (bytes[i] < 0x80) return *rest = slice_from(*rest, i + 1), true;
    }
    return false;
}

/* False at the end; or at a fault, and then some of the text is left. */
__attribute__((always_inline)) static inline bool wire_next(struct slice *text, struct wire_field *field) {
    struct slice rest = *text;
    uint64_t tag;
    if (!wire_varint(&rest, &tag) || tag < 8) return false;
    *field = (struct wire_field){tag >> 3, (enum wire_type)(tag & 7), 0, {"", 0}};
    if (field->type == WIRE_VARINT || field->type == WIRE_BYTES) {
        if (!wire_varint(&rest, &field->value) || (field->type == WIRE_BYTES && field->value > rest.size))
            return false;
        if (field->type == WIRE_BYTES) field->bytes = (struct slice){rest.at, field->value};
        *text = slice_from(rest, field->bytes.size);
        return true;
    }
    size_t size = field->type == WIRE_64_BITS ? 8 : field->type == WIRE_32_BITS ? 4 : SIZE_MAX;
    if (size > rest.size) return false;
    field->value = size == 8 ? load_le64(rest.at) : load_le32(rest.at);
    *text = slice_from(rest, size);
    return true;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): it is a declarator */
#define each_field(name, message)                                                                              \
    for (struct wire_field name, *once_ = &name; once_; once_ = NULL)                                          \
        for (struct slice rest_ = (message); wire_next(&rest_, &name);)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The last of that number; its own number is 0 if there is none. */
static inline struct wire_field wire_find(struct slice message, uint64_t number) {
    struct wire_field found = {.bytes = {"", 0}};
    each_field(field, message) if (field.number == number) found = field;
    return found;
}

/* Takes the next value of a repeated field, which is packed or stands alone. */
static inline bool wire_next_value(struct wire_field *field, bool fixed, uint64_t *value) {
    if (field->type != WIRE_BYTES) {
        *value = field->value;
        field->type = WIRE_BYTES;
        return true;
    }
    if (!fixed) return wire_varint(&field->bytes, value);
    if (field->bytes.size < 8) return false;
    *value = load_le64(field->bytes.at);
    field->bytes = slice_from(field->bytes, 8);
    return true;
}

static inline double wire_double(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#endif
