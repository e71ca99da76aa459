/* Totals, buckets and findings against brute force and their own invariants. */
#include "unit.h"

#include <math.h>

#include "analysis/causes/causes.h"
#include "analysis/totals/series.h"
#include "analysis/tree/tree.h"
#include "model/filter/filter.h"

enum { KINDS = 5, LANES = 3 };

/* Every eighth is long enough for several stretches of the index. */
static struct trace *random_trace(interval_vec lanes[LANES], uint64_t round) {
    seed(round);
    for (size_t i = 0; i < LANES; i++)
        lanes[i] = random_row(1 + (size_t)below(round % 8 == 7 ? 70000 : 1500), KINDS);
    struct trace *trace = trace_of(lanes, LANES, KINDS, CLASS_COUNT);
    for (size_t i = 0; i < LANES; i++)
        vec_each (interval, &lanes[i])
            interval->span = span_shift(interval->span, -trace->zero_ns);
    return trace;
}

static void release(struct trace *trace, interval_vec lanes[LANES]) {
    trace_release(trace);
    for (size_t i = 0; i < LANES; i++)
        vec_free(&lanes[i]);
}

static struct span random_range(const struct trace *trace, const interval_vec *lane) {
    return below(3) ? (struct span){lane->at[below((int64_t)lane->count / 2 + 1)].span.start_ns + below(2),
                                    vec_last(lane).span.end_ns + 1}
                    : trace_span(trace);
}

static void check_totals(const struct trace *trace, interval_vec lanes[LANES], struct span range,
                         uint32_t hidden) {
    struct totals totals;
    struct sum kinds[KINDS] = {{0}};
    assert_true(totals_compute(&totals, trace, range, NULL));
    for (size_t i = 0; i < LANES; i++) {
        struct sum gaps = {0};
        int64_t last_ns = -1, busy_ns = 0;
        vec_each (interval, &lanes[i]) {
            struct span span = span_clip(interval->span, range);
            if (interval->kind == hidden || (!span_ns(span) && !span_equal(span, interval->span))) continue;
            sum_add(&kinds[interval->kind], span_ns(span));
            if (last_ns >= 0) sum_add(&gaps, span.start_ns - last_ns);
            busy_ns += class_busy(interval->kind % CLASS_COUNT) ? span_ns(span) : 0;
            last_ns = span.end_ns;
        }
        const struct lane_totals *lane = &totals.lanes.at[i];
        assert_memory_equal(&lane->between, &gaps, sizeof gaps);
        assert_int_equal(lane_busy_ns(lane), busy_ns);
        assert_int_equal(lane->before_ns + lane->covered_ns + gaps.total_ns + lane->after_ns, span_ns(range));
    }
    for (size_t kind = 0; kind < KINDS; kind++)
        assert_memory_equal(&totals.kinds.at[kind].by_role[ROLE_THREAD], &kinds[kind], sizeof *kinds);
    totals_free(&totals);
}

/* Later ranges meet what earlier ones have remembered. */
TEST(totals_equal_a_plain_sum) {
    for (uint64_t round = 0; round < 32; round++) {
        interval_vec lanes[LANES];
        struct trace *trace = random_trace(lanes, round);
        bool hidden[KINDS] = {true};
        struct trace *rest =
            trace_filter(trace, (struct filter){.hidden_kinds = &(bool_vec){hidden, KINDS, KINDS}}, NULL);
        if (round > 16) totals_prepare(trace, NULL);
        for (int i = 0; i < 3; i++) {
            check_totals(trace, lanes, random_range(trace, lanes), NO_ID);
            check_totals(rest, lanes, random_range(trace, lanes), 0);
        }
        trace_release(rest);
        release(trace, lanes);
    }
}

enum { BUCKETS = 23 };

static void store_bucket(void *context, int64_t bucket, const struct bucket_part *parts, size_t count) {
    for (size_t i = 0; i < count; i++)
        ((int64_t(*)[KINDS])context)[bucket][parts[i].key] = parts[i].ns;
}

TEST(buckets_equal_clipped_sums) {
    for (uint64_t round = 0; round < 30; round++) {
        interval_vec lanes[LANES];
        struct trace *trace = random_trace(lanes, round);
        int64_t found[BUCKETS][KINDS] = {{0}}, expected[BUCKETS][KINDS] = {{0}};
        struct buckets buckets = {trace, grid_of(random_range(trace, lanes), BUCKETS), store_bucket, found};
        assert_true(buckets_visit_lane(&buckets, 0));
        for (int64_t bucket = 0; bucket < grid_count(buckets.grid); bucket++)
            vec_each (interval, &lanes[0])
                expected[bucket][interval->kind] +=
                    span_ns(span_clip(interval->span, grid_bucket(buckets.grid, bucket)));
        assert_memory_equal(found, expected, sizeof found);
        buckets_free(&buckets);
        release(trace, lanes);
    }
}

static double mean_threads(interval_vec lanes[LANES], uint32_t kind, struct span span) {
    int64_t sum_ns = 0;
    for (size_t i = 0; i < LANES; i++)
        vec_each (interval, &lanes[i])
            sum_ns += interval->kind == kind ? span_ns(span_clip(interval->span, span)) : 0;
    return (double)sum_ns / (double)span_ns(span);
}

/* Exactly between the edges of buckets, and elsewhere within half a bucket for each thread. */
TEST(a_series_has_each_kinds_mean) {
    for (uint64_t round = 0; round < 24; round++) {
        interval_vec lanes[LANES];
        seed(round);
        for (size_t i = 0; i < LANES; i++)
            lanes[i] =
                random_row(round ? 1 + (size_t)below(1500) : 70000, KINDS); /* the first takes all cores */
        struct trace *trace = trace_of(lanes, LANES, KINDS, 1);
        for (size_t i = 0; i < LANES; i++)
            vec_each (interval, &lanes[i])
                interval->span = span_shift(interval->span, -trace->zero_ns);
        struct grid grid = grid_of(random_range(trace, lanes), 1 + below(500));
        struct totals totals;
        struct series series = {0};
        assert_true(totals_compute(&totals, trace, grid.range, NULL) &&
                    series_compute(&series, trace, grid, &totals, NULL));
        for (int i = 0; i < 8; i++) {
            int64_t first = below(grid_count(grid));
            struct span span = {grid_bucket(grid, first).start_ns,
                                grid_bucket(grid, first + below(grid_count(grid) - first)).end_ns};
            if (i % 2) span.start_ns += below(span_ns(span));
            if (i % 2) span.end_ns -= below(span_ns(span));
            double threads[SERIES_LAYERS],
                slack = i % 2 ? LANES * 0.5 * (double)grid.bucket_ns / (double)span_ns(span) : 1e-9;
            assert_true(series_mean(&series, span, threads));
            for (size_t layer = 0; layer < SERIES_LAYERS - 1; layer++)
                assert_true(fabs(threads[layer] - mean_threads(lanes, series.kinds[layer], span)) <= slack);
            assert_true(!threads[SERIES_LAYERS - 1] && series.kinds[0] == totals.ranking.at->kind);
        }
        vec_free(&series.before_ns);
        totals_free(&totals);
        release(trace, lanes);
    }
}

TEST(findings_never_charge_more_than_was_lost) {
    for (uint64_t round = 0; round < 40; round++) {
        interval_vec lanes[LANES];
        struct trace *trace = random_trace(lanes, round);
        struct totals totals;
        struct diagnosis diagnosis;
        assert_true(totals_compute(&totals, trace, random_range(trace, lanes), NULL) &&
                    diagnosis_compute(&diagnosis, trace, &totals, (struct slice_options){NULL}));
        struct findings findings = diagnosis.findings;
        int64_t lost_ns = LANES * span_ns(totals.range), charged_ns = 0, previous_ns = INT64_MAX;
        for (size_t i = 0; i < LANES; i++)
            vec_each (interval, &lanes[i])
                lost_ns -= interval->kind % CLASS_COUNT == CLASS_WORK
                               ? span_ns(span_clip(interval->span, totals.range))
                               : 0;
        vec_each (finding, &findings.list) {
            assert_true(finding->lost_ns <= previous_ns &&
                        span_equal(span_clip(finding->span, totals.range), finding->span));
            charged_ns += previous_ns = finding->lost_ns;
        }
        assert_true(findings.list.count && charged_ns <= lost_ns);
        assert_int_equal(charged_ns + findings.remainder_ns, lost_ns);
        diagnosis_free(&diagnosis);
        totals_free(&totals);
        release(trace, lanes);
    }
}

static void check_tree(const struct tree *tree, const struct totals *totals) {
    int64_t self_ns[KINDS] = {0}, counts[KINDS] = {0};
    for (uint32_t id = TREE_ROOT; id != NO_ID; id = tree_next(tree, id, TREE_ROOT, true)) {
        const struct tree_node *node = &tree->nodes.at[id];
        int64_t below_ns = 0;
        for (uint32_t child = node->first_child; child != NO_ID; child = tree->nodes.at[child].next_sibling)
            below_ns += tree->nodes.at[child].total_ns;
        assert_true(tree->inverted ? below_ns <= node->total_ns : below_ns + node->self_ns == node->total_ns);
        assert_true(node->min_ns * node->threads <= node->total_ns &&
                    node->total_ns <= node->max_ns * node->threads);
        if (id == TREE_ROOT) continue;
        self_ns[tree_name(tree, id)->kind] += node->self_ns;
        counts[tree_name(tree, id)->kind] += tree->inverted && node->depth > 1 ? 0 : node->count;
    }
    for (size_t kind = 0; kind < KINDS; kind++) {
        assert_int_equal(self_ns[kind], totals->kinds.at[kind].self_ns);
        assert_int_equal(counts[kind], totals->kinds.at[kind].by_role[ROLE_THREAD].count);
    }
}

/* Lanes that nest, and one whose intervals cross; with and without a hidden kind. */
TEST(the_trees_self_times_are_those_of_the_totals) {
    for (uint64_t round = 0; round < 60; round++) {
        interval_vec lanes[LANES] = {{0}};
        seed(round);
        for (size_t i = 0; i < LANES; i++)
            random_tree(&lanes[i], (struct span){0, 100000}, 5, KINDS);
        for (int64_t i = 0, start_ns; i < 20; i++)
            assert_true(
                (start_ns = below(90000), vec_push(lanes, (struct interval){{start_ns, start_ns + below(20000)},
                                                                            (uint32_t)below(KINDS)})));
        bool hidden[KINDS] = {round % 3 == 0};
        struct trace *all = trace_of(lanes, LANES, KINDS, CLASS_COUNT),
                     *trace = trace_filter(
                         all, (struct filter){.hidden_kinds = &(bool_vec){hidden, KINDS, KINDS}}, NULL);
        struct span range = round % 2 ? trace_span(trace) : (struct span){below(40000), 50000 + below(40000)};
        struct totals totals;
        assert_true(totals_compute(&totals, trace, range, NULL));
        for (int inverted = 0; inverted < 2; inverted++) {
            struct tree tree;
            assert_true(tree_of_trace(&tree, trace, range, inverted, NULL));
            check_tree(&tree, &totals);
            tree_free(&tree);
        }
        totals_free(&totals);
        trace_release(all);
        release(trace, lanes);
    }
}

SUITE(analysis_tests, CASE(the_trees_self_times_are_those_of_the_totals), CASE(totals_equal_a_plain_sum),
      CASE(buckets_equal_clipped_sums), CASE(a_series_has_each_kinds_mean),
      CASE(findings_never_charge_more_than_was_lost))
