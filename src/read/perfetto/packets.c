#include "read/perfetto/packets.h"

#include <zlib.h>
#include <zstd.h>

#include "read/scheduler.h"
#include "read/text_parts.h"

enum { PART_BYTES = 48 << 10, MOST_PACKET_BYTES = 256 << 20, PACKET_TAG = 0x0A };

struct splitting {
    struct load *load;
    struct source *source;
    void (*visit)(void *context, const struct packet *packet);
    void *context;
};

struct packets {
    char_vec bytes;
    int64_t offset;
    const char *fault; /* of the part's first byte, in place of any packets */
    VEC(struct packet) list;
    VEC(char *) unpacked;
    bool failed;
};

static bool is_message(struct slice text) {
    for (struct wire_field field; wire_next(&text, &field);)
        continue;
    return !text.size;
}

/* The size of the packet that begins there, with its head; 0 if none does, and SIZE_MAX if that cannot be told
 * yet. */
static size_t packet_size(struct slice text) {
    uint64_t size;
    if (!text.size || *text.at != PACKET_TAG) return text.size ? 0 : SIZE_MAX;
    struct slice rest = slice_from(text, 1);
    if (!wire_varint(&rest, &size)) return text.size > 10 ? 0 : SIZE_MAX;
    return size > MOST_PACKET_BYTES ? 0 : text.size - rest.size + size;
}

/* Whether so many whole packets follow each other there, or fewer up to the end. */
static bool are_packets(struct slice text, int count) {
    struct wire_field field;
    for (int i = 0; i < count; i++) {
        if (i && packet_size(text) > text.size) return true;
        if (!text.size || *text.at != PACKET_TAG || !wire_next(&text, &field) || !field.bytes.size ||
            !is_message(field.bytes))
            return false;
    }
    return true;
}

/* Text may begin with a line end too, but it has no other control characters. */
bool packets_sniff(const char *bytes, size_t size) {
    enum { ENOUGH_BYTES = 4096 };
    struct slice text = {bytes, size};
    bool binary = false;
    for (size_t i = 0; i < min_size(size, 256); i++)
        binary |= (uint8_t)bytes[i] < ' ' && !strchr("\n\r\t", bytes[i] ? bytes[i] : 1);
    size_t first = packet_size(text);
    return binary && (are_packets(text, 4) || (first != SIZE_MAX && first > size && size >= ENOUGH_BYTES));
}

static void find_next_packet(struct source *source) {
    for (size_t size = 1; size;) {
        source_take(source, 1);
        const char *bytes = source_peek(source, PART_BYTES / 2, &size),
                   *next = size ? memchr(bytes, PACKET_TAG, size) : NULL;
        if (next == bytes && are_packets((struct slice){bytes, size}, 3)) return;
        if (size && next != bytes) source_take(source, (next ? (size_t)(next - bytes) : size) - 1);
    }
}

static enum split split(void *context, struct input_part *part) {
    const struct splitting *splitting = context;
    struct source *source = splitting->source;
    struct packets *packets = part->state;
    size_t part_bytes =
               splitting->load->options->part_bytes ? splitting->load->options->part_bytes : PART_BYTES,
           size, first, whole = 0;
    const char *bytes = source_peek(source, source->regular ? part_bytes : 1, &size);
    for (size_t had = 0; size > had && (first = packet_size((struct slice){bytes, size})) > size;)
        had = size, bytes = source_peek(source, first == SIZE_MAX ? size + 1 : first, &size);
    if (!size || source->stopped) return SPLIT_END;
    for (size_t next; whole < part_bytes && (next = packet_size((struct slice){bytes + whole, size - whole})) &&
                      next <= size - whole;)
        whole += next;
    packets->offset = source->offset;
    packets->bytes.count = 0;
    packets->fault = whole ? NULL
                     : packet_size((struct slice){bytes, size})
                         ? "the trace ends inside this packet, or its size is damaged"
                         : "no packet begins here, and what lies before the next is lost";
    part->batch.failed |= !vec_append(&packets->bytes, bytes, whole);
    if (whole)
        source_take(source, whole);
    else
        find_next_packet(source);
    return SPLIT_PART;
}

static bool parse_event(struct packet *packet) {
    struct slice rest = packet->event;
    for (struct wire_field field; wire_next(&rest, &field);)
        switch (field.number) {
        case 3: wire_next_value(&field, false, &packet->category_id); break;
        case 9: packet->type = (uint32_t)field.value; break;
        case 10: packet->name_id = field.value; break;
        case 11: packet->track = field.value, packet->has_track = true; break;
        case 22: packet->category = field.bytes; break;
        case 23: packet->name = field.bytes; break;
        default: packet->event_has_more = true;
        }
    return !rest.size;
}

/* NULL if it cannot be unpacked, or grows beyond the limit. */
static struct slice unpack(struct packets *packets, struct wire_field field, bool is_zlib) {
    size_t size = min_size(field.bytes.size * MAX_GROWTH + (1 << 20), MOST_PACKET_BYTES);
    char *bytes = malloc(size), *shrunk;
    if (!bytes || !vec_reserve(&packets->unpacked, packets->unpacked.count + 1))
        return packets->failed = true, free(bytes), (struct slice){NULL};
    if (is_zlib ? uncompress((Bytef *)bytes, &size, (const Bytef *)field.bytes.at, field.bytes.size) != Z_OK
                : ZSTD_isError(size = ZSTD_decompress(bytes, size, field.bytes.at, field.bytes.size)))
        return free(bytes), (struct slice){NULL};
    if ((shrunk = realloc(bytes, size + 1))) bytes = shrunk;
    return (struct slice){packets->unpacked.at[packets->unpacked.count++] = bytes, size};
}

/* Returns any packets that are compressed inside it. */
static struct wire_field parse_packet(struct packet *packet) {
    enum { ZLIB_PACKETS = 50, ZSTD_PACKETS = 133 };
    struct wire_field field, compressed = {0};
    struct slice rest = packet->text;
    while (wire_next(&rest, &field))
        switch (field.number) {
        case 3:  /* the writer's uid, */
        case 79: /* its pid, */
        case 87: /* and whether this is its first */ break;
        case 8: packet->stamp = field.value, packet->stamped = true; break;
        case 10: packet->sequence = (uint32_t)field.value; break;
        case 11: packet->event = field.bytes; break;
        case 13: packet->flags |= field.value & (STATE_CLEARED | NEEDS_STATE); break;
        case 41: packet->flags |= field.value ? STATE_CLEARED : 0; break;
        case 42: packet->flags |= field.value ? DROPPED_BEFORE : 0; break;
        case 58: packet->clock = (uint32_t)field.value; break;
        case ZLIB_PACKETS:
        case ZSTD_PACKETS: compressed = field; break;
        default: packet->has_more = true;
        }
    if (rest.size || !parse_event(packet)) packet->fault = "the packet is damaged";
    compressed.value = compressed.number == ZLIB_PACKETS;
    return compressed;
}

/* NULL when out of memory. */
static struct packet *add_packet(struct packets *packets, struct slice text, int64_t offset,
                                 const char *fault) {
    static const struct packet
        EMPTY; /* copying it is faster than the string instruction that would clear one */
    if ((packets->failed |= !vec_reserve(&packets->list, packets->list.count + 1))) return NULL;
    struct packet *packet = &packets->list.at[packets->list.count++];
    memcpy(packet, &EMPTY, sizeof EMPTY);
    packet->text = text;
    packet->offset = offset;
    packet->fault = fault;
    return packet;
}

static void parse_unpacked(struct packets *packets, struct slice text, int64_t offset) {
    struct packet *packet;
    bool lost = !text.at;
    for (struct wire_field field;
         !lost && wire_next(&text, &field) && (packet = add_packet(packets, field.bytes, offset, NULL));)
        if (parse_packet(packet).number) packet->fault = "packets are compressed twice";
    if (lost || text.size) add_packet(packets, text, offset, "the compressed packets are damaged");
}

static void free_unpacked(struct packets *packets) {
    while (packets->unpacked.count)
        free(packets->unpacked.at[--packets->unpacked.count]);
}

static void parse(const void *context, struct input_part *part) {
    (void)context;
    struct packets *packets = part->state;
    struct slice text = {packets->bytes.at, packets->bytes.count};
    struct wire_field field;
    struct packet *packet;
    packets->list.count = 0;
    if (packets->fault) add_packet(packets, text, packets->offset, packets->fault);
    for (int64_t offset = packets->offset;
         wire_next(&text, &field) && (packet = add_packet(packets, field.bytes, offset, NULL));
         offset = packets->offset + (text.at - packets->bytes.at)) {
        struct wire_field compressed = parse_packet(packet);
        if (compressed.number) parse_unpacked(packets, unpack(packets, compressed, compressed.value), offset);
    }
    part->batch.failed |= packets->failed;
}

static void join(void *context, struct input_part *part) {
    const struct splitting *splitting = context;
    struct packets *packets = part->state;
    for (size_t i = 0; i < packets->list.count && !splitting->load->builder.stopped; i++)
        splitting->visit(splitting->context, &packets->list.at[i]);
    free_unpacked(packets);
}

static void free_packets(void *context, void *state) {
    (void)context;
    struct packets *packets = state;
    free_unpacked(packets);
    vec_free(&packets->unpacked);
    vec_free(&packets->list);
    vec_free(&packets->bytes);
}

void packets_read(struct load *load, struct source *source,
                  void (*visit)(void *context, const struct packet *packet), void *context) {
    struct splitting splitting = {load, source, visit, context};
    schedule_parts(load, &(struct part_reader){split, parse, join, NULL, free_packets, sizeof(struct packets),
                                               &splitting, 1, 1,
                                               (unsigned)text_parts_workers(load, text_parts_bytes(source))});
}
