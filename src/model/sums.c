#include "model/sums.h"

#include "model/dependencies.h"
#include "model/descent.h"
#include "model/storage.h"
#include "model/walk.h"

struct summing {
    const struct trace *trace;
    const struct lane *lane;
    int64_t shift_ns;
    struct lane_totals *sums;
    struct kind_tally *kinds;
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
    struct kind_totals *kind = &summing->kinds[id].totals;
    summing->sums->class_ns[summing->trace->kinds.at[id].meaning.class] += ns;
    if (summing->lane->role != ROLE_THREAD) return;
    kind->self_ns = sum64(kind->self_ns, ns);
    if (summing->lane->helper) kind->helper_ns = sum64(kind->helper_ns, ns);
}

/* Neighbours of one kind in a lane of one row, where all their time is their own. */
static inline void add_run(const struct summing *summing, uint32_t id, struct sum run) {
    struct kind_totals *kind = &summing->kinds[id].totals;
    enum role role = summing->lane->role;
    sum_merge(&kind->by_role[role], run);
    kind->covered_ns[role] = sum64(kind->covered_ns[role], run.total_ns);
    summing->sums->count += run.count;
    add_self(summing, id, run.total_ns);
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
        add_stretch(summing, span_shift(span, summing->shift_ns), true);
        place_next(&place);
    }
}

static void add_entered(const struct summing *summing, uint32_t lane, uint32_t id, struct span span) {
    struct kind_tally *kind = &summing->kinds[id];
    enum role role = summing->lane->role;
    int64_t from_ns = kind->lane == lane + 1 ? max64(kind->until_ns, span.start_ns) : span.start_ns;
    kind->lane = lane + 1;
    kind->until_ns = max64(from_ns, span.end_ns);
    kind->totals.covered_ns[role] = sum64(kind->totals.covered_ns[role], kind->until_ns - from_ns);
    sum_add(&kind->totals.by_role[role], span_ns(span));
    summing->sums->count++;
}

static bool add_nested(struct summing *summing, uint32_t lane, struct span window) {
    struct descent *descent = descent_start(summing->trace, lane, window);
    if (!descent) return false;
    for (struct step step; descent_next(descent, &step) && !cancelled(summing->cancel);) {
        struct interval interval = step.interval;
        if (summing->trace->kinds.at[interval.kind].hidden) continue;
        if (step.type == STEP_ENTER) {
            add_entered(summing, lane, interval.kind, span_clip(interval.span, window));
        } else {
            add_stretch(summing, interval.span, false);
            add_self(summing, interval.kind, span_ns(interval.span));
        }
    }
    descent_end(descent);
    return true;
}

bool lane_sum(const struct trace *trace, uint32_t lane, struct span window, struct lane_totals *sums,
              struct kind_tally *kinds, const atomic_bool *cancel) {
    struct summing summing = {.trace = trace,
                              .lane = &trace->lanes.at[lane],
                              .shift_ns = lane_shift_ns(trace, lane),
                              .sums = sums,
                              .kinds = kinds,
                              .cancel = cancel,
                              .covered = NO_TIME};
    if (summing.lane->row_count == 1)
        add_row(&summing, stored_row(trace, lane, 0), span_shift(window, -summing.shift_ns));
    bool whole = summing.lane->row_count < 2 || add_nested(&summing, lane, window);
    bool any = span_exists(summing.covered);
    sums->before_ns = (any ? summing.covered.start_ns : sums->span.end_ns) - sums->span.start_ns;
    sums->after_ns = any ? sums->span.end_ns - summing.covered.end_ns : 0;
    for (size_t i = 0; i < CLASS_COUNT; i++)
        sums->covered_ns += sums->class_ns[i];
    return whole && !cancelled(cancel);
}

bool lane_stalled_ns(const struct trace *trace, uint32_t lane, struct span window,
                     int64_t class_ns[CLASS_COUNT]) {
    for (struct span stall = stall_after(trace, lane, window.start_ns); stall.start_ns < window.end_ns;
         stall = stall_after(trace, lane, stall.end_ns)) {
        struct walk walk;
        bool whole = walk_start(&walk, trace, lane, span_clip(stall, window));
        for (struct interval piece; walk_next(&walk, &piece);)
            class_ns[kind_meaning(trace, piece.kind).class] += span_ns(piece.span);
        walk_end(&walk);
        if (!whole) return false;
    }
    return true;
}
