/* swift.c - SWIFT's dumps and reports. */
#include "generate.h"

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

void write_pool(uint64_t rows, const char *shape) {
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
void write_tasks(uint64_t rows) {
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

void write_run(uint64_t ranks, uint64_t tasks, const char *folder) {
    struct run run = {ranks, tasks / RUN_THREADS / ROUND_TASKS};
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
