/* Edges, marks, samples, states and counters: as they were given, in any order, on the heap and from a file. */
#include "unit.h"

#include <unistd.h>

#include "exercise.h"
#include "model/facts/counters.h"
#include "model/facts/edge_index.h"
#include "model/facts/marks.h"
#include "model/file/packing.h"

enum { LANES = 3, COUNT = 1500, FRAMES = 40, STEP_NS = 1000 };

/* The i-th of each sort is on lane i % LANES, within the i-th step of time. */
static struct {
    struct edge messages[COUNT], launches[COUNT];
    struct sample samples[COUNT];
    struct thread_state states[COUNT];
    struct stack_frame frames[FRAMES];
    double values[COUNT];
} given;

static void invent(void) {
    seed(4);
    for (uint32_t i = 0; i < FRAMES; i++)
        given.frames[i] = (struct stack_frame){i ? (uint32_t)below(i) : NO_ID, 0, i};
    for (uint32_t i = 0; i < COUNT; i++) {
        int64_t time_ns = (int64_t)i * STEP_NS + below(STEP_NS / 2), length_ns = 1 + below(STEP_NS / 2);
        enum state_type type = (enum state_type)below(STATE_TYPES);
        given.messages[i] = edge_between(EDGE_MESSAGE, (uint32_t)below(LANES), below(COUNT * (int64_t)STEP_NS),
                                         i % LANES, time_ns);
        given.messages[i].bytes = below(1 << 30);
        given.messages[i].tag = below(9) - 1;
        given.launches[i] = edge_between(EDGE_LAUNCH, (i + 1) % LANES, time_ns / 2, i % LANES, time_ns);
        given.samples[i] = (struct sample){time_ns, length_ns, (uint32_t)below(FRAMES)};
        given.states[i] = (struct thread_state){{time_ns, time_ns + length_ns},
                                                type,
                                                below(2) ? NO_ID : (uint32_t)below(8),
                                                type == STATE_RUNNING   ? length_ns
                                                : type == STATE_UNKNOWN ? below(length_ns)
                                                                        : 0};
        given.values[i] = (double)below(1000) / 7 - 50;
    }
}

static struct trace *build(struct spill *spill) {
    struct builder builder;
    assert_true(builder_init(&builder));
    builder.spill = spill;
    builder.trace->about.format = builder.trace->about.title = "test";
    uint32_t kind = builder_kind(&builder, "solve", 5, (struct meaning){0}),
             group = builder_group(&builder, "", 0, true),
             counter = builder_counter(&builder, group, "level", false);
    builder.trace->kinds.at[kind].module = builder_detail(&builder, slice_of("libsolve.so"));
    builder.trace->kinds.at[kind].file = builder_detail(&builder, slice_of("solve.c"));
    builder.trace->kinds.at[kind].line = 17;
    builder.trace->groups.at[group].cores = 6;
    for (int lane = 0; lane < LANES; lane++)
        builder_add(&builder, builder_lane(&builder, group, "", lane, ROLE_THREAD, NULL),
                    (int64_t[MAX_FIELDS]){0, COUNT * (int64_t)STEP_NS, kind});
    for (uint32_t i = 0; i < FRAMES; i++)
        assert_int_equal(builder_stack(&builder, given.frames[i]), i);
    for (uint32_t next = 0; next < COUNT; next++) {
        uint32_t i = next * 677 % COUNT;
        builder_edge(&builder, given.messages[next]);
        builder_edge(&builder, given.launches[i]);
        builder_sample(&builder, i % LANES, given.samples[i]);
        builder_state(&builder, i % LANES, given.states[i]);
        builder_mark(&builder, i % LANES, given.samples[i].time_ns, builder_name(&builder, "mark", 1 + i % 4));
        builder_counter_value(&builder, counter, given.samples[i].time_ns, given.values[i]);
    }
    struct trace *trace = builder_finish(&builder);
    builder_free(&builder);
    return trace;
}

static void assert_same_edge(struct edge got, struct edge wanted) {
    assert_true(got.type == wanted.type && got.bytes == wanted.bytes && got.tag == wanted.tag);
    assert_true(got.from.lane == wanted.from.lane && got.to.lane == wanted.to.lane &&
                span_equal(edge_span(got), edge_span(wanted)));
}

static void assert_as_given(const struct trace *trace, uint32_t i) {
    uint32_t lane = i % LANES, index = i / LANES;
    int64_t time_ns = given.samples[i].time_ns;
    struct edge launch;
    struct sample sample;
    struct stack_frame frame;
    struct thread_state state;
    struct mark mark;
    struct counter_value value;
    assert_same_edge(message_at(trace, i), given.messages[i]);
    assert_true(work_edge_to(trace, lane, time_ns, EDGE_LAUNCH, &launch));
    assert_same_edge(launch, given.launches[i]);
    assert_true(sample_at(trace, lane, index, &sample) && sample.time_ns == time_ns &&
                sample.weight_ns == given.samples[i].weight_ns);
    assert_true(stack_frame_at(trace, sample.stack, &frame) &&
                !memcmp(&frame, &given.frames[given.samples[i].stack], sizeof frame));
    assert_true(state_at(trace, lane, index, &state) && span_equal(state.span, given.states[i].span));
    assert_true(state.type == given.states[i].type && state.core == given.states[i].core &&
                state.cpu_ns == given.states[i].cpu_ns);
    assert_true(mark_at(trace, lane, index, &mark) && mark.time_ns == time_ns &&
                strlen(trace_name(trace, mark.name)) == 1 + i % 4);
    assert_true(counter_value_at(trace, 0, i, &value) && value.time_ns == time_ns &&
                value.value == given.values[i]);
}

static void assert_seeks_as_a_scan(const struct trace *trace) {
    uint32_t lane = (uint32_t)below(LANES);
    int64_t time_ns =
        below(2) ? given.samples[below(COUNT)].time_ns : below((COUNT + 2) * (int64_t)STEP_NS) - STEP_NS;
    struct span span = {time_ns, time_ns + below(50 * (int64_t)STEP_NS)};
    size_t values = 0, samples = 0, states = 0, sent = 0;
    for (uint32_t i = 0; i < COUNT; i++) {
        struct edge_end from = given.messages[i].from;
        values += given.samples[i].time_ns < time_ns;
        samples += i % LANES == lane && given.samples[i].time_ns < time_ns;
        states += i % LANES == lane && given.states[i].span.end_ns <= time_ns;
        sent += from.lane == lane && from.time_ns >= span.start_ns && from.time_ns <= span.end_ns;
    }
    assert_int_equal(counter_seek(trace, 0, time_ns), values);
    assert_int_equal(sample_seek(trace, lane, time_ns), samples);
    assert_int_equal(mark_seek(trace, lane, time_ns), samples);
    assert_int_equal(state_seek(trace, lane, time_ns), states);
    struct lane_ends ends =
        ends_within(trace_edge_index(trace, MESSAGE_EDGES, NULL), trace, BY_FROM_TIME, lane, span);
    assert_int_equal(ends.end - ends.first, sent);
    for (size_t place = ends.first; place < ends.end; place++)
        assert_in_range(message_at(trace, lane_ends_edge(ends, place)).from.time_ns - span.start_ns, 0,
                        span.end_ns - span.start_ns);
}

/* It releases the trace. */
static void assert_all_as_given(struct trace *trace) {
    assert_non_null(trace);
    assert_string_equal(trace->kinds.at[0].module, "libsolve.so");
    assert_string_equal(trace->kinds.at[0].file, "solve.c");
    assert_true(trace->kinds.at[0].line == 17 && trace->groups.at[0].cores == 6);
    assert_true(sample_count(trace, 1) == COUNT / LANES && state_count(trace, 2) == COUNT / LANES &&
                message_count(trace) == COUNT);
    for (uint32_t i = 0; i < COUNT; i++)
        assert_as_given(trace, i);
    for (int round = 0; round < 300; round++)
        assert_seeks_as_a_scan(trace);
    trace_release(trace);
}

TEST(facts_are_found_by_lane_and_time_whatever_order_they_came_in) {
    invent();
    assert_all_as_given(build(NULL));
}

TEST(a_packed_file_holds_every_sort_of_fact) {
    struct label path = label_printf("/tmp/laneview-facts-%d.lanes", getpid());
    struct packing packing;
    struct error error;
    invent();
    assert_true(packing_begin(&packing, path.text, NULL, &error));
    struct recording recording = {build(packing.spill)};
    assert_true(packing_write(&packing, recording, &error));
    recording_release(&recording);
    assert_true(packing_end(&packing, true, &error));
    struct trace *trace = load_path(path.text, &error);
    unlink(path.text);
    assert_all_as_given(trace);
}

TEST(a_stored_file_of_version_2_keeps_every_sort_of_fact) {
    struct error error;
    invent();
    assert_all_as_given(load_path("tests/data/stored/facts-2.lanes", &error));
}

SUITE(facts_tests, CASE(facts_are_found_by_lane_and_time_whatever_order_they_came_in),
      CASE(a_packed_file_holds_every_sort_of_fact), CASE(a_stored_file_of_version_2_keeps_every_sort_of_fact))
