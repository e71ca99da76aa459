/* A graph that loaders divide against the whole; and domains that run in rounds against one order of time. */
#include "analysis/clocks.h"
#include "base/units.h"
#include "loaders.h"
#include "unit.h"

enum { RANKS = 6, TEAM = 3, LANES = RANKS * TEAM, STEPS = 6 };
enum {
    SETUP,
    ITEM,
    UPDATE,
    LOCK,
    UNLOCK,
    BARRIER,
    SLEEP,
    SEND,
    RECEIVE,
    POST,
    COMPLETE,
    REDUCE,
    BROADCAST,
    INIT,
    KINDS
};

struct program {
    struct builder builder;
    int64_t now_ns[LANES];
    int64_t tick_ns;  /* a long one makes many stamps equal */
    int64_t error_ns; /* of the clocks, so that some links lead back in time or in a circle */
    bool records, answers, locks;
};

static int64_t about(const struct program *program, int64_t length_ns) {
    return (length_ns / 2 + below(length_ns)) / program->tick_ns * program->tick_ns;
}

static struct span run(struct program *program, uint32_t lane, uint32_t kind, int64_t length_ns) {
    struct span span = {program->now_ns[lane], program->now_ns[lane] + length_ns};
    builder_add(&program->builder, lane, (int64_t[MAX_FIELDS]){span.start_ns, length_ns, kind});
    program->now_ns[lane] = span.end_ns;
    return span;
}

static struct span wait_until(struct program *program, uint32_t lane, uint32_t kind, int64_t time_ns) {
    return run(program, lane, kind,
               max64(time_ns - program->now_ns[lane], 0) + program->tick_ns + about(program, 20000));
}

static uint32_t first_free(const struct program *program, uint32_t first) {
    uint32_t lane = first;
    for (uint32_t other = first; other < first + TEAM; other++)
        if (program->now_ns[other] < program->now_ns[lane]) lane = other;
    return lane;
}

/* A dynamic loop, whose items end under a lock. One thread may begin before the first has its message. */
static void share_loop(struct program *program, uint32_t first) {
    int64_t free_ns = 0, last_ns = 0;
    run(program, first, SETUP, about(program, 300000 + first * 40000));
    program->now_ns[first + 1] =
        max64(program->now_ns[first + 1], program->now_ns[first] + about(program, 9000));
    for (int items = 5 + (int)below(5); items; items--) {
        uint32_t lane = first_free(program, first);
        builder_edge(&program->builder, edge_on_object(EDGE_TAKE, lane, program->now_ns[lane], 0));
        run(program, lane, ITEM, about(program, 200000));
        if (!program->locks) continue;
        struct span wait = wait_until(program, lane, LOCK, free_ns);
        uint32_t other = (first + TEAM) % LANES;
        if (!below(6) && program->answers &&
            program->now_ns[other] < wait.end_ns) /* it also waits for another rank */
            builder_edge(&program->builder,
                         edge_between(EDGE_MESSAGE, other, program->now_ns[other], lane, wait.end_ns - 1));
        run(program, lane, UPDATE, about(program, 90000));
        free_ns = run(program, lane, UNLOCK, program->tick_ns).start_ns;
    }
    for (uint32_t lane = first; lane < first + TEAM; lane++) {
        builder_edge(&program->builder, edge_on_object(EDGE_TAKE, lane, program->now_ns[lane], 0));
        last_ns = max64(last_ns, program->now_ns[lane]);
    }
    for (uint32_t lane = first; lane < first + TEAM; lane++)
        wait_until(program, lane, BARRIER, last_ns);
}

static void pass_messages(struct program *program, uint32_t distance) {
    struct span sends[RANKS];
    for (uint32_t rank = 0; rank < RANKS; rank++)
        sends[rank] = run(program, rank * TEAM, SEND, about(program, below(3) ? 30000 : 900000));
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        uint32_t sender = (rank + distance) % RANKS, lane = rank * TEAM + (below(3) ? 0 : TEAM - 1);
        int64_t sent_ns = sends[sender].start_ns - below(program->error_ns + 1);
        struct edge message = edge_between(EDGE_MESSAGE, sender * TEAM, sends[sender].start_ns, lane, 0);
        if (!program->answers) {
            run(program, lane, POST, program->tick_ns);
            wait_until(program, lane, COMPLETE, sent_ns);
            message = edge_on_object(EDGE_UNANSWERED, sender * TEAM, sends[sender].start_ns + 1, rank);
        } else if (below(3)) {
            message.to = edge_end(lane, wait_until(program, lane, RECEIVE, sent_ns).end_ns - 1);
        } else {
            message.from.lane += (uint32_t)below(2); /* a thread that idles */
            program->now_ns[lane] = max64(program->now_ns[lane], sent_ns) + about(program, 200000);
            message.to = edge_end(lane, run(program, lane, UPDATE, about(program, 50000)).start_ns);
        }
        message.bytes = below(10000);
        builder_edge(&program->builder, message);
    }
}

/* In a broadcast, all need only the first. */
static void meet(struct program *program, int64_t step) {
    uint32_t kind = below(2) ? REDUCE : BROADCAST,
             ranks = program->records ? RANKS - (uint32_t)below(3) : RANKS;
    int64_t needed_ns = 0;
    for (uint32_t lane = 0; lane < (kind == REDUCE ? ranks * TEAM : 1); lane += TEAM)
        needed_ns = max64(needed_ns, program->now_ns[lane]);
    for (uint32_t lane = 0; lane < ranks * TEAM; lane += TEAM) {
        struct span call = wait_until(program, lane, kind, needed_ns - below(program->error_ns + 1));
        struct edge part = edge_between(EDGE_COLLECTIVE, lane, call.start_ns, lane, call.end_ns);
        part.operation = step;
        part.blocking = true;
        part.flow = kind == REDUCE ? FLOW_ALL_TO_ALL : FLOW_FROM_ROOT;
        if (program->records) builder_edge(&program->builder, part);
    }
}

static struct trace *record(uint64_t number, int64_t tick_ns, int64_t error_ns) {
    static const struct {
        const char *name;
        struct meaning meaning;
    } CALLS[KINDS] = {{"setup"},
                      {"item"},
                      {"update"},
                      {"lock", {CLASS_WAIT, PART_LOCK}},
                      {"unlock", {CLASS_OVERHEAD, PART_UNLOCK}},
                      {"barrier", {CLASS_WAIT, PART_BARRIER}},
                      {"sleep", {CLASS_WAIT, PART_SLEEP}},
                      {"send", {CLASS_COMMUNICATION, PART_SEND}},
                      {"receive", {CLASS_COMMUNICATION, PART_RECEIVE}},
                      {"post", {CLASS_COMMUNICATION, PART_POST}},
                      {"complete", {CLASS_COMMUNICATION, PART_COMPLETION}},
                      {"reduce", {CLASS_COMMUNICATION, PART_COLLECTIVE}},
                      {"broadcast", {CLASS_COMMUNICATION, PART_BROADCAST}},
                      {"init", {CLASS_COMMUNICATION, PART_START_UP}}};
    seed(number);
    struct program program = {
        .tick_ns = tick_ns, .error_ns = error_ns, .records = below(2), .answers = below(4), .locks = below(2)};
    struct builder *builder = &program.builder;
    assert_true(builder_init(builder));
    for (size_t kind = 0; kind < KINDS; kind++)
        builder_kind(builder, CALLS[kind].name, strlen(CALLS[kind].name), CALLS[kind].meaning);
    for (uint32_t lane = 0, group = 0; lane < LANES; lane++) {
        if (lane % TEAM == 0)
            group = builder_group(builder, label_printf("rank %u", lane / TEAM).text, lane, true);
        builder_lane(builder, group, label_printf("thread %u", lane % TEAM).text, lane, ROLE_THREAD, NULL);
        program.now_ns[lane] =
            lane % TEAM ? program.now_ns[lane - 1] : wait_until(&program, lane, INIT, 500000).end_ns;
    }
    for (int64_t step = 0, meetings = 0; step < STEPS; step++) {
        for (uint32_t first = 0; first < LANES; first += TEAM)
            share_loop(&program, first);
        run(&program, (uint32_t)below(LANES), SLEEP, about(&program, 400000));
        pass_messages(&program, step % 2 ? 1 : 2 + (uint32_t)below(RANKS - 2));
        if (below(2)) meet(&program, meetings++);
    }
    struct trace *trace = builder_finish(builder);
    builder_free(builder);
    assert_non_null(trace);
    return trace;
}

/* Returns the share of the nodes that the fullest loader had. */
static double assert_divides_alike(const struct trace *trace, struct span range, unsigned loaders) {
    struct totals totals;
    assert_true(totals_compute(&totals, trace, range, NULL));
    struct explained whole = explain_on_loaders(trace, &totals, 1),
                     parts = explain_on_loaders(trace, &totals, loaders);
    assert_true(whole.json && parts.json);
    assert_string_equal(parts.json, whole.json);
    free(whole.json);
    free(parts.json);
    totals_free(&totals);
    return (double)parts.most_nodes / (double)whole.most_nodes;
}

TEST(loaders_that_divide_a_graph_give_the_diagnosis_of_one) {
    int divided = 0;
    for (uint64_t number = 0; number < 24; number++) {
        struct trace *trace = record(number, number % 2 ? 1 : 10000, number % 3 ? 0 : 300000);
        struct span range = trace_span(trace);
        if (number % 4 == 3) range = (struct span){range.end_ns / 5, range.end_ns / 5 * 4};
        divided += assert_divides_alike(trace, range, 2 + number % 3) < 0.65;
        trace_release(trace);
    }
    assert_true(divided >= 18); /* in the others, a thread may be a master */
}

TEST(real_runs_divide_alike) {
    static const char *const PATHS[] = {"tests/data/swift/blast-2ranks", "tests/data/pytorch/simulated"};
    for (size_t i = 0; i < COUNT_OF(PATHS); i++) {
        struct trace *trace = load_path(PATHS[i], &(struct error){""});
        assert_true(trace && clocks_align(trace, ALIGN_AUTO));
        assert_true(assert_divides_alike(trace, trace_span(trace), 3) < 0.9);
        trace_release(trace);
    }
}

TEST(a_loader_without_memory_ends_all) {
    struct trace *trace = record(1, 1, 0);
    struct totals totals;
    assert_true(totals_compute(&totals, trace, (struct span){0, trace->extent_ns / 5}, NULL));
    struct explained whole = explain_on_loaders(trace, &totals, 1);
    bool failed = true;
    for (long n = 1; failed; n += 1 + n / 40) {
        fail_allocation(n);
        struct explained parts = explain_on_loaders(trace, &totals, 2);
        failed = fail_allocation(0);
        assert_true(parts.json ? !strcmp(parts.json, whole.json) : failed);
        free(parts.json);
    }
    free(whole.json);
    totals_free(&totals);
    trace_release(trace);
}

static int64_t length_with(const struct graph *graph, uint32_t kind, bool shared) {
    struct edit edit;
    struct simulation simulation = {LIKELY};
    assert_true(edit_start(&edit, graph) && edit_speed_up_kind(&edit, kind, shared ? 1 : 0.37));
    for (size_t id = 1; shared && id < graph->contexts.count; id++)
        edit.shares |= edit.contexts[id].shared = graph->contexts.at[id].kind == kind;
    assert_true(simulate(&simulation, &edit, NULL));
    edit_free(&edit);
    return simulation.length_ns;
}

TEST(rounds_keep_the_order_of_time) {
    for (uint64_t number = 0; number < 30; number++) {
        struct trace *trace = record(number, 1, 0);
        struct graph graph;
        assert_true(graph_build(&graph, trace, trace_span(trace), NULL));
        assert_int_equal(graph.domains, RANKS);
        struct graph as_one = graph;
        as_one.domains = 1;
        for (uint32_t kind = SETUP; kind <= UPDATE; kind++)
            for (int shared = 0; shared < 2; shared++)
                assert_int_equal(length_with(&graph, kind, shared), length_with(&as_one, kind, shared));
        graph_free(&graph);
        trace_release(trace);
    }
}

SUITE(domains_tests, CASE(loaders_that_divide_a_graph_give_the_diagnosis_of_one), CASE(real_runs_divide_alike),
      CASE(a_loader_without_memory_ends_all), CASE(rounds_keep_the_order_of_time))
