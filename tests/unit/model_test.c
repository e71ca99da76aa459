/* The store and its index against brute force. */
#include "unit.h"

#include <math.h>

#include "builder/capacity.h"
#include "model/facts/counters.h"
#include "model/filter/filter.h"
#include "model/intervals/cells.h"
#include "model/intervals/listing.h"
#include "model/intervals/walk.h"

enum { KINDS = 4, COLUMNS = 97 };

/* Around the edges of leaves, blocks and index levels. */
static const size_t SIZES[] = {1, 15, 16, 17, 255, 256, 257, 1024, 1025, 5000};

static int64_t random_time(const interval_vec *row) {
    struct span span = row->at[below((int64_t)row->count)].span;
    return (below(2) ? span.start_ns : span.end_ns) + (below(2) ? below(3) - 1 : below(2000) - 1000);
}

static struct span random_window(const interval_vec *row) {
    int64_t a = random_time(row), b = below(2) ? random_time(row) : a + below(30000);
    return (struct span){min64(a, b), max64(a, b) + 1};
}

static void for_random_rows(void (*check)(const interval_vec *intervals, const struct trace *trace),
                            int rounds) {
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        seed(i);
        interval_vec intervals = random_row(SIZES[i], KINDS);
        struct trace *trace = trace_of(&intervals, 1, KINDS, 1);
        assert_int_equal(trace->lanes.at[0].row_count, 1);
        vec_each (interval, &intervals)
            interval->span = span_shift(interval->span, -trace->zero_ns);
        for (int round = 0; round < rounds; round++)
            check(&intervals, trace);
        trace_release(trace);
        vec_free(&intervals);
    }
}

static void check_busy(const interval_vec *intervals, const struct trace *trace) {
    struct span window = random_window(intervals);
    int64_t expected_ns = 0;
    vec_each (interval, intervals)
        expected_ns += span_ns(span_clip(interval->span, window));
    assert_int_equal(row_covered_ns(trace, 0, 0, window), expected_ns);
}

TEST(busy_time_is_exact) {
    for_random_rows(check_busy, 200);
}

static int64_t distance_ns(struct span span, int64_t time_ns) {
    return max64(max64(span.start_ns - time_ns, time_ns - span.end_ns), 0);
}

static void check_pick(const interval_vec *intervals, const struct trace *trace) {
    int64_t time_ns = random_time(intervals), reach_ns = below(200), nearest_ns = INT64_MAX;
    bool inside = false;
    vec_each (interval, intervals) {
        nearest_ns = min64(nearest_ns, distance_ns(interval->span, time_ns));
        inside |= interval->span.start_ns < time_ns && time_ns < interval->span.end_ns;
    }
    struct item item;
    assert_int_equal(item_near(trace, 0, 0, time_ns, reach_ns, &item), nearest_ns <= reach_ns);
    assert_true(item_near(trace, 0, 0, time_ns, INT64_MAX - 1, &item));
    assert_int_equal(distance_ns(item.span, time_ns), nearest_ns);
    if (inside) assert_true(item.span.end_ns > time_ns);
}

TEST(hit_test_finds_the_nearest) {
    for_random_rows(check_pick, 300);
}

struct truth {
    double cover[COLUMNS][KINDS], total[COLUMNS];
    bool active[COLUMNS];
};

static void measure(const interval_vec *intervals, struct span window, struct truth *truth) {
    *truth = (struct truth){0};
    double per_ns = COLUMNS / (double)span_ns(window);
    vec_each (interval, intervals) {
        double left = (double)(interval->span.start_ns - window.start_ns) * per_ns,
               right = (double)(interval->span.end_ns - window.start_ns) * per_ns;
        for (int x = 0; x < COLUMNS && right >= 0 && left < COLUMNS; x++) {
            double part = fmax(fmin(right, x + 1) - fmax(left, x), 0);
            truth->cover[x][interval->kind] += part;
            truth->total[x] += part;
            truth->active[x] |= part > 1e-9 || (left == right && (int)left == x);
        }
    }
}

static void check_exact_cells(const interval_vec *intervals, const struct trace *trace) {
    struct span window = random_window(intervals);
    struct truth truth;
    struct cell at[COLUMNS] = {{0}};
    measure(intervals, window, &truth);
    cells_add_row(&(struct cells){at, COLUMNS}, trace, 0, 0, window);
    for (int x = 0; x < COLUMNS; x++) {
        assert_true(fabs(at[x].cover - truth.total[x]) < 1e-4);
        if (truth.active[x]) assert_true(at[x].flags);
        for (uint32_t kind = 0; kind < KINDS; kind++)
            if (truth.cover[x][kind] > truth.total[x] * 0.501) assert_int_equal(at[x].kind, kind);
    }
}

TEST(columns_have_the_exact_share_and_the_majority_kind) {
    for_random_rows(check_exact_cells, 25);
}

/* The twin adds each lane's innermost pieces column by column. */
TEST(a_band_of_many_lanes_has_their_summed_cover_and_its_majority_kind) {
    enum { LANES = 40, WIDTH = 400, MANY_KINDS = 50 };
    interval_vec lanes[LANES] = {{0}};
    uint32_t ids[LANES];
    seed(21);
    for (int round = 0; round < 20; round++) {
        uint32_t kinds = round % 2 ? MANY_KINDS : 2;
        for (uint32_t lane = 0; lane < LANES; lane++) {
            lanes[ids[lane] = lane].count = 0;
            for (int64_t now_ns = below(3000); now_ns < 100000; now_ns += below(3000)) {
                struct span span = {now_ns, now_ns + 9000 + below(20000)};
                assert_true(vec_push(&lanes[lane], (struct interval){span, (uint32_t)below(kinds)}));
                if (lane % 3 == 0)
                    assert_true(
                        vec_push(&lanes[lane], (struct interval){{now_ns + 1, now_ns + 2 + below(8000)}, 1}));
                now_ns = span.end_ns;
            }
        }
        struct trace *trace = trace_of(lanes, LANES, kinds, 1);
        struct span window = {below(40000), 50000 + below(90000)};
        struct cell at[WIDTH] = {{0}}, scratch[2 * WIDTH];
        cells_add_band(&(struct cells){at, WIDTH}, trace, (struct band){ids, LANES, 1}, window, scratch);
        double column_ns = (double)span_ns(window) / WIDTH;
        for (int x = 0; x < WIDTH; x++) {
            double from_ns = (double)window.start_ns + x * column_ns, covers[MANY_KINDS] = {0}, total = 0;
            for (uint32_t lane = 0; lane < LANES; lane++) {
                struct walk walk;
                assert_true(walk_start(&walk, trace, lane, window));
                for (struct interval piece; walk_next(&walk, &piece);)
                    covers[piece.kind] += fmax(fmin((double)piece.span.end_ns, from_ns + column_ns) -
                                                   fmax((double)piece.span.start_ns, from_ns),
                                               0) /
                                          column_ns;
                walk_end(&walk);
            }
            for (uint32_t kind = 0; kind < kinds; kind++)
                total += covers[kind];
            assert_true(fabs(at[x].cover - total) < 1e-3);
            for (uint32_t kind = 0; kind < kinds; kind++)
                if (covers[kind] > total * 0.501) assert_int_equal(at[x].kind, kind);
        }
        trace_release(trace);
    }
    for (size_t lane = 0; lane < LANES; lane++)
        vec_free(&lanes[lane]);
}

TEST(slack_misplaces_no_more_than_it_allows_and_lights_no_other_column) {
    const double slack = 1.0 / 16;
    interval_vec row = {0};
    int inexact = 0;
    seed(8);
    for (int64_t i = 0, now_ns = 0; i < 40000; i++, now_ns += 20 + below(below(300) ? 200 : 90000))
        assert_true(
            vec_push(&row, (struct interval){{now_ns, now_ns + 1 + below(20)}, (uint32_t)below(KINDS)}));
    struct trace *trace = trace_of(&row, 1, KINDS, 1);
    for (int round = 0; round < 40; round++) {
        struct span window = {below(trace->extent_ns / 3), trace->extent_ns - below(trace->extent_ns / 3)};
        struct cell exact[COLUMNS] = {{0}}, loose[COLUMNS] = {{0}};
        cells_add_row(&(struct cells){exact, COLUMNS}, trace, 0, 0, window);
        cells_add_row(&(struct cells){loose, COLUMNS, .slack = slack}, trace, 0, 0, window);
        for (int x = 0; x < COLUMNS; x++) {
            assert_true(fabsf(loose[x].cover - exact[x].cover) < 2 * slack);
            assert_int_equal(loose[x].flags, exact[x].flags);
            inexact += fabsf(loose[x].cover - exact[x].cover) > 1e-4;
        }
    }
    assert_true(inexact > 100);
    trace_release(trace);
    vec_free(&row);
}

/* Whatever has been drawn left of an edge lies between the truths for the edges before and after it. */
static void check_quick_cells(const interval_vec *intervals, const struct trace *trace) {
    struct span window = random_window(intervals);
    struct truth truth;
    struct cell at[COLUMNS] = {{0}};
    measure(intervals, window, &truth);
    cells_add_row(&(struct cells){at, COLUMNS, .blur_px = 1, .snap = true}, trace, 0, 0, window);
    for (int x = 1; x + 1 < COLUMNS; x++) {
        double near = truth.total[x - 1] + truth.total[x] + truth.total[x + 1];
        if (at[x].flags)
            assert_true(at[x].flags & CELL_SOLID ? truth.total[x] > 0.499 : at[x].cover <= near + 1e-4);
        if (truth.active[x]) assert_true(at[x - 1].flags || at[x].flags || at[x + 1].flags);
        if (at[x].flags) assert_true(truth.active[x - 1] || truth.active[x] || truth.active[x + 1]);
    }
}

TEST(quick_columns_are_right_to_within_one_column) {
    for_random_rows(check_quick_cells, 25);
}

static int compare_children_first(const void *a, const void *b) {
    const struct span *first = a, *second = b;
    return first->end_ns != second->end_ns ? compare64(first->end_ns, second->end_ns)
                                           : compare64(second->start_ns, first->start_ns);
}

TEST(nesting_does_not_depend_on_the_order_of_input) {
    for (int round = 0; round < 10; round++) {
        seed((uint64_t)round);
        interval_vec lanes[3] = {{0}};
        random_tree(&lanes[0], (struct span){0, 3000000}, 5, KINDS);
        assert_true(vec_copy(&lanes[1], &lanes[0]) && vec_copy(&lanes[2], &lanes[0]));
        shuffle(&lanes[1]);
        vec_sort(&lanes[2], compare_children_first);
        struct trace *trace = trace_of(lanes, 3, KINDS, 1);
        for (size_t i = 0; i < lanes[0].count; i++) {
            struct interval interval = lanes[0].at[i];
            size_t depth = 0;
            for (size_t j = 0; j < i; j++)
                depth += lanes[0].at[j].span.end_ns >= interval.span.end_ns;
            vec_each (lane, &trace->lanes) {
                struct span span = span_shift(interval.span, -trace->zero_ns);
                struct cursor cursor =
                    cursor_seek(trace, (uint32_t)(lane - trace->lanes.at), (uint32_t)depth, span.start_ns);
                struct interval found;
                assert_true(cursor_peek(&cursor, &found) && span_equal(found.span, span) &&
                            found.kind == interval.kind);
                assert_true(lane->count == (int64_t)lanes[0].count && !lane->crossed);
            }
        }
        trace_release(trace);
        for (size_t i = 0; i < 3; i++)
            vec_free(&lanes[i]);
    }
}

TEST(overlap_takes_as_few_rows_as_it_needs) {
    interval_vec stairs = {0};
    for (int64_t i = 0; i < 3000; i++)
        assert_true(vec_push(&stairs, (struct interval){{i * 10, i * 10 + 15}, 0}));
    struct trace *trace = trace_of(&stairs, 1, 1, 1);
    assert_true(trace->lanes.at[0].row_count == 2 && trace->lanes.at[0].crossed && trace->count == 3000);
    trace_release(trace);
    vec_free(&stairs);
}

TEST(there_are_as_many_slots_as_threads_at_once) {
    enum { LENGTH = 300, THREADS = 40 };
    for (int round = 0; round < 20; round++) {
        seed((uint64_t)round);
        struct builder builder;
        int64_t alive[2 * LENGTH] = {0}, most = 0;
        assert_true(builder_init(&builder));
        builder.trace->threads_come_and_go = true;
        uint32_t group = builder_group(&builder, "", 0, true),
                 kind = builder_kind(&builder, "a", 1, (struct meaning){0});
        for (int thread = 0; thread < THREADS; thread++) {
            int64_t record[MAX_FIELDS] = {below(LENGTH), 1 + below(60), kind};
            builder_add(&builder, builder_lane(&builder, group, "", thread, ROLE_THREAD, NULL), record);
            for (int64_t t = record[0]; t < record[0] + record[1]; t++)
                most = max64(most, ++alive[t]);
        }
        struct trace *trace = builder_finish(&builder);
        assert_true(capacity_assign(trace));
        assert_int_equal(trace_capacity(trace), most);
        vec_each (slot, &trace->slots)
            assert_true(slot->in_turn);
        trace_release(trace);
        builder_free(&builder);
    }
}

TEST(a_walk_gives_the_innermost_at_every_moment) {
    enum { LENGTH = 4000 };
    for (int round = 0; round < 40; round++) {
        seed((uint64_t)round);
        interval_vec tree = {0};
        uint32_t expected[LENGTH], walked[LENGTH];
        memset(expected, 0xFF, sizeof expected);
        memset(walked, 0xFF, sizeof walked);
        if (round % 2) random_tree(&tree, (struct span){0, LENGTH}, 4, KINDS);
        /* Intervals that cross, by start: the latest to start is the innermost. */
        for (int64_t start = 0; round % 2 == 0 && start < LENGTH; start += 1 + below(30))
            assert_true(vec_push(
                &tree, (struct interval){{start, start + below(below(8) ? 60 : 900)}, (uint32_t)below(KINDS)}));
        struct span window = {below(LENGTH / 2), LENGTH / 2 + below(LENGTH / 2)};
        vec_each (interval, &tree)
            for (int64_t t = max64(interval->span.start_ns, window.start_ns);
                 t < min64(interval->span.end_ns, window.end_ns); t++)
                expected[t] = interval->kind;
        struct trace *trace = trace_of(&tree, 1, KINDS, 1);
        struct walk walk;
        assert_true(walk_start(&walk, trace, 0, span_shift(window, -trace->zero_ns)));
        for (struct interval piece; walk_next(&walk, &piece);)
            for (int64_t t = piece.span.start_ns; t < piece.span.end_ns; t++)
                walked[t + trace->zero_ns] = piece.kind;
        assert_memory_equal(walked, expected, sizeof walked);
        walk_end(&walk);
        trace_release(trace);
        vec_free(&tree);
    }
}

TEST(a_filtered_trace_lists_just_the_kinds_kept) {
    seed(5);
    interval_vec row = random_row(3000, KINDS);
    for (size_t i = 600; i < 1500; i++)
        row.at[i].kind = 0; /* whole blocks that are shared */
    struct trace *trace = trace_of(&row, 1, KINDS, 1);
    bool flags[KINDS] = {false, true, false, true};
    struct trace *filtered =
        trace_filter(trace, (struct filter){.hidden_kinds = &(bool_vec){flags, KINDS, KINDS}}, NULL);
    struct listing listing;
    struct item item;
    assert_true(filtered->extent_ns == trace->extent_ns &&
                listing_start(&listing, filtered, trace_span(trace)));
    vec_each (interval, &row)
        if (!flags[interval->kind])
            assert_true(listing_next(&listing, &item) && item.kind == interval->kind &&
                        span_equal(span_shift(item.span, trace->zero_ns), interval->span));
    assert_false(listing_next(&listing, &item));
    listing_end(&listing);
    trace_release(filtered);
    trace_release(trace);
    vec_free(&row);
}

TEST(a_filter_with_an_end_has_all_before_it_and_spares_the_rest) {
    seed(15);
    interval_vec row = random_row(5000, KINDS);
    struct trace *trace = trace_of(&row, 1, KINDS, 1);
    bool flags[KINDS] = {false, true};
    for (int round = 0; round < 20; round++) {
        size_t last = (size_t)below(4000);
        struct filter filter = {.hidden_kinds = &(bool_vec){flags, KINDS, KINDS},
                                .until_ns = row.at[last].span.start_ns - trace->zero_ns + 1};
        struct trace *first = trace_filter(trace, filter, NULL);
        struct cursor cursor = cursor_seek(first, 0, 0, 0);
        struct interval hit;
        for (const struct interval *interval = row.at; interval <= &row.at[last]; interval++)
            if (!flags[interval->kind])
                assert_true(cursor_take(&cursor, INT64_MAX, &hit) &&
                            span_equal(span_shift(hit.span, trace->zero_ns), interval->span));
        assert_in_range(first->count, 0, last + 512);
        trace_release(first);
    }
    trace_release(trace);
    vec_free(&row);
}

TEST(counter_peaks_equal_a_scan) {
    seed(6);
    struct builder builder;
    assert_true(builder_init(&builder));
    uint32_t id = builder_counter(&builder, builder_group(&builder, "all", 0, true), "level", false);
    for (int i = 0; i < 1000; i++)
        builder_counter_value(&builder, id, below(100000), (double)below(100000) - 50000);
    struct trace *trace = builder_finish(&builder);
    builder_free(&builder);
    for (int round = 0; round < 300; round++) {
        size_t first = (size_t)below(1000), end = first + 1 + (size_t)below(1000 - (int64_t)first);
        double peak = -INFINITY;
        struct counter_value value;
        for (size_t i = first; i < end && counter_value_at(trace, id, i, &value); i++)
            peak = fmax(peak, value.value);
        assert_true(counter_peak(trace, id, first, end) == peak);
    }
    trace_release(trace);
}

SUITE(model_tests, CASE(busy_time_is_exact), CASE(hit_test_finds_the_nearest),
      CASE(columns_have_the_exact_share_and_the_majority_kind),
      CASE(a_band_of_many_lanes_has_their_summed_cover_and_its_majority_kind),
      CASE(slack_misplaces_no_more_than_it_allows_and_lights_no_other_column),
      CASE(quick_columns_are_right_to_within_one_column), CASE(nesting_does_not_depend_on_the_order_of_input),
      CASE(overlap_takes_as_few_rows_as_it_needs), CASE(there_are_as_many_slots_as_threads_at_once),
      CASE(a_walk_gives_the_innermost_at_every_moment), CASE(a_filtered_trace_lists_just_the_kinds_kept),
      CASE(a_filter_with_an_end_has_all_before_it_and_spares_the_rest), CASE(counter_peaks_equal_a_scan))
