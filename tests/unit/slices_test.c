/* A diagnosis in time slices against its twin, the diagnosis of one graph. */
#include "analysis/causes/causes.h"
#include "base/units.h"
#include "unit.h"

enum { RANKS = 5, STEPS = 120, EXIT_SKEW_NS = 9000 };
enum { SOLVE, REFINE, OUTPUT, SEND, RECEIVE, MEET, INIT, KINDS };
/* From the fourth on, they have no moment at which they can be cut. */
enum style {
    THREADS_AT_A_BARRIER,
    CALLS_ALONE,
    WITH_RECORDS,
    ONE_STAYS_AWAY,
    TWO_COMMUNICATORS,
    IDLE_WORKER,
    STYLES
};

struct program {
    struct builder builder;
    enum style style;
    int64_t now_ns[RANKS];
};

static void run(struct program *program, uint32_t rank, uint32_t kind, int64_t length_ns) {
    builder_add(&program->builder, rank, (int64_t[MAX_FIELDS]){program->now_ns[rank], length_ns, kind});
    program->now_ns[rank] += length_ns;
}

static void pass_messages(struct program *program) {
    int64_t sent_ns[RANKS];
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        sent_ns[rank] = program->now_ns[rank];
        run(program, rank, SEND, 1000);
    }
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        uint32_t sender = (rank + 1) % RANKS;
        run(program, rank, RECEIVE, max64(sent_ns[sender] - program->now_ns[rank], 0) + 2000 + below(90000));
        builder_edge(&program->builder,
                     edge_between(EDGE_MESSAGE, sender, sent_ns[sender], rank, program->now_ns[rank] - 1));
    }
}

static void meet(struct program *program, int64_t step, uint32_t ranks) {
    int64_t last_ns = 0;
    for (uint32_t rank = 0; rank < ranks; rank++)
        last_ns = max64(last_ns, program->now_ns[rank]);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        struct edge part = edge_between(EDGE_COLLECTIVE, rank, program->now_ns[rank], rank,
                                        last_ns + 50000 + below(EXIT_SKEW_NS));
        part.operation = 2 * step + (program->style == TWO_COMMUNICATORS && rank < 2);
        part.blocking = true;
        run(program, rank, MEET, span_ns(edge_span(part)));
        part.from = edge_end(rank, part.from.time_ns + 300); /* as recorders log it */
        part.to = edge_end(rank, part.to.time_ns - 200);
        if (program->style == WITH_RECORDS || program->style == TWO_COMMUNICATORS)
            builder_edge(&program->builder, part);
    }
}

/* The rank that refines changes as the run goes on. */
static struct trace *record(uint64_t number) {
    static const char *const NAMES[KINDS] = {"solve", "refine", "output", "send", "receive", "meet", "init"};
    struct program program = {.style = number % STYLES};
    struct builder *builder = &program.builder;
    bool threads = program.style == THREADS_AT_A_BARRIER;
    const struct meaning meanings[KINDS] = {
        [INIT] = {CLASS_COMMUNICATION, PART_START_UP},
        [SEND] = {CLASS_COMMUNICATION, PART_SEND},
        [RECEIVE] = {CLASS_COMMUNICATION, PART_RECEIVE},
        [MEET] = {threads ? CLASS_WAIT : CLASS_COMMUNICATION,
                  threads || number / STYLES % 2 ? PART_BARRIER : PART_COLLECTIVE}};
    seed(number);
    assert_true(builder_init(builder));
    for (size_t kind = 0; kind < KINDS; kind++)
        builder_kind(builder, NAMES[kind], strlen(NAMES[kind]), meanings[kind]);
    for (uint32_t rank = 0, group = 0; rank < RANKS; rank++) {
        if (!rank || !threads) group = builder_group(builder, label_printf("rank %u", rank).text, rank, true);
        builder_lane(builder, group, label_printf("thread %u", rank).text, rank, ROLE_THREAD, NULL);
    }
    for (uint32_t rank = 0; !threads && rank < RANKS; rank++)
        run(&program, rank, INIT, 3000000);
    for (int64_t step = 0, skew_ns = 50000 + below(100000), output_ns = 50000 + below(300000); step < STEPS;
         step++) {
        for (uint32_t rank = 0; rank < RANKS; rank++)
            run(&program, rank, SOLVE, 200000 + rank * skew_ns + below(100000));
        if (!threads) pass_messages(&program);
        run(&program, (uint32_t)(step * RANKS / STEPS), REFINE, 100000 + below(400000));
        run(&program, 0, OUTPUT, output_ns + below(1000));
        meet(&program, step, program.style == ONE_STAYS_AWAY ? RANKS - 1 : RANKS);
    }
    if (program.style == IDLE_WORKER) {
        uint32_t worker = builder_lane(builder, 0, "worker", 1, ROLE_THREAD, NULL);
        builder_add(builder, worker, (int64_t[MAX_FIELDS]){0, 3000000, SOLVE});
        builder_alive(builder, worker, program.now_ns[0]);
    }
    for (uint32_t rank = 0; !threads && rank < RANKS; rank++)
        run(&program, rank, INIT, 9000000);
    struct trace *trace = builder_finish(builder);
    builder_free(builder);
    assert_non_null(trace);
    return trace;
}

/* A thread may leave a meeting while another is still in it, and work that is dealt to that one meanwhile goes
 * before the meeting in one graph, but after it in a slice. */
static void assert_same_gain(const struct diagnosis *sliced, int64_t gain_ns, int64_t expected_ns) {
    assert_in_range(llabs(gain_ns - expected_ns), 0, sliced->slices.scopes.count * EXIT_SKEW_NS);
}

static void assert_same_causes(const struct diagnosis *sliced, const struct diagnosis *whole) {
    assert_int_equal(sliced->causes.count, whole->causes.count);
    for (size_t i = 0; i < whole->causes.count; i++) {
        const struct cause *cause = &sliced->causes.at[i], *twin = &whole->causes.at[i];
        assert_string_equal(cause->remedy.text, twin->remedy.text);
        assert_int_equal(cause->kind, twin->kind);
        assert_int_equal(cause->type, twin->type);
        assert_int_equal(cause->path_ns, twin->path_ns);
        assert_same_gain(sliced, cause->gain.ns, twin->gain.ns);
        assert_same_gain(sliced, cause->gain.low_ns, twin->gain.low_ns);
        assert_in_range(span_ns(twin->span) - span_ns(cause->span), 0, 301); /* a cut divides a meeting */
        assert_int_equal(cause->lanes.count, twin->lanes.count);
        assert_memory_equal(cause->lanes.at, twin->lanes.at, twin->lanes.count * sizeof *twin->lanes.at);
    }
    assert_int_equal(sliced->hot_spots.count, whole->hot_spots.count);
    for (size_t i = 0; i < whole->hot_spots.count; i++) {
        assert_int_equal(sliced->hot_spots.at[i].kind, whole->hot_spots.at[i].kind);
        assert_same_gain(sliced, sliced->hot_spots.at[i].gain_ns, whole->hot_spots.at[i].gain_ns);
    }
}

static void assert_same_findings(const struct findings *sliced, const struct findings *whole) {
    assert_int_equal(sliced->list.count, whole->list.count);
    for (size_t i = 0; i < whole->list.count; i++) {
        assert_int_equal(sliced->list.at[i].type, whole->list.at[i].type);
        assert_int_equal(sliced->list.at[i].cause, whole->list.at[i].cause);
        assert_int_equal(sliced->list.at[i].lost_ns, whole->list.at[i].lost_ns);
        assert_int_equal(sliced->list.at[i].span.start_ns, whole->list.at[i].span.start_ns);
    }
}

TEST(time_slices_give_the_diagnosis_of_the_whole_run) {
    for (uint64_t number = 0; number < (uint64_t)6 * STYLES; number++) {
        struct trace *trace = record(number);
        struct totals totals;
        struct diagnosis sliced, whole;
        assert_true(totals_compute(&totals, trace, trace_span(trace), NULL));
        assert_true(diagnosis_compute(&whole, trace, &totals, (struct slice_options){NULL}));
        assert_true(diagnosis_compute(&sliced, trace, &totals, (struct slice_options){.waits = 1 + below(40)}));
        assert_true(whole.slices.scopes.count == 1 && diagnosis_has_fix(&whole));
        assert_int_equal(sliced.slices.scopes.count > 1, number % STYLES < ONE_STAYS_AWAY);
        assert_int_equal(sliced.census.backwards + sliced.census.circular, 0);
        assert_int_equal(!sliced.census.inferred[DEPENDS_ON_COLLECTIVE],
                         !whole.census.inferred[DEPENDS_ON_COLLECTIVE]);
        assert_int_equal(sliced.steady_ns, whole.steady_ns);
        assert_same_causes(&sliced, &whole);
        assert_same_findings(&sliced.findings, &whole.findings);
        diagnosis_free(&sliced);
        diagnosis_free(&whole);
        totals_free(&totals);
        trace_release(trace);
    }
}

SUITE(slices_tests, CASE(time_slices_give_the_diagnosis_of_the_whole_run))
