/* events.c - trace events, as Chrome's JSON and as Perfetto's packets. */
#include "../ring.h"
#include "generate.h"

/* Like PyTorch's: complete events, children before their parents, a quarter of them with args. */
void write_chrome(uint64_t events) {
    static const char *const NAMES[] = {"aten::addmm", "aten::relu", "aten::copy_",
                                        "autograd::engine::evaluate_function"};
    fputs("{\"traceEvents\":[\n", stdout);
    for (uint64_t i = 0; i < events; i++) {
        uint64_t place = i % 4, thread = i / 4 % 16, noise = hash(i),
                 start_ns = UINT64_C(1798194477000000000) + i / 64 * 40000;
        start_ns += place < 3 ? 500 + place * 10000 + noise % 1000 : 0;
        uint64_t duration_ns = place < 3 ? 2000 + noise % 7000 : 31000 + noise % 8000;
        printf("{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"%s\",\"pid\":%" PRIu64 ",\"tid\":%" PRIu64
               ",\"ts\":%" PRIu64 ".%03" PRIu64 ",\"dur\":%" PRIu64 ".%03" PRIu64,
               NAMES[place], 100 + thread / 8, 200 + thread, start_ns / 1000, start_ns % 1000,
               duration_ns / 1000, duration_ns % 1000);
        if (place == 3) printf(",\"args\":{\"Sequence number\":%" PRIu64 "}", i);
        fputs(i + 1 < events ? "},\n" : "}\n]}\n", stdout);
    }
}

static void put_event(char phase, const char *name, uint64_t thread, uint64_t time_ns) {
    printf("{\"ph\":\"%c\",\"cat\":\"app\",\"name\":\"%s\",\"pid\":%" PRIu64 ",\"tid\":%" PRIu64
           ",\"ts\":%" PRIu64 ".%03" PRIu64,
           phase, name, 100 + thread / 8, 200 + thread, time_ns / 1000, time_ns % 1000);
}

/* Calls three deep, as begin and end events. */
void write_pairs(uint64_t events) {
    static const char *const NAMES[] = {"step",     "solve",    "smooth", "smooth",
                                        "restrict", "restrict", "solve",  "step"};
    fputs("[\n", stdout);
    for (uint64_t i = 0; i < events / 128 * 128; i++) {
        uint64_t place = i % 8;
        put_event("BBBEBEEE"[place], NAMES[place], i / 8 % 16,
                  1000000000 + i / 128 * 40000 + place * 5000 + hash(i) % 4000);
        fputs("},\n", stdout);
    }
    fputs("{}]\n", stdout);
}

struct message {
    uint8_t bytes[120];
    size_t size;
};

static void add_varint(struct message *message, uint64_t value) {
    for (; value > 0x7F; value >>= 7)
        message->bytes[message->size++] = (uint8_t)(value | 0x80);
    message->bytes[message->size++] = (uint8_t)value;
}

static void add_number(struct message *message, uint64_t field, uint64_t value) {
    add_varint(message, field << 3);
    add_varint(message, value);
}

static void add_bytes(struct message *message, uint64_t field, const void *bytes, size_t size) {
    add_varint(message, field << 3 | 2);
    add_varint(message, size);
    memcpy(message->bytes + message->size, bytes, size);
    message->size += size;
}

static void put_packet(struct message packet, uint64_t field, const struct message *inner) {
    struct message whole = {0};
    add_bytes(&packet, field, inner->bytes, inner->size);
    add_bytes(&whole, 1, packet.bytes, packet.size);
    fwrite(whole.bytes, 1, whole.size, stdout);
}

/* The events of write_pairs as Perfetto's track events, with a sequence for each thread. */
void write_perfetto(uint64_t events) {
    static const char *const NAMES[] = {"step", "solve", "smooth", NULL, "restrict", NULL, NULL, NULL};
    for (uint64_t thread = 0; thread < 16; thread++) {
        struct message ids = {0}, track = {0};
        add_number(&ids, 1, 100 + thread / 8), add_number(&ids, 2, 200 + thread);
        add_number(&track, 1, 1 + thread), add_bytes(&track, 4, ids.bytes, ids.size);
        put_packet((struct message){0}, 60, &track);
    }
    for (uint64_t i = 0; i < events / 128 * 128; i++) {
        uint64_t place = i % 8, thread = i / 8 % 16;
        struct message packet = {0}, event = {0};
        add_number(&packet, 8, 1000000000 + i / 128 * 40000 + place * 5000 + hash(i) % 4000);
        add_number(&packet, 10, 1 + thread);
        add_number(&event, 9, NAMES[place] ? 1 : 2), add_number(&event, 11, 1 + thread);
        if (NAMES[place])
            add_bytes(&event, 22, "app", 3), add_bytes(&event, 23, NAMES[place], strlen(NAMES[place]));
        put_packet(packet, 11, &event);
    }
}

/* Each four events are a span, a message from it to another process, and a counter's value. */
void write_flows(uint64_t events) {
    fputs("[\n", stdout);
    for (uint64_t i = 0; i < events / 4; i++) {
        uint64_t thread = i % 16, time_ns = 1000000000 + i / 16 * 40000 + hash(i) % 4000;
        put_event('X', "step", thread, time_ns);
        fputs(",\"dur\":33},\n", stdout);
        put_event('s', "halo", thread, time_ns + 1000);
        printf(",\"id\":%" PRIu64 "},\n", i);
        put_event('f', "halo", (thread + 8) % 16, time_ns + 20000);
        printf(",\"id\":%" PRIu64 ",\"bp\":\"e\"},\n", i);
        put_event('C', "queue", thread, time_ns);
        printf(",\"args\":{\"value\":%" PRIu64 "}},\n", hash(i) % 100);
    }
    fputs("{}]\n", stdout);
}

void write_ring(uint64_t ranks, uint64_t steps) {
    fputs("[\n", stdout);
    for (uint64_t i = 0; i < ranks * steps; i++) {
        uint64_t rank = i / steps, step = i % steps;
        struct ring_step own = ring_step_of(rank, ranks, step);
        char place[80];
        snprintf(place, sizeof place, "\"pid\":%" PRIu64 ",\"tid\":%" PRIu64 ",\"ts\"", rank, rank);
        for (size_t call = 0; call < COUNT_OF(RING_CALLS); call++)
            printf("{\"ph\":\"X\",\"name\":\"%s\",%s:%" PRIu64 ",\"dur\":%" PRIu64 "},\n", RING_CALLS[call],
                   place, own.times_us[call], own.times_us[call + 1] - own.times_us[call]);
        printf("{\"ph\":\"s\",\"id\":%" PRIu64 ",%s:%" PRIu64 "},\n", step * ranks + rank, place,
               own.times_us[1]);
        printf("{\"ph\":\"f\",\"bp\":\"e\",\"id\":%" PRIu64 ",%s:%" PRIu64 "},\n", step * ranks + own.sender,
               place, own.times_us[3] - 1);
    }
    fputs("{}]\n", stdout);
}

static void put_kineto_span(const char *category, const char *name, bool device, uint64_t start_ns,
                            uint64_t duration_ns, uint64_t id) {
    printf("{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":%" PRIu64 ".%03" PRIu64
           ",\"dur\":%" PRIu64 ".%03" PRIu64 ",\"args\":{\"External id\":%" PRIu64,
           category, name, device ? 0 : 900, device ? 7 : 900, start_ns / 1000, start_ns % 1000,
           duration_ns / 1000, duration_ns % 1000, id);
}

/* Operators with their shapes, each with a launch, a kernel and the flow between those; no two have the same
 * args. */
void write_kineto(uint64_t events) {
    fputs("{\"traceEvents\":[\n", stdout);
    for (uint64_t i = 1; i <= events / 5; i++) {
        uint64_t noise = hash(i), start_ns = UINT64_C(4198194477000000) + i * 40000;
        put_kineto_span("cpu_op", noise % 2 ? "aten::addmm" : "aten::bmm", false, start_ns, 30000, i);
        printf(",\"Sequence number\":%" PRIu64 ",\"Fwd thread id\":0,\"Input Dims\":[[%" PRIu64
               ",1024],[1024,%" PRIu64 "]],\"Input type\":[\"float\",\"float\"],\"Ev Idx\":%" PRIu64 "}},\n",
               i, noise % 4096, (noise >> 20) % 4096, i);
        put_kineto_span("cuda_runtime", "cudaLaunchKernel", false, start_ns + 9000, 6000, i);
        printf(",\"cbid\":211,\"correlation\":%" PRIu64 "}},\n", 3 * i);
        put_kineto_span("kernel", "ampere_sgemm_128x64_nn", true, start_ns + 17000, 2000 + noise % 30000, i);
        printf(",\"queued\":0,\"device\":0,\"context\":1,\"stream\":7,\"correlation\":%" PRIu64
               ",\"registers per thread\":122,\"shared memory\":12544,\"blocks per SM\":%.6f,\"grid\":[%" PRIu64
               ",4,1],\"block\":[128,1,1]}},\n",
               3 * i, (double)(noise % 512) / 27, noise % 512);
        for (uint64_t end = 0; end < 2; end++)
            printf("{\"ph\":\"%c\",\"id\":%" PRIu64 ",\"pid\":%d,\"tid\":%d,\"ts\":%" PRIu64
                   ",\"cat\":\"ac2g\",\"name\":\"ac2g\",\"bp\":\"e\"},\n",
                   end ? 'f' : 's', 3 * i, end ? 0 : 900, end ? 7 : 900, start_ns / 1000 + 9 + 8 * end);
    }
    fputs("{}]}\n", stdout);
}
