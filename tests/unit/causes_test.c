/* Paths and replays against a simulator, which runs random programs whose dependencies it knows. */
#include "analysis/causes/path.h"
#include "analysis/causes/replay.h"
#include "unit.h"

enum { THREADS = 5, FUNCTIONS = 4, LOCKS = 2, STEPS = 120 };
enum { BARRIER = FUNCTIONS, LOCK, UNLOCK, SEND, SSEND, RECEIVE, ALLREDUCE, KINDS };

/* A moment of a thread, with the work per function on the longest chain that leads to it. */
struct moment {
    int64_t time_ns, chain_ns[FUNCTIONS];
};

struct machine {
    struct builder *builder;    /* NULL for a run that is not recorded */
    uint32_t halved, halved_on; /* a function, and a thread or NO_ID for all */
    struct moment threads[THREADS], locks[LOCKS];
    uint32_t collectives;
};

static void record(struct machine *machine, uint32_t thread, uint32_t kind, int64_t start_ns) {
    if (machine->builder)
        builder_add(machine->builder, thread,
                    (int64_t[MAX_FIELDS]){start_ns, machine->threads[thread].time_ns - start_ns, kind});
}

static void work(struct machine *machine, uint32_t thread) {
    struct moment *now = &machine->threads[thread];
    uint32_t function = (uint32_t)below(FUNCTIONS);
    int64_t length_ns = 2 * (1 + below(1000000000)), start_ns = now->time_ns;
    if (function == machine->halved && (machine->halved_on == NO_ID || machine->halved_on == thread))
        length_ns /= 2;
    now->time_ns += length_ns;
    now->chain_ns[function] += length_ns;
    record(machine, thread, function, start_ns);
}

static void wait_for(struct machine *machine, uint32_t thread, uint32_t kind, struct moment other,
                     uint64_t object) {
    int64_t start_ns = machine->threads[thread].time_ns;
    if (other.time_ns > start_ns) machine->threads[thread] = other;
    record(machine, thread, kind, start_ns);
    if (object && machine->builder)
        builder_edge(machine->builder, edge_on_object(EDGE_OBJECT, thread, start_ns, (int64_t)object));
}

static struct moment latest(const struct machine *machine) {
    struct moment last = machine->threads[0];
    for (uint32_t thread = 0; thread < THREADS; thread++)
        if (machine->threads[thread].time_ns > last.time_ns) last = machine->threads[thread];
    return last;
}

static void meet(struct machine *machine, uint32_t kind) {
    struct moment last = latest(machine);
    for (uint32_t thread = 0; thread < THREADS; thread++) {
        struct edge part =
            edge_between(EDGE_COLLECTIVE, thread, machine->threads[thread].time_ns, thread, last.time_ns);
        part.operation = machine->collectives;
        part.blocking = true;
        if (kind == ALLREDUCE && machine->builder) builder_edge(machine->builder, part);
        wait_for(machine, thread, kind, last, 0);
        work(machine, thread);
    }
    machine->collectives += kind == ALLREDUCE;
}

static void pass_message(struct machine *machine, uint32_t from, uint32_t to, uint32_t kind) {
    struct moment sent = machine->threads[from];
    wait_for(machine, from, kind, kind == SSEND ? machine->threads[to] : sent, 0);
    wait_for(machine, to, RECEIVE, sent, 0);
    int64_t received_ns = machine->threads[to].time_ns;
    if (machine->builder)
        builder_edge(machine->builder, edge_between(EDGE_MESSAGE, from, sent.time_ns, to, received_ns));
    work(machine, from);
    work(machine, to);
}

static void hold_lock(struct machine *machine, uint32_t thread, uint64_t lock) {
    wait_for(machine, thread, LOCK, machine->locks[lock], lock + 1);
    work(machine, thread);
    wait_for(machine, thread, UNLOCK, machine->locks[lock] = machine->threads[thread], lock + 1);
    work(machine, thread);
}

/* The same number gives the same program. */
static struct moment run(struct machine machine, uint64_t program) {
    seed(program);
    for (uint32_t thread = 0; thread < THREADS; thread++)
        work(&machine, thread);
    for (int step = 0; step < STEPS; step++) {
        uint32_t thread = (uint32_t)below(THREADS),
                 other = (thread + 1 + (uint32_t)below(THREADS - 1)) % THREADS;
        int64_t choice = below(20);
        if (choice < 2)
            meet(&machine, choice ? BARRIER : ALLREDUCE);
        else if (choice < 10)
            pass_message(&machine, thread, other, choice < 5 ? SSEND : SEND);
        else if (choice < 16)
            hold_lock(&machine, thread, (uint64_t)below(LOCKS));
        else
            work(&machine, thread);
    }
    return latest(&machine);
}

static struct trace *recorded(uint64_t program, struct moment *end) {
    static const struct meaning MEANINGS[KINDS] = {[BARRIER] = {CLASS_WAIT, PART_BARRIER},
                                                   [LOCK] = {CLASS_WAIT, PART_LOCK},
                                                   [UNLOCK] = {CLASS_OVERHEAD, PART_UNLOCK},
                                                   [SEND] = {CLASS_COMMUNICATION, PART_SEND},
                                                   [SSEND] = {CLASS_COMMUNICATION, PART_SYNCHRONOUS_SEND},
                                                   [RECEIVE] = {CLASS_COMMUNICATION, PART_RECEIVE},
                                                   [ALLREDUCE] = {CLASS_COMMUNICATION, PART_BARRIER}};
    struct builder builder;
    assert_true(builder_init(&builder));
    for (int kind = 0; kind < KINDS; kind++)
        builder_kind(&builder, (char[]){(char)('a' + kind)}, 1, MEANINGS[kind]);
    builder_group(&builder, "", 0, true);
    for (int thread = 0; thread < THREADS; thread++)
        builder_lane(&builder, 0, "", thread, ROLE_THREAD, NULL);
    *end = run((struct machine){.builder = &builder, .halved = NO_ID}, program);
    struct trace *trace = builder_finish(&builder);
    builder_free(&builder);
    return trace;
}

TEST(the_path_is_the_simulators_longest_chain) {
    for (uint64_t program = 0; program < 40; program++) {
        struct moment end;
        struct links links;
        struct path path;
        path_share_vec shares = {0};
        struct trace *trace = recorded(program, &end);
        assert_true(links_compute(&links, trace, trace_span(trace), NULL));
        assert_true(path_compute(&path, &links) && path_shares(&path, &shares));
        int64_t found_ns[KINDS] = {0};
        vec_each (share, &shares) {
            assert_in_range(*share->name, 'a', 'a' + FUNCTIONS - 1);
            found_ns[*share->name - 'a'] = share->path_ns;
        }
        assert_memory_equal(found_ns, end.chain_ns, sizeof end.chain_ns);
        assert_int_equal(links.backwards + links.circular, 0);
        vec_free(&shares);
        path_free(&path);
        links_free(&links);
        trace_release(trace);
    }
}

TEST(a_replay_ends_when_the_changed_program_does) {
    for (uint64_t program = 0; program < 40; program++) {
        struct moment end;
        struct links links;
        struct trace *trace = recorded(program, &end);
        assert_true(links_compute(&links, trace, trace_span(trace), NULL));
        for (uint32_t halved = 0; halved <= FUNCTIONS; halved++) { /* the last changes nothing */
            uint32_t thread = halved % 2 ? (uint32_t)program % THREADS : NO_ID;
            double rests[KINDS];
            bool chosen[THREADS] = {false};
            int64_t gain_ns = -1;
            for (uint32_t kind = 0; kind < KINDS; kind++)
                rests[kind] = kind == halved && kind < FUNCTIONS ? 0.5 : -1;
            chosen[thread % THREADS] = true;
            struct change change = {.fix = FIX_FASTER,
                                    .rests = rests,
                                    .chosen = thread == NO_ID ? NULL : &(bool_vec){chosen, THREADS, THREADS}};
            assert_true(replay_gain(&links, &change, NULL, &gain_ns));
            assert_int_equal(end.time_ns - gain_ns,
                             run((struct machine){.halved = halved, .halved_on = thread}, program).time_ns);
        }
        links_free(&links);
        trace_release(trace);
    }
}

TEST(any_range_of_any_nesting_is_covered_and_replays_unchanged) {
    for (uint64_t round = 0; round < 40; round++) {
        seed(round);
        interval_vec lanes[THREADS] = {{0}};
        for (int i = 0; i < THREADS; i++)
            random_tree(&lanes[i], (struct span){0, 3000}, 3, KINDS);
        struct trace *trace = trace_of(lanes, THREADS, KINDS, CLASS_COUNT);
        vec_each (kind, &trace->kinds)
            kind->meaning.part = (enum part)below(PART_COUNT);
        struct span range = {below(trace->extent_ns / 2), trace->extent_ns - below(trace->extent_ns / 2)};
        struct links links;
        struct path path;
        double rests[KINDS];
        int64_t gain_ns = -1, reached_ns = range.start_ns;
        for (int kind = 0; kind < KINDS; kind++)
            rests[kind] = 1;
        assert_true(links_compute(&links, trace, range, NULL));
        assert_true(path_compute(&path, &links) &&
                    replay_gain(&links, &(struct change){.fix = FIX_FASTER, .rests = rests}, NULL, &gain_ns));
        vec_each (stretch, &path.stretches) {
            assert_int_equal(stretch->span.start_ns, reached_ns);
            reached_ns = stretch->span.end_ns;
        }
        assert_int_equal(reached_ns, range.end_ns);
        assert_int_equal(gain_ns, 0);
        path_free(&path);
        links_free(&links);
        trace_release(trace);
        for (int i = 0; i < THREADS; i++)
            vec_free(&lanes[i]);
    }
}

SUITE(causes_tests, CASE(the_path_is_the_simulators_longest_chain),
      CASE(a_replay_ends_when_the_changed_program_does),
      CASE(any_range_of_any_nesting_is_covered_and_replays_unchanged))
