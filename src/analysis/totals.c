#include "analysis/totals.h"

#include <math.h>

#include "model/walk.h"

struct counting {
    struct totals *totals;
    const struct trace *trace;
    const atomic_bool *cancel;
    struct kind_totals *kinds; /* a table for each worker, a cache line apart */
    size_t stride;
    atomic_bool failed;
};

void sum_merge(struct sum *sum, struct sum other) {
    if (!other.count) return;
    *sum = (struct sum){sum->count + other.count, sum64(sum->total_ns, other.total_ns),
                        sum->count ? min64(sum->min_ns, other.min_ns) : other.min_ns,
                        max64(sum->max_ns, other.max_ns)};
}

/* Notes a stretch in which the lane does one thing. Until the last, after_ns holds where the previous one
 * ended. */
static inline void add_stretch(struct lane_totals *lane, struct span span, bool count_empty_gap) {
    if (lane->before_ns < 0)
        lane->before_ns = span.start_ns - lane->span.start_ns;
    else if (count_empty_gap || span.start_ns > lane->after_ns)
        sum_add(&lane->between, span.start_ns - lane->after_ns);
    lane->after_ns = span.end_ns;
}

static inline void add_self(struct kind_totals *kind, const struct lane *lane, int64_t ns) {
    if (lane->role != ROLE_THREAD) return;
    kind->self_ns = sum64(kind->self_ns, ns);
    if (lane->helper) kind->helper_ns = sum64(kind->helper_ns, ns);
}

static inline void add_run(const struct counting *counting, const struct lane *lane, struct lane_totals *sums,
                           struct kind_totals *kinds, uint32_t kind, struct sum run) {
    sum_merge(&kinds[kind].by_role[lane->role], run);
    sums->count += run.count;
    if (lane->rows.count > 1) return;
    sums->class_ns[counting->trace->kinds.at[kind].class] += run.total_ns;
    add_self(&kinds[kind], lane, run.total_ns);
}

/* A block that lies wholly inside the range needs no clipping. This loop is most of the cost of totals. */
static void count_block(const struct counting *counting, const struct lane *lane, const struct block *block,
                        struct lane_totals *sums, struct kind_totals *kinds) {
    const struct packed starts = block->columns[FIELD_START], durations = block->columns[FIELD_DURATION],
                        ids = block->columns[FIELD_KIND];
    const uint8_t *data = block->data;
    struct span all = block->root.span;
    struct sum gaps = {block->count - 1, span_ns(all) - block->root.busy_ns, INT64_MAX, 0};
    int64_t last_end_ns = 0;
    for (size_t i = 0, count = block->count; i < count;) {
        int64_t kind = packed_get(&ids, data, i);
        struct sum run = {-(int64_t)i, 0, INT64_MAX, 0};
        for (; i < count && packed_get(&ids, data, i) == kind; i++) {
            int64_t start_ns = packed_get(&starts, data, i), duration_ns = packed_get(&durations, data, i);
            run.total_ns += duration_ns;
            run.min_ns = min64(run.min_ns, duration_ns);
            run.max_ns = max64(run.max_ns, duration_ns);
            if (i) gaps.min_ns = min64(gaps.min_ns, start_ns - last_end_ns);
            if (i) gaps.max_ns = max64(gaps.max_ns, start_ns - last_end_ns);
            last_end_ns = start_ns + duration_ns;
        }
        run.count += (int64_t)i;
        add_run(counting, lane, sums, kinds, (uint32_t)kind, run);
    }
    if (lane->rows.count > 1) return;
    add_stretch(sums, span_shift(all, lane->shift_ns), true);
    sum_merge(&sums->between, gaps);
}

static void count_row(const struct counting *counting, const struct lane *lane, const struct row *row,
                      struct lane_totals *sums, struct kind_totals *kinds) {
    struct span window = span_shift(counting->totals->range, -lane->shift_ns);
    struct interval interval;
    for (struct cursor cursor = row_seek(row, window.start_ns);
         cursor_before(&cursor, window.end_ns, &interval) && !cancelled(counting->cancel);) {
        const struct block *block = row->blocks[cursor.block];
        if (!cursor.index && block->root.span.start_ns >= window.start_ns &&
            block->root.span.end_ns <= window.end_ns) {
            count_block(counting, lane, block, sums, kinds);
            cursor.block++;
            continue;
        }
        struct span span = span_clip(interval.span, window);
        add_run(counting, lane, sums, kinds, interval.kind,
                (struct sum){1, span_ns(span), span_ns(span), span_ns(span)});
        if (lane->rows.count == 1) add_stretch(sums, span_shift(span, lane->shift_ns), true);
        cursor_next(&cursor);
    }
}

static void count_nested(struct counting *counting, const struct lane *lane, struct lane_totals *sums,
                         struct kind_totals *kinds) {
    struct walk walk;
    if (!walk_start(&walk, lane, counting->totals->range)) counting->failed = true;
    for (struct interval piece; walk_next(&walk, &piece) && !cancelled(counting->cancel);) {
        add_stretch(sums, piece.span, false);
        sums->class_ns[counting->trace->kinds.at[piece.kind].class] += span_ns(piece.span);
        add_self(&kinds[piece.kind], lane, span_ns(piece.span));
    }
    walk_end(&walk);
}

static void count_lane(void *context, size_t index, unsigned worker) {
    struct counting *counting = context;
    const struct trace *trace = counting->trace;
    uint32_t id = trace->lane_order.at[index];
    const struct lane *lane = &trace->lanes.at[id];
    struct kind_totals *kinds = counting->kinds + worker * counting->stride;
    struct span own = trace->groups.at[lane->group].span, range = counting->totals->range;
    struct lane_totals sums = {.span = trace->clocks == CLOCKS_STEP && span_exists(own) ? span_clip(own, range)
                                                                                        : range,
                               .before_ns = -1};
    vec_each (row, &lane->rows)
        count_row(counting, lane, *row, &sums, kinds);
    if (lane->rows.count > 1) count_nested(counting, lane, &sums, kinds);
    sums.after_ns = sums.before_ns < 0 ? 0 : sums.span.end_ns - sums.after_ns;
    if (sums.before_ns < 0) sums.before_ns = span_ns(sums.span);
    for (size_t i = 0; i < CLASS_COUNT; i++)
        sums.covered_ns += sums.class_ns[i];
    counting->totals->lanes.at[id] = sums;
}

static int compare_kinds(const void *a, const void *b, void *context) {
    const struct counting *counting = context;
    const struct keyed *first = a, *second = b;
    const struct kind_totals *kinds = counting->totals->kinds.at;
    int order = compare64(!kinds[first->value].by_role[ROLE_THREAD].count,
                          !kinds[second->value].by_role[ROLE_THREAD].count);
    if (!order) order = compare64(second->key, first->key);
    return order ? order
                 : strcmp(counting->trace->kinds.at[first->value].name,
                          counting->trace->kinds.at[second->value].name);
}

bool totals_compute(struct totals *totals, const struct trace *trace, struct span range,
                    const atomic_bool *cancel) {
    enum { MANY_KINDS = 65536, MANY_INTERVALS = 200000 };
    *totals = (struct totals){.range = range};
    size_t kinds = trace->kinds.count;
    unsigned workers = kinds > MANY_KINDS || trace->count < MANY_INTERVALS ? 1 : core_count();
    struct counting counting = {
        totals, trace, cancel, allocate(workers * (kinds + 1), sizeof(struct kind_totals)), kinds + 1, false};
    bool ready = counting.kinds && vec_extend(&totals->kinds, kinds) &&
                 vec_extend(&totals->lanes, trace->lanes.count) && vec_reserve(&totals->ranking, kinds + 1);
    if (ready) parallel_for(trace->lane_order.count, workers, count_lane, &counting);
    for (uint32_t id = 0; ready && id < kinds; id++) {
        struct kind_totals *kind = &totals->kinds.at[id];
        for (const struct kind_totals *part = counting.kinds + id;
             part < counting.kinds + workers * counting.stride; part += counting.stride) {
            sum_merge(&kind->by_role[ROLE_THREAD], part->by_role[ROLE_THREAD]);
            sum_merge(&kind->by_role[ROLE_SUMMARY], part->by_role[ROLE_SUMMARY]);
            kind->self_ns = sum64(kind->self_ns, part->self_ns);
            kind->helper_ns = sum64(kind->helper_ns, part->helper_ns);
        }
        struct sum sum = totals_of_kind(totals, id);
        if (sum.count) totals->ranking.at[totals->ranking.count++] = (struct keyed){sum.total_ns, id};
    }
    if (ready)
        qsort_r(totals->ranking.at, totals->ranking.count, sizeof(struct keyed), compare_kinds, &counting);
    free(counting.kinds);
    return ready && !counting.failed && !cancelled(cancel);
}

void totals_free(struct totals *totals) {
    vec_free(&totals->kinds);
    vec_free(&totals->lanes);
    vec_free(&totals->ranking);
}

int64_t totals_class_ns(const struct totals *totals, const struct trace *trace, enum class class) {
    int64_t sum_ns = 0;
    for (size_t id = 0; id < min_size(totals->lanes.count, trace->lanes.count); id++)
        if (lane_works(&trace->lanes.at[id])) sum_ns = sum64(sum_ns, totals->lanes.at[id].class_ns[class]);
    return sum_ns;
}

int64_t totals_capacity_ns(const struct totals *totals, const struct trace *trace) {
    return product64(trace_capacity(trace), span_ns(totals->range));
}

double totals_utilisation(const struct totals *totals, const struct trace *trace) {
    int64_t capacity_ns = totals_capacity_ns(totals, trace);
    int64_t busy_ns =
        sum64(totals_class_ns(totals, trace, CLASS_WORK), totals_class_ns(totals, trace, CLASS_OVERHEAD));
    return capacity_ns ? (double)busy_ns / (double)capacity_ns : NAN;
}

static void keep_if_long(struct histogram *histogram, struct item item) {
    size_t at = min_size(histogram->longest_count, LONGEST_KEPT - 1);
    for (; at > 0 && span_ns(histogram->longest[at - 1].span) < span_ns(item.span); at--)
        histogram->longest[at] = histogram->longest[at - 1];
    histogram->longest[at] = item;
    histogram->longest_count += histogram->longest_count < LONGEST_KEPT;
}

void histogram_compute(struct histogram *histogram, const struct trace *trace, struct span range, uint32_t kind,
                       enum role role, const atomic_bool *cancel) {
    *histogram = (struct histogram){.longest_count = 0};
    vec_each (id, &trace->lane_order) {
        const struct lane *lane = &trace->lanes.at[*id];
        for (uint32_t row = 0; lane->role == role && row < lane->rows.count; row++) {
            struct cursor cursor = row_seek(lane->rows.at[row], range.start_ns - lane->shift_ns);
            for (struct interval interval;
                 cursor_before(&cursor, range.end_ns - lane->shift_ns, &interval) && !cancelled(cancel);
                 cursor_next(&cursor)) {
                if (interval.kind != kind) continue;
                int64_t duration_ns = span_ns(interval.span);
                histogram->bins[duration_ns ? 64 - __builtin_clzll((uint64_t)duration_ns) : 0]++;
                if (histogram->longest_count < LONGEST_KEPT ||
                    duration_ns > span_ns(histogram->longest[LONGEST_KEPT - 1].span))
                    keep_if_long(histogram, trace_item(trace, *id, row, &cursor));
            }
        }
    }
}
