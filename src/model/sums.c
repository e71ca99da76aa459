#include "model/sums.h"

#include "model/storage.h"
#include "model/walk.h"

struct summing {
    const struct trace *trace;
    const struct lane *lane;
    int64_t shift_ns;
    struct lane_totals *sums;
    struct kind_totals *kinds;
    const atomic_bool *cancel;
    struct span covered; /* from the start of the first stretch so far to the end of the last */
};

void sum_merge(struct sum *sum, struct sum other) {
    if (!other.count) return;
    *sum = (struct sum){sum->count + other.count, sum64(sum->total_ns, other.total_ns),
                        sum->count ? min64(sum->min_ns, other.min_ns) : other.min_ns,
                        max64(sum->max_ns, other.max_ns)};
}

/* Notes a stretch in which the lane does one thing. */
static inline void add_stretch(struct summing *summing, struct span span, bool count_empty_gap) {
    if (!span_exists(summing->covered))
        summing->covered.start_ns = span.start_ns;
    else if (count_empty_gap || span.start_ns > summing->covered.end_ns)
        sum_add(&summing->sums->between, span.start_ns - summing->covered.end_ns);
    summing->covered.end_ns = span.end_ns;
}

static inline void add_self(const struct summing *summing, uint32_t id, int64_t ns) {
    struct kind_totals *kind = &summing->kinds[id];
    summing->sums->class_ns[summing->trace->kinds.at[id].class] += ns;
    if (summing->lane->role != ROLE_THREAD) return;
    kind->self_ns = sum64(kind->self_ns, ns);
    if (summing->lane->helper) kind->helper_ns = sum64(kind->helper_ns, ns);
}

/* Neighbours of one kind. In a lane of one row, all their time is their own. */
static inline void add_run(const struct summing *summing, uint32_t kind, struct sum run) {
    sum_merge(&summing->kinds[kind].by_role[summing->lane->role], run);
    summing->sums->count += run.count;
    if (summing->lane->row_count == 1) add_self(summing, kind, run.total_ns);
}

/* A block that lies wholly inside the window needs no clipping. This loop is most of the cost of totals. */
static void add_block(struct summing *summing, const struct block *block) {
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
        add_run(summing, (uint32_t)kind, run);
    }
    if (summing->lane->row_count > 1) return;
    add_stretch(summing, span_shift(all, summing->shift_ns), true);
    sum_merge(&summing->sums->between, gaps);
}

/* The window is in stored time. */
static void add_row(struct summing *summing, const struct row *row, struct span window) {
    struct interval interval;
    for (struct place place = row_seek(row, window.start_ns);
         place_before(&place, window.end_ns, &interval) && !cancelled(summing->cancel);) {
        const struct block *block = row->blocks[place.block];
        if (!place.index && block->root.span.start_ns >= window.start_ns &&
            block->root.span.end_ns <= window.end_ns) {
            add_block(summing, block);
            place.block++;
            continue;
        }
        struct span span = span_clip(interval.span, window);
        add_run(summing, interval.kind, (struct sum){1, span_ns(span), span_ns(span), span_ns(span)});
        if (summing->lane->row_count == 1) add_stretch(summing, span_shift(span, summing->shift_ns), true);
        place_next(&place);
    }
}

static bool add_innermost(struct summing *summing, uint32_t lane, struct span window) {
    struct walk walk;
    bool started = walk_start(&walk, summing->trace, lane, window);
    for (struct interval piece; walk_next(&walk, &piece) && !cancelled(summing->cancel);) {
        add_stretch(summing, piece.span, false);
        add_self(summing, piece.kind, span_ns(piece.span));
    }
    walk_end(&walk);
    return started;
}

bool lane_sum(const struct trace *trace, uint32_t lane, struct span window, struct lane_totals *sums,
              struct kind_totals *kinds, const atomic_bool *cancel) {
    struct summing summing = {.trace = trace,
                              .lane = &trace->lanes.at[lane],
                              .shift_ns = lane_shift_ns(trace, lane),
                              .sums = sums,
                              .kinds = kinds,
                              .cancel = cancel,
                              .covered = NO_TIME};
    for (uint32_t row = 0; row < summing.lane->row_count; row++)
        add_row(&summing, stored_row(trace, lane, row), span_shift(window, -summing.shift_ns));
    bool whole = summing.lane->row_count < 2 || add_innermost(&summing, lane, window);
    bool any = span_exists(summing.covered);
    sums->before_ns = (any ? summing.covered.start_ns : sums->span.end_ns) - sums->span.start_ns;
    sums->after_ns = any ? sums->span.end_ns - summing.covered.end_ns : 0;
    for (size_t i = 0; i < CLASS_COUNT; i++)
        sums->covered_ns += sums->class_ns[i];
    return whole && !cancelled(cancel);
}
