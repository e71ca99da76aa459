#include "remote/wire.h"

#include <endian.h>
#include <errno.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/bytes.h"

enum { HEADER_BYTES = 8, READ_BYTES = 1 << 16, FARTHEST_PX = 1 << 20, MOST_NOTCHES = 10000 };

void put_bytes(struct writer *writer, const void *bytes, size_t size) {
    writer->failed |= !vec_append(&writer->bytes, (const char *)bytes, size);
}

void put_word(struct writer *writer, uint32_t word) {
    put_bytes(writer, &(uint32_t){htole32(word)}, sizeof word);
}

void put_real(struct writer *writer, float real) {
    uint32_t word;
    memcpy(&word, &real, sizeof word);
    put_word(writer, word);
}

void put_packet(struct writer *writer, enum packet_type type, struct slice body) {
    put_word(writer, type);
    put_word(writer, (uint32_t)body.size);
    put_bytes(writer, body.at, body.size);
}

struct slice take_bytes(struct reader *reader, size_t size) {
    struct slice taken = {reader->rest.at, size};
    reader->bad |= size > reader->rest.size;
    if (reader->bad) return slice_of("");
    reader->rest = slice_from(reader->rest, size);
    return taken;
}

uint32_t take_word(struct reader *reader) {
    struct slice bytes = take_bytes(reader, sizeof(uint32_t));
    return bytes.size ? load_le32(bytes.at) : 0;
}

int take_int(struct reader *reader, int low, int high) {
    int value = (int32_t)take_word(reader);
    reader->bad |= value < low || value > high;
    return reader->bad ? low : value;
}

float take_real(struct reader *reader, float low, float high) {
    float real;
    memcpy(&real, &(uint32_t){take_word(reader)}, sizeof real);
    reader->bad |= !(real >= low && real <= high);
    return reader->bad ? low : real;
}

void put_event(struct writer *writer, struct event event) {
    const uint32_t words[] = {event.type,      event.key,          (uint32_t)event.x, (uint32_t)event.y,
                              event.modifiers, event.right_button, event.latin_key,   event.time_ms};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        put_word(writer, words[i]);
    put_real(writer, (float)event.wheel_x);
    put_real(writer, (float)event.wheel_y);
}

struct event take_event(struct reader *reader) {
    struct event event = {.type = (enum event_type)take_int(reader, EVENT_KEY, EVENT_LEAVE)};
    event.key = take_word(reader);
    event.x = take_int(reader, -FARTHEST_PX, FARTHEST_PX);
    event.y = take_int(reader, -FARTHEST_PX, FARTHEST_PX);
    event.modifiers = take_word(reader) & (KEY_SHIFT | KEY_CTRL);
    event.right_button = take_int(reader, 0, 1);
    event.latin_key = take_word(reader);
    event.time_ms = take_word(reader);
    event.wheel_x = take_real(reader, -MOST_NOTCHES, MOST_NOTCHES);
    event.wheel_y = take_real(reader, -MOST_NOTCHES, MOST_NOTCHES);
    return event;
}

void inbox_drop_taken(struct inbox *inbox) {
    char_vec *bytes = &inbox->bytes;
    if (inbox->taken) memmove(bytes->at, bytes->at + inbox->taken, bytes->count -= inbox->taken);
    inbox->taken = 0;
}

bool inbox_fill(struct inbox *inbox, int descriptor) {
    char_vec *bytes = &inbox->bytes;
    inbox_drop_taken(inbox);
    if (!vec_reserve(bytes, bytes->count + READ_BYTES)) return false;
    ssize_t size = read(descriptor, bytes->at + bytes->count, READ_BYTES);
    bytes->count += (size_t)max64(size, 0);
    return size > 0 || (size < 0 && (errno == EINTR || errno == EAGAIN));
}

enum arrival inbox_next(struct inbox *inbox, size_t most_bytes, uint32_t *type, struct slice *body) {
    size_t ready = inbox->bytes.count - inbox->taken;
    if (ready < HEADER_BYTES) return ARRIVAL_NONE;
    const char *header = inbox->bytes.at + inbox->taken;
    *type = load_le32(header);
    *body = (struct slice){header + HEADER_BYTES, load_le32(header + sizeof *type)};
    if (body->size > most_bytes) return ARRIVAL_TOO_LONG;
    if (body->size > ready - HEADER_BYTES) return ARRIVAL_NONE;
    inbox->taken += HEADER_BYTES + body->size;
    return ARRIVAL_PACKET;
}
