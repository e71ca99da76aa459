/* generate.c - writes realistic traces of any size to standard output. The same arguments give the same bytes.
 *   generate pool ROWS plain|one-lane|random|bursts|names|lanes|rare
 *   generate tasks|diderot|ghc|chrome|pairs|perfetto|flows|kineto EVENTS
 *   generate tau RANKS
 *   generate ring RANKS STEPS
 *   generate run RANKS TASKS FOLDER      a SWIFT run's files, with that many tasks for each rank, into the
 * folder */
#include <inttypes.h>
#include <stdio.h>

#include "base/bytes.h"
#include "ring.h"

static uint64_t hash(uint64_t value) {
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9) + 1;
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

static const char *const MAPPERS[] = {
    "engine_do_drift_all_part_mapper",    "engine_do_unskip_mapper",
    "scheduler_enqueue_mapper",           "scheduler_rewait_mapper",
    "engine_collect_end_of_step_mapper",  "space_split_mapper",
    "cell_mesh_to_gpart_CIC_mapper",      "engine_make_hierarchical_tasks_mapper",
    "space_parts_get_cell_index_mapper",  "stats_collect_part_mapper",
    "engine_count_and_link_tasks_mapper", "engine_make_self_gravity_tasks_mapper"};

enum { CHUNKS = 24 }; /* of each thread in a call */

struct pool {
    uint64_t threads, calls, *starts;
    bool bursts, many_names, rare_name;
};

static uint64_t chunk_ticks(const struct pool *pool, uint64_t call) {
    return pool->bursts ? 24 : UINT64_C(600) << hash(call) % 8;
}

static char *put_number(char *at, uint64_t number, char end) {
    char digits[20];
    size_t count = 0;
    do
        digits[count++] = (char)('0' + number % 10);
    while (number /= 10);
    while (count)
        *at++ = digits[--count];
    *at++ = end;
    return at;
}

static void put_row(const struct pool *pool, uint64_t call, uint64_t salt, int64_t thread, uint64_t size,
                    uint64_t tic, uint64_t toc) {
    char line[200],
        *at = stpcpy(line, MAPPERS[hash(pool->many_names ? salt % 10000 : call + 7) % COUNT_OF(MAPPERS)]);
    if (pool->rare_name && call % (pool->calls / 10 + 1) == 5) at = stpcpy(line, "engine_dump_restart_mapper");
    at = pool->many_names ? put_number(at, salt % 10000, ' ') : stpcpy(at, " ");
    at = thread < 0 ? stpcpy(at, "-1 ") : put_number(at, (uint64_t)thread, ' ');
    at = put_number(put_number(put_number(at, size, ' '), tic, ' '), toc, '\n');
    fwrite_unlocked(line, 1, (size_t)(at - line), stdout);
}

/* Rows are numbered as SWIFT writes them: thread by thread, each in order of time. */
static void put_chunk(const struct pool *pool, uint64_t row) {
    uint64_t thread = row / CHUNKS / pool->calls, call = row / CHUNKS % pool->calls, chunk = row % CHUNKS,
             noise = hash(row);
    uint64_t ticks = chunk_ticks(pool, call) * (60 + hash(call * 4099 + thread) % 41) / 100,
             tic = pool->starts[call] + chunk * ticks;
    put_row(pool, call, noise >> 20, (int64_t)thread, 8 + hash(call) % 2000 + chunk % 2,
            tic + 1 + noise % (ticks / 8 + 1), tic + ticks - (noise >> 32) % (ticks / 4 + 1));
    if (!thread && chunk == CHUNKS - 1 && pool->threads > 1)
        put_row(pool, call, noise >> 20, -1, 100000, pool->starts[call],
                pool->starts[call] + CHUNKS * chunk_ticks(pool, call) + 9);
}

static void write_pool(uint64_t rows, const char *shape) {
    struct pool pool = {!strcmp(shape, "one-lane") ? 1
                        : !strcmp(shape, "lanes")  ? 4096
                                                   : 64,
                        .bursts = !strcmp(shape, "bursts"), .many_names = !strcmp(shape, "names"),
                        .rare_name = !strcmp(shape, "rare")};
    pool.calls = rows / pool.threads / CHUNKS + 1;
    pool.starts = allocate(pool.calls, sizeof *pool.starts);
    if (!pool.starts) exit(1);
    for (uint64_t call = 0, tick = UINT64_C(2438602049115); call < pool.calls; call++) {
        pool.starts[call] = tick;
        tick += CHUNKS * chunk_ticks(&pool, call) + 500 +
                hash(call + 3) % (pool.bursts       ? 100
                                  : hash(call) % 50 ? 40000
                                                    : 9000000);
        if (pool.bursts && call % 8 == 7) tick += UINT64_C(2596098019) * 7200;
    }
    printf("# map_function thread_id chunk_size tic toc\n# {'num_threads': %" PRIu64
           ", 'cpufreq': 2596098019}\n",
           pool.threads);
    uint64_t total = pool.threads * pool.calls * CHUNKS, mask = UINT64_MAX >> __builtin_clzll(total);
    bool shuffled = !strcmp(shape, "random");
    for (uint64_t i = 0; i <= mask; i++) {
        uint64_t row = i;
        for (int round = 0; shuffled && round < 3; round++) { /* each step is a permutation of 0..mask */
            row = (row * UINT64_C(0x9E3779B97F4A7C15) + 12345) & mask;
            row ^= row >> 9;
        }
        if (row < total) put_chunk(&pool, row);
    }
    free(pool.starts);
}

static void put_fields(const char *lead, const uint64_t *fields, size_t count) {
    char line[300], *at = stpcpy(line, lead);
    for (size_t i = 0; i < count; i++)
        at = put_number(at, fields[i], i + 1 < count ? ' ' : '\n');
    fwrite_unlocked(line, 1, (size_t)(at - line), stdout);
}

/* As SWIFT does, it lists each thread's tasks in no order of time. */
static void write_tasks(uint64_t rows) {
    enum { THREADS = 64, TURN_TICKS = 20000, MIXED = 64 };
    uint64_t first = UINT64_C(2379279505563), turns = (rows / THREADS / MIXED + 1) * MIXED;
    printf(" -2 -1 -1 1 %" PRIu64 " %" PRIu64 " 26 0 0 0 2596097707\n", first, first + turns * TURN_TICKS);
    for (uint64_t row = 0; row < turns * THREADS; row++) {
        uint64_t noise = hash(row), turn = row / THREADS,
                 tic = first + (turn - turn % MIXED + turn * 29 % MIXED) * TURN_TICKS + noise % 2000;
        const uint64_t fields[] = {row % THREADS,
                                   2 + (noise >> 20) % 2,
                                   1 + (noise >> 24) % 3,
                                   0,
                                   tic,
                                   tic + 2000 + (noise >> 32) % 15000,
                                   64,
                                   64,
                                   0,
                                   0,
                                   (noise >> 12) % 13};
        put_fields(" ", fields, COUNT_OF(fields));
    }
}

/* A run goes in rounds. In each, every thread has a few tasks; the first then sends to the next rank, or in
 * every other round to a distant one, and receives. A threadpool call ends the round. */
enum {
    RUN_THREADS = 4,
    ROUND_TASKS = 4,
    ROUND_TICKS = 200000,
    SLOT_TICKS = 25000,
    SEND = 23,
    RECEIVE = 24,
    XV = 9
};

struct run {
    uint64_t ranks, rounds;
};

static uint64_t slot_tick(uint64_t rank, uint64_t round, uint64_t slot) {
    return UINT64_C(2438601719435) + hash(rank) % 1000000000 + round * ROUND_TICKS + slot * SLOT_TICKS;
}

static void write_rank_tasks(struct run run, uint64_t rank) {
    put_fields(" ",
               (uint64_t[]){rank, 0, 0, 0, 0, slot_tick(rank, 0, 0), slot_tick(rank, run.rounds, 0), 26, 0, 0,
                            0, 0, 2596098019},
               13);
    for (uint64_t round = 0; round < run.rounds; round++) {
        for (uint64_t i = 0; i < RUN_THREADS * ROUND_TASKS + 2; i++) {
            uint64_t noise = hash(rank << 32 | round << 8 | i), transfer = i / RUN_THREADS / ROUND_TASKS,
                     tic = slot_tick(rank, round, transfer ? ROUND_TASKS + i % 2 : i / RUN_THREADS) +
                           noise % 2000;
            put_fields(" ",
                       (uint64_t[]){rank, transfer ? 0 : i % RUN_THREADS,
                                    transfer ? SEND + i % 2 : 2 + (noise >> 20) % 2,
                                    transfer ? XV : 1 + (noise >> 24) % 3, transfer, tic,
                                    tic + 2000 + (noise >> 32) % 20000, 64, 64, 0, 0, transfer * round,
                                    (noise >> 12) % 13},
                       13);
        }
    }
}

static void write_rank_pool(struct run run, uint64_t rank) {
    printf("# map_function thread_id chunk_size tic toc\n# {'num_threads': %d, 'cpufreq': 2596098019}\n",
           RUN_THREADS);
    for (int64_t thread = -1; thread < RUN_THREADS; thread++) {
        for (uint64_t i = 0; i < run.rounds * (thread < 0 ? 1 : 2); i++) {
            uint64_t round = thread < 0 ? i : i / 2,
                     tic = slot_tick(rank, round, ROUND_TASKS + 2 + (thread < 0 ? 0 : i % 2));
            put_row(&(struct pool){0}, round + rank, 0, thread, thread < 0 ? 2 * RUN_THREADS : 1, tic,
                    tic +
                        (thread < 0 ? 2 * (uint64_t)SLOT_TICKS : 9000 + hash(tic + (uint64_t)thread) % 15000));
        }
    }
}

static void write_rank_report(struct run run, uint64_t rank) {
    puts("# stic etic dtic step rank otherrank type itype subtype isubtype activation tag size sum");
    for (uint64_t i = 0; i < 4 * run.rounds; i++) {
        uint64_t round = i / 4, send = i % 4 == 1 || i % 4 == 2, posted = i % 4 < 2,
                 distance = round % 2 ? run.ranks / 3 + 1 : 1,
                 stic = round * ROUND_TICKS +
                        (i % 4 ? (ROUND_TASKS - 1 + i % 4) * SLOT_TICKS - 1000 * (i % 4) : 0);
        printf("%" PRIu64 " %" PRIu64 " 0 1 %" PRIu64 " %" PRIu64 " %s %d xv %d %" PRIu64 " %" PRIu64
               " %s10240 0\n",
               stic, stic + 6502567447, rank, (rank + (send ? distance : run.ranks - distance)) % run.ranks,
               send ? "send" : "recv", send ? SEND : RECEIVE, XV, posted, round, posted ? "" : "-");
    }
    printf("##\n## Number of requests: %" PRIu64 "\n##\n", 2 * run.rounds);
}

static void write_to(const char *folder, const char *format, uint64_t rank) {
    char name[100], path[4200];
    snprintf(name, sizeof name, format, rank);
    snprintf(path, sizeof path, "%s/%s", folder, name);
    if (fflush(stdout) || !freopen(path, "w", stdout)) exit(1);
}

static void write_run(struct run run, const char *folder) {
    write_to(folder, "task_labels_task_types.txt", 0);
    printf("# type\tname\n2\tself\n3\tpair\n%d\tsend\n%d\trecv\n", SEND, RECEIVE);
    write_to(folder, "task_labels_task_subtypes.txt", 0);
    printf("# subtype\tname\n1\tdensity\n2\tgradient\n3\tforce\n%d\txv\n", XV);
    write_to(folder, "thread_info_MPI-step1.dat", 0);
    for (uint64_t rank = 0; rank < run.ranks; rank++)
        write_rank_tasks(run, rank);
    for (uint64_t rank = 0; rank < run.ranks; rank++) {
        write_to(folder, "threadpool_info-rank%" PRIu64 "-step1.dat", rank);
        write_rank_pool(run, rank);
        write_to(folder, "mpiuse_report-rank%" PRIu64 "-step1.dat", rank);
        write_rank_report(run, rank);
    }
}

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

static void write_diderot(uint64_t events) {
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

static void write_ghc(uint64_t events) {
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

/* Like PyTorch's: complete events, children before their parents, a quarter of them with args. */
static void write_chrome(uint64_t events) {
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
static void write_pairs(uint64_t events) {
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
static void write_perfetto(uint64_t events) {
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
static void write_flows(uint64_t events) {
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

static void write_ring(uint64_t ranks, uint64_t steps) {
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
static void write_kineto(uint64_t events) {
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

static void write_tau(uint64_t ranks) {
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

int main(int argc, char **argv) {
    if (argc < 3) return 2;
    uint64_t size = strtoull(argv[2], NULL, 10);
    if (!strcmp(argv[1], "pool") && argc == 4)
        write_pool(size, argv[3]);
    else if (!strcmp(argv[1], "run") && argc == 5)
        write_run((struct run){size, strtoull(argv[3], NULL, 10) / RUN_THREADS / ROUND_TASKS}, argv[4]);
    else if (!strcmp(argv[1], "ring") && argc == 4)
        write_ring(size, strtoull(argv[3], NULL, 10));
    else if (!strcmp(argv[1], "tasks"))
        write_tasks(size);
    else if (!strcmp(argv[1], "diderot"))
        write_diderot(size);
    else if (!strcmp(argv[1], "ghc"))
        write_ghc(size);
    else if (!strcmp(argv[1], "chrome"))
        write_chrome(size);
    else if (!strcmp(argv[1], "pairs"))
        write_pairs(size);
    else if (!strcmp(argv[1], "perfetto"))
        write_perfetto(size);
    else if (!strcmp(argv[1], "flows"))
        write_flows(size);
    else if (!strcmp(argv[1], "kineto"))
        write_kineto(size);
    else if (!strcmp(argv[1], "tau"))
        write_tau(size);
    else
        return 2;
    return fflush(stdout) != 0;
}
