/* binary.c - Diderot's and GHC's logs, and TAU's packed profiles. */
#include "generate.h"

static void put_little(uint64_t value, size_t size) {
    value = htole64(value);
    fwrite_unlocked(&value, size, 1, stdout);
}

static void put_big(uint64_t value, size_t size) {
    value = htobe64(value << (64 - 8 * size));
    fwrite_unlocked(&value, size, 1, stdout);
}

static void put_padded(const char *text, size_t size) {
    for (size_t i = 0; i < size; i++)
        putchar_unlocked(i < strlen(text) ? text[i] : 0);
}

void write_diderot(uint64_t events) {
    enum { WORKERS = 16, RECORDS = 511, BLOCK_EVENTS = 130 };
    fputs("XtorediD", stdout);
    const uint64_t head[] = {1, 120, 16, 8192, 1000, 0}, tail[] = {1, 1, WORKERS, WORKERS, 0};
    for (size_t i = 0; i < COUNT_OF(head); i++)
        put_little(head[i], 4);
    put_padded("Fri Dec 25 10:33:05 2026", 32);
    put_little(1, 4);
    put_padded("clock_gettime(CLOCK_MONOTONIC)", 32);
    for (size_t i = 0; i < COUNT_OF(tail); i++)
        put_little(tail[i], 4);
    uint64_t now_ns[WORKERS + 1] = {0}, buffers = events / WORKERS / RECORDS + 1;
    for (uint64_t buffer = 0; buffer < buffers * WORKERS; buffer++) {
        uint64_t lane = 1 + buffer % WORKERS;
        put_little(lane | (uint64_t)RECORDS << 32, 8);
        put_little(buffer / WORKERS, 8);
        for (uint64_t i = buffer / WORKERS * RECORDS, end = i + RECORDS; i < end; i++) {
            uint64_t place = i % BLOCK_EVENTS, noise = hash(i * 31 + lane),
                     time_ns = now_ns[lane] += 50 + noise % 9000;
            put_little((1000 + time_ns / 1000000000) | time_ns % 1000000000 << 32, 8);
            put_little(i / 2, 4);
            put_little(i + 1 == buffers * RECORDS ? 4
                       : place < 2                ? 5 + place
                       : place % 2 == 0           ? 17
                       : noise >> 40 & 3          ? 20
                                                  : 19,
                       4);
        }
    }
}

static uint64_t ghc_event(unsigned type, uint64_t time_ns) {
    put_big(type, 2);
    put_big(time_ns, 8);
    return 1;
}

/* In each round a capability runs four threads inside a user event, and then takes part in a collection. */
static void write_ghc_round(uint64_t cap, uint64_t round) {
    uint64_t time_ns = 1000000 + round * 100000;
    for (uint64_t turn = 0; turn < 4; turn++, time_ns += 20000) {
        uint64_t noise = hash(round * 16 + cap * 4 + turn), thread = 1 + cap + 4 * (noise % 16);
        ghc_event(1, time_ns + noise % 900);
        put_big(thread, 4);
        for (int stop = 0; stop < 2; stop++) {
            ghc_event(19, time_ns + 1000 + (uint64_t)stop * (4000 + noise % 9000));
            put_big(stop ? 14 : 15, 2);
            printf("%s %" PRIu64 " request", stop ? "STOP" : "START", cap);
        }
        ghc_event(2, time_ns + 15000 + noise % 4000);
        put_big(thread << 16 | 3, 6);
        put_big(0, 4);
    }
    const unsigned collection[] = {9, 21, 20, 22, 10};
    for (size_t i = 0; i < COUNT_OF(collection); i++)
        ghc_event(collection[i], time_ns + 3000 * i + cap * 100);
    ghc_event(34, time_ns + 15000);
    put_padded("", 56);
    ghc_event(50, time_ns + 16000);
    put_big(0, 4);
    put_big(40000000 + round % 1000 * 10000, 8);
}

void write_ghc(uint64_t events) {
    enum {
        CAPS = 4,
        ROUND_EVENTS = 23,
        ROUND_BYTES = 4 * (14 + 27 + 26 + 20) + 5 * 10 + 66 + 22,
        BLOCK_ROUNDS = 4000
    };
    static const unsigned TYPES[][2] = {{0, 4},  {1, 4},  {2, 10}, {9, 0},   {10, 0}, {18, 14}, {19, 0xFFFF},
                                        {20, 0}, {21, 0}, {22, 0}, {34, 56}, {45, 2}, {50, 12}};
    fputs("hdrbhetb", stdout);
    for (size_t i = 0; i < COUNT_OF(TYPES); i++) {
        put_padded("etb", 4);
        put_big(TYPES[i][0] << 16 | TYPES[i][1], 4);
        put_big(0, 8);
        put_padded("ete", 4);
    }
    fputs("hetehdredatb", stdout);
    for (uint64_t i = 0; i < 64 + CAPS; i++) {
        ghc_event(i < CAPS ? 45 : 0, 1000 + i);
        put_big(i < CAPS ? i : i - CAPS + 1, i < CAPS ? 2 : 4);
    }
    for (uint64_t block = 0; block * BLOCK_ROUNDS * ROUND_EVENTS < events || block % CAPS; block++) {
        ghc_event(18, 0);
        put_big(24 + (uint64_t)BLOCK_ROUNDS * ROUND_BYTES, 4);
        put_big(0, 8);
        put_big(block % CAPS, 2);
        for (uint64_t round = 0; round < BLOCK_ROUNDS; round++)
            write_ghc_round(block % CAPS, block / CAPS * BLOCK_ROUNDS + round);
    }
    put_big(0xFFFF, 2);
}

static void put_string(const char *text) {
    put_big(strlen(text), 2);
    fputs(text, stdout);
}

static void put_entry(uint64_t timer, double exclusive, double inclusive) {
    double values[] = {1, 0, exclusive, inclusive};
    put_big(timer, 4);
    for (size_t i = 0; i < COUNT_OF(values); i++)
        put_big(load64(&values[i]), 8);
}

void write_tau(uint64_t ranks) {
    enum { LOOPS = 50 };
    put_big(UINT64_C(0x00500050004B), 6);
    const uint64_t head[] = {1, 1, 0, 1};
    for (size_t i = 0; i < COUNT_OF(head); i++)
        put_big(head[i], 4);
    put_string("TIME");
    put_big(2 + 2 * LOOPS, 8); /* no groups, and then the timers */
    for (int i = 0; i < 2 + 2 * LOOPS; i++) {
        char name[64];
        snprintf(name, sizeof name, i % 2 ? "main => loop [%d] => MPI_Allreduce()" : "loop [%d]", i / 2 - 1);
        put_string(i == 0 ? "main" : i == 1 ? "MPI_Allreduce()" : name);
        put_big(0, 4);
    }
    put_big(ranks, 8); /* no user events, and then the threads */
    for (uint64_t rank = 0; rank < ranks; rank++) {
        double waiting = 0;
        put_big(rank << 32, 8);
        put_big(2 + 2 * LOOPS, 8);
        for (uint64_t loop = 0; loop < LOOPS; loop++) {
            double work = 5000 + (double)(hash(rank * LOOPS + loop) % 4000);
            put_entry(2 + 2 * loop, work, 10000);
            put_entry(3 + 2 * loop, 10000 - work, 10000 - work);
            waiting += 10000 - work;
        }
        put_entry(0, 0, 10000.0 * LOOPS);
        put_entry(1, waiting, waiting);
        put_big(0, 4);
    }
}
