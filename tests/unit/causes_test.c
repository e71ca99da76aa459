/* Paths, simulations and causes against the reference machine, and against their own invariants. */
#include "analysis/causes/causes.h"
#include "analysis/simulation/simulated_trace.h"
#include "reference_machine.h"

enum { PROGRAMS = 40, ROUNDING_NS = 2000 };

static struct machine_run run_of(uint64_t program) {
    return (struct machine_run){program, (int)(program % 4), true};
}

static int64_t simulated_ns(const struct edit *edit, enum scenario scenario) {
    struct simulation simulation = {scenario};
    assert_true(simulate(&simulation, edit, NULL));
    return simulation.length_ns;
}

static void assert_near(int64_t found_ns, int64_t expected_ns, int64_t tolerance_ns) {
    assert_in_range(llabs(found_ns - expected_ns), 0, tolerance_ns);
}

TEST(the_path_is_the_longest_chain) {
    for (uint64_t program = 0; program < PROGRAMS; program++) {
        struct machine_run run = {program};
        struct trace *trace = machine_record(&run);
        struct graph graph;
        struct path path;
        path_share_vec shares = {0};
        assert_true(graph_build(&graph, trace, trace_span(trace), NULL));
        assert_true(path_compute(&path, &graph));
        int64_t *times_ns = path_times(&path);
        assert_true(times_ns && path_shares(trace, times_ns, &shares));
        free(times_ns);
        int64_t found_ns[KINDS] = {0};
        vec_each (share, &shares) {
            assert_in_range(*share->name, 'a', 'a' + FUNCTIONS - 1);
            found_ns[*share->name - 'a'] = share->path_ns;
        }
        assert_memory_equal(found_ns, run.chain_ns, sizeof run.chain_ns);
        assert_int_equal(graph.backwards + path.circular, 0);
        vec_free(&shares);
        path_free(&path);
        graph_free(&graph);
        trace_release(trace);
    }
}

/* The first change is none. */
TEST(a_simulation_ends_when_the_changed_program_does) {
    for (uint64_t program = 0; program < PROGRAMS; program++) {
        struct machine_run recorded = run_of(program);
        struct trace *trace = machine_record(&recorded);
        struct graph graph;
        assert_true(graph_build(&graph, trace, trace_span(trace), NULL));
        for (uint32_t change = 0; change <= FUNCTIONS; change++) {
            struct machine_run changed = run_of(program);
            struct edit edit;
            double scales[KINDS];
            bool chosen[THREADS];
            for (uint32_t kind = 0; kind < KINDS; kind++)
                scales[kind] = kind + 1 == change ? 0.5 : -1;
            for (uint32_t thread = 0; change && thread < THREADS; thread++)
                if ((chosen[thread] = change % 2 || thread == program % THREADS))
                    changed.scales[thread][change - 1] = 0.5;
            bool_vec lanes = {chosen, change ? THREADS : 0, THREADS};
            assert_true(edit_start(&edit, &graph));
            edit_speed_up(&edit, scales, &lanes);
            if (change > 2) edit.cores = changed.cores = 1 + (int)((program + change) % THREADS);
            machine_run(&changed);
            assert_near(simulated_ns(&edit, LIKELY), changed.length_ns, ROUNDING_NS);
            edit_free(&edit);
        }
        graph_free(&graph);
        trace_release(trace);
    }
}

static struct trace *diagnose(struct machine_run *run, struct diagnosis *diagnosis) {
    struct trace *trace = machine_record(run);
    struct totals totals;
    assert_true(totals_compute(&totals, trace, trace_span(trace), NULL));
    assert_true(diagnosis_compute(diagnosis, trace, &totals, (struct slice_options){NULL}));
    totals_free(&totals);
    return trace;
}

/* Random functions hold a lock about equally long, so any of them may give it its name. */
static int64_t gain_of(const struct diagnosis *diagnosis, const struct cause *like) {
    vec_each (cause, &diagnosis->causes)
        if (like->type == CAUSE_LOCK ? cause->type == CAUSE_LOCK
                                     : cause->type != CAUSE_LOCK && cause->fix.kind == like->fix.kind)
            return cause->gain.ns;
    return 0;
}

static void assert_like_causes(struct machine_run first, struct machine_run second, double tolerance) {
    struct diagnosis diagnoses[2];
    struct trace *traces[] = {diagnose(&first, &diagnoses[0]), diagnose(&second, &diagnoses[1])};
    for (int i = 0; i < 2; i++)
        vec_each (cause, &diagnoses[i].causes)
            assert_near(gain_of(&diagnoses[!i], cause), gain_of(&diagnoses[i], cause),
                        part_of_ns(first.length_ns, tolerance) + ROUNDING_NS);
    for (int i = 0; i < 2; i++) {
        diagnosis_free(&diagnoses[i]);
        trace_release(traces[i]);
    }
}

TEST(jitter_moves_no_gain_far) {
    for (uint64_t program = 0; program < PROGRAMS; program++) {
        struct machine_run jittered = run_of(program);
        jittered.jitter = 0.01;
        assert_like_causes(run_of(program), jittered, 0.03);
    }
}

TEST(a_bystander_or_a_stray_kernel_changes_no_cause) {
    for (uint64_t program = 0; program < PROGRAMS; program++) {
        struct machine_run more = run_of(program);
        more.bystander = program % 3;
        more.stray_kernel = program % 3 != 1;
        assert_like_causes(run_of(program), more, 0);
    }
}

/* The trace of the fixed run has all the work, and is as long as foreseen. */
TEST(no_gain_beats_the_work_over_the_cores) {
    size_t causes = 0;
    for (uint64_t program = 0; program < PROGRAMS; program++) {
        struct machine_run run = run_of(program);
        struct diagnosis diagnosis;
        struct trace *trace = diagnose(&run, &diagnosis);
        vec_each (cause, &diagnosis.causes) {
            struct edit edit;
            struct totals totals;
            assert_true(cause->gain.low_ns <= cause->gain.ns && cause->gain.ns <= cause->gain.high_ns);
            assert_true(run.length_ns - cause->gain.high_ns + ROUNDING_NS >=
                        run.work_ns / (run.cores ? run.cores : THREADS));
            assert_true(edit_start(&edit, &diagnosis.slices.whole->graph) &&
                        fix_apply(&cause->fix, &diagnosis.slices.whole->naming, &edit));
            struct trace *fixed = simulated_trace(&edit, run.length_ns - cause->gain.ns, "", NULL, NULL);
            assert_true(fixed && totals_compute(&totals, fixed, trace_span(fixed), NULL));
            assert_int_equal(fixed->extent_ns, run.length_ns - cause->gain.ns);
            if (!run.cores && cause->fix.type != FIX_SHARE)
                assert_near(totals_class_ns(&totals, fixed, CLASS_WORK), run.work_ns, ROUNDING_NS);
            totals_free(&totals);
            trace_release(fixed);
            edit_free(&edit);
            causes++;
        }
        diagnosis_free(&diagnosis);
        trace_release(trace);
    }
    assert_true(causes > PROGRAMS);
}

/* With locks or queues, the order of arrival need not be the recorded one. */
TEST(any_range_of_any_nesting_is_covered_and_simulates_to_its_length) {
    size_t exact = 0;
    for (uint64_t round = 0; round < (uint64_t)10 * PROGRAMS; round++) {
        seed(round);
        interval_vec lanes[THREADS] = {{0}};
        for (int i = 0; i < THREADS; i++)
            random_tree(&lanes[i], (struct span){0, 3000}, 3, KINDS);
        struct trace *trace = trace_of(lanes, THREADS, KINDS, CLASS_COUNT);
        vec_each (kind, &trace->kinds)
            kind->meaning.part = (enum part)below(PART_COUNT);
        struct span range = {below(trace->extent_ns / 2), trace->extent_ns - below(trace->extent_ns / 2)};
        struct totals totals;
        struct diagnosis diagnosis;
        struct edit edit;
        int64_t reached_ns = range.start_ns;
        assert_true(totals_compute(&totals, trace, range, NULL));
        assert_true(diagnosis_compute(&diagnosis, trace, &totals, (struct slice_options){NULL}));
        assert_true(edit_start(&edit, &diagnosis.slices.whole->graph));
        vec_each (stretch, &diagnosis.slices.whole->path.stretches) {
            assert_int_equal(stretch->span.start_ns, reached_ns);
            reached_ns = stretch->span.end_ns;
        }
        assert_int_equal(reached_ns, range.end_ns);
        for (enum scenario scenario = LIKELY;
             !diagnosis.census.semaphores && !diagnosis.census.queues && scenario < AS_RECORDED;
             scenario *= 2, exact++)
            assert_int_equal(simulated_ns(&edit, scenario), span_ns(range));
        vec_each (cause, &diagnosis.causes)
            assert_true(fix_apply(&cause->fix, &diagnosis.slices.whole->naming, &edit));
        struct trace *fixed = simulated_trace(&edit, span_ns(range), "", NULL, NULL);
        assert_non_null(fixed);
        trace_release(fixed);
        edit_free(&edit);
        diagnosis_free(&diagnosis);
        totals_free(&totals);
        trace_release(trace);
        for (int i = 0; i < THREADS; i++)
            vec_free(&lanes[i]);
    }
    assert_true(exact > (size_t)10 * PROGRAMS);
}

SUITE(causes_tests, CASE(the_path_is_the_longest_chain), CASE(a_simulation_ends_when_the_changed_program_does),
      CASE(jitter_moves_no_gain_far), CASE(a_bystander_or_a_stray_kernel_changes_no_cause),
      CASE(no_gain_beats_the_work_over_the_cores),
      CASE(any_range_of_any_nesting_is_covered_and_simulates_to_its_length))
