#include "model/intervals/sums.h"

#include "model/facts/edges.h"
#include "model/facts/unrecorded.h"
#include "model/intervals/descent.h"
#include "model/intervals/walk.h"
#include "model/storage.h"

/* With more kinds, a stretch's memo could be larger than its intervals. */
enum { MOST_REMEMBERED_KINDS = 1024 };

struct summing {
    const struct trace *trace;
    const struct lane *lane;
    int64_t shift_ns;
    struct lane_totals *sums;
    struct kind_tally *kinds;
    const atomic_bool *cancel;
    struct span covered; /* from the start of the first cover so far to the end of the last */
    bool remembers;
    struct sum *table; /* for each kind. While a memo is made, it stands in for `kinds` */
};

/* The totals of a stretch of a row. A range then costs only the intervals at its two ends. */
struct memo {
    struct sum gaps;
    size_t count;
    struct memo_kind {
        uint32_t kind;
        struct sum sum;
    } kinds[];
};

void sum_merge(struct sum *sum, struct sum other) {
    if (!other.count) return;
    *sum = (struct sum){sum->count + other.count, sum64(sum->total_ns, other.total_ns),
                        sum->count ? min64(sum->min_ns, other.min_ns) : other.min_ns,
                        max64(sum->max_ns, other.max_ns)};
}

/* Notes a time in which the lane does one thing. */
static inline void add_cover(struct summing *summing, struct span span, bool count_empty_gap) {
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
    if (summing->table) {
        sum_merge(&summing->table[id], run);
        return;
    }
    struct kind_totals *kind = &summing->kinds[id].totals;
    enum role role = summing->lane->role;
    sum_merge(&kind->by_role[role], run);
    kind->covered_ns[role] = sum64(kind->covered_ns[role], run.total_ns);
    summing->sums->count += run.count;
    add_self(summing, id, run.total_ns);
}

/* A block that lies wholly inside the window needs no clipping. This loop is most of the cost of totals. */
static void add_block(struct summing *summing, const struct block *block, const struct node *root) {
    int64_t starts[BLOCK_INTERVALS], durations[BLOCK_INTERVALS], ids[BLOCK_INTERVALS];
    block_column(block, FIELD_START, starts);
    block_column(block, FIELD_DURATION, durations);
    block_column(block, FIELD_KIND, ids);
    struct span all = root->span;
    struct sum gaps = {block->count - 1, span_ns(all) - root->busy_ns, INT64_MAX, 0};
    for (size_t i = 1; i < block->count; i++) {
        gaps.min_ns = min64(gaps.min_ns, starts[i] - starts[i - 1] - durations[i - 1]);
        gaps.max_ns = max64(gaps.max_ns, starts[i] - starts[i - 1] - durations[i - 1]);
    }
    for (size_t i = 0, count = block->count; i < count;) {
        int64_t kind = ids[i];
        struct sum run = {-(int64_t)i, 0, INT64_MAX, 0};
        for (; i < count && ids[i] == kind; i++) {
            int64_t duration_ns = durations[i];
            run.total_ns += duration_ns;
            run.min_ns = min64(run.min_ns, duration_ns);
            run.max_ns = max64(run.max_ns, duration_ns);
        }
        run.count += (int64_t)i;
        add_run(summing, (uint32_t)kind, run);
    }

    add_cover(summing, span_shift(all, summing->shift_ns), true);
    sum_merge(&summing->sums->between, gaps);
}

/* Adds the block at the place if it lies in the window, or else one interval, and moves on. */
static void add_next(struct summing *summing, struct place *place, struct span window) {
    const struct row *row = place->row;
    if (!place->index && !row_mask(row, place->block) &&
        span_contains(window, row_level(row, 0)[place->block].span)) {
        add_block(summing, place->at, &row_level(row, 0)[place->block]);
        *place = row_place_from(row, place->block + 1, 0);
        return;
    }
    struct interval interval = place_interval(place);
    struct span span = span_clip(interval.span, window);
    add_run(summing, interval.kind, (struct sum){1, span_ns(span), span_ns(span), span_ns(span)});
    add_cover(summing, span_shift(span, summing->shift_ns), true);
    place_next(place);
}

static bool remembers(const struct trace *trace) {
    return trace->kinds.count <= MOST_REMEMBERED_KINDS;
}

/* NULL when out of memory. */
static const struct memo *memo_of(const struct row *row, size_t stretch, size_t kinds) {
    if (row_memo(row, stretch)) return row_memo(row, stretch);
    struct sum table[MOST_REMEMBERED_KINDS];
    struct lane_totals sums = {0};
    struct summing summing = {
        .sums = &sums, .covered = NO_TIME, .table = memset(table, 0, kinds * sizeof *table)};
    for (struct place place = row_place_from(row, stretch * STRETCH_BLOCKS, 0);
         place.block < (stretch + 1) * STRETCH_BLOCKS;)
        add_next(&summing, &place, row_root(row).span);
    size_t count = 0;
    for (size_t kind = 0; kind < kinds; kind++)
        count += table[kind].count > 0;
    struct memo *memo = malloc(sizeof *memo + count * sizeof *memo->kinds);
    if (!memo) return NULL;
    *memo = (struct memo){.gaps = sums.between};
    for (uint32_t kind = 0; kind < kinds; kind++)
        if (table[kind].count) memo->kinds[memo->count++] = (struct memo_kind){kind, table[kind]};
    return row_keep_memo(row, stretch, memo);
}

/* If a stretch begins at the place and lies in the window, adds it and moves on. */
static bool add_stretch(struct summing *summing, struct place *place, struct span window) {
    const struct row *row = place->row;
    size_t stretch = place->block / STRETCH_BLOCKS;
    if (!summing->remembers || place->block % STRETCH_BLOCKS || stretch >= row->block_count / STRETCH_BLOCKS ||
        place->index != row_place_from(row, place->block, 0).index)
        return false;
    const struct node *node = &row_level(row, STRETCH_LEVEL)[stretch];
    if (!span_contains(window, node->span)) return false;
    const struct memo *memo = memo_of(row, stretch, summing->trace->kinds.count);
    if (!memo) return false;
    for (size_t i = 0; i < memo->count; i++)
        add_run(summing, memo->kinds[i].kind, memo->kinds[i].sum);
    add_cover(summing, span_shift(node->span, summing->shift_ns), true);
    sum_merge(&summing->sums->between, memo->gaps);
    *place = row_place_from(row, place->block + STRETCH_BLOCKS, 0);
    return true;
}

/* The window is in stored time. */
static void add_row(struct summing *summing, const struct row *row, struct span window) {
    struct interval interval;
    for (struct place place = row_seek(row, window.start_ns);
         place_before(&place, window.end_ns, &interval) && !cancelled(summing->cancel);)
        if (!add_stretch(summing, &place, window)) add_next(summing, &place, window);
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
            add_cover(summing, interval.span, false);
            add_self(summing, interval.kind, span_ns(interval.span));
        }
    }
    descent_end(descent);
    return true;
}

static void add_digest(struct summing *summing, const struct lane_digest *digest) {
    enum role role = summing->lane->role;
    vec_each (own, &digest->kinds) {
        struct kind_totals *kind = &summing->kinds[own->kind].totals;
        sum_merge(&kind->by_role[role], own->sum);
        kind->covered_ns[role] = sum64(kind->covered_ns[role], own->covered_ns);
        summing->sums->count += own->sum.count;
        add_self(summing, own->kind, own->self_ns);
    }
    summing->sums->between = digest->between;
    if (span_exists(digest->covered)) summing->covered = span_shift(digest->covered, summing->shift_ns);
}

static bool add_intervals(struct summing *summing, uint32_t lane, struct span window) {
    if (summing->lane->row_count == 1)
        add_row(summing, stored_row(summing->trace, lane, 0), span_shift(window, -summing->shift_ns));
    return summing->lane->row_count < 2 || add_nested(summing, lane, window);
}

static const struct lane_digest *digest_for(const struct trace *trace, uint32_t lane, struct span window) {
    return span_contains(window, trace->lanes.at[lane].life) ? trace->storage->lanes.at[lane].digest : NULL;
}

bool lane_dead_gaps(const struct trace *trace, uint32_t lane, struct span window, struct span *covered,
                    struct sum *gaps) {
    const struct lane_digest *digest = digest_for(trace, lane, window);
    *covered = digest && span_exists(digest->covered) ? span_shift(digest->covered, lane_shift_ns(trace, lane))
                                                      : NO_TIME;
    *gaps = digest ? digest->dead : (struct sum){0};
    if (digest) return true;
    uint32_t group = trace->lanes.at[lane].group;
    struct span hole = {INT64_MIN, INT64_MIN}; /* the next unrecorded stretch */
    struct walk walk;
    bool ok = walk_start(&walk, trace, lane, window);
    for (struct interval piece; walk_next(&walk, &piece); *covered = span_union(*covered, piece.span)) {
        if (!span_exists(*covered) || piece.span.start_ns <= covered->end_ns) continue;
        struct span gap = {covered->end_ns, piece.span.start_ns};
        if (hole.end_ns <= gap.start_ns && !unrecorded_after(trace, group, gap.start_ns, &hole))
            hole = (struct span){INT64_MAX, INT64_MAX};
        int64_t dead_ns = span_ns(gap) - (hole.start_ns < gap.end_ns ? unrecorded_ns(trace, group, gap) : 0);
        if (dead_ns) sum_add(gaps, dead_ns);
    }
    walk_end(&walk);
    return ok;
}

bool lane_known_idle_when_unrecorded(const struct trace *trace, uint32_t lane) {
    const struct lane_digest *digest = trace->storage->lanes.at[lane].digest;
    return digest && span_exists(digest->covered) &&
           digest->between.total_ns - digest->dead.total_ns ==
               unrecorded_ns(trace, trace->lanes.at[lane].group,
                             span_shift(digest->covered, lane_shift_ns(trace, lane)));
}

/* Self times are wanted whatever the lane's role, for its classes. */
bool lane_digest(const struct trace *trace, uint32_t lane, struct kind_tally *kinds,
                 struct lane_digest *digest) {
    struct lane thread = {.role = ROLE_THREAD, .row_count = trace->lanes.at[lane].row_count};
    struct lane_totals sums = {0};
    struct summing summing = {trace, &thread, lane_shift_ns(trace, lane), &sums, kinds, NULL, NO_TIME};
    bool ok = add_intervals(&summing, lane, trace_span(trace));
    *digest = (struct lane_digest){
        span_exists(summing.covered) ? span_shift(summing.covered, -summing.shift_ns) : NO_TIME, sums.between};
    ok = ok && lane_dead_gaps(trace, lane, trace_span(trace), &(struct span){0}, &digest->dead);
    for (uint32_t id = 0; id < trace->kinds.count; id++) {
        const struct kind_totals *own = &kinds[id].totals;
        if (!own->by_role[ROLE_THREAD].count) continue;
        ok = ok && vec_push(&digest->kinds, (struct kind_digest){id, own->by_role[ROLE_THREAD], own->self_ns,
                                                                 own->covered_ns[ROLE_THREAD]});
        kinds[id] = (struct kind_tally){.lane = 0};
    }
    return ok;
}

bool lane_sum(const struct trace *trace, uint32_t lane, struct span window, struct lane_totals *sums,
              struct kind_tally *kinds, const atomic_bool *cancel) {
    struct summing summing = {.trace = trace,
                              .lane = &trace->lanes.at[lane],
                              .shift_ns = lane_shift_ns(trace, lane),
                              .sums = sums,
                              .kinds = kinds,
                              .cancel = cancel,
                              .covered = NO_TIME,
                              .remembers = remembers(trace)};
    const struct lane_digest *digest = digest_for(trace, lane, window);
    bool ok = digest || add_intervals(&summing, lane, window);
    if (digest) add_digest(&summing, digest);
    bool any = span_exists(summing.covered);
    sums->before_ns = (any ? summing.covered.start_ns : sums->span.end_ns) - sums->span.start_ns;
    sums->after_ns = any ? sums->span.end_ns - summing.covered.end_ns : 0;
    for (size_t i = 0; i < CLASS_COUNT; i++)
        sums->covered_ns += sums->class_ns[i];
    return ok && !cancelled(cancel);
}

void lane_prepare_sums(const struct trace *trace, uint32_t lane, const atomic_bool *cancel) {
    if (trace->lanes.at[lane].row_count != 1 || !remembers(trace)) return;
    const struct row *row = stored_row(trace, lane, 0);
    for (size_t stretch = 0; stretch < row->block_count / STRETCH_BLOCKS && !cancelled(cancel); stretch++)
        memo_of(row, stretch, trace->kinds.count);
}

bool lane_stalled_ns(const struct trace *trace, uint32_t lane, struct span window,
                     int64_t class_ns[CLASS_COUNT]) {
    for (struct span stall = stall_after(trace, lane, window.start_ns); stall.start_ns < window.end_ns;
         stall = stall_after(trace, lane, stall.end_ns)) {
        struct walk walk;
        bool ok = walk_start(&walk, trace, lane, span_clip(stall, window));
        for (struct interval piece; walk_next(&walk, &piece);)
            class_ns[kind_meaning(trace, piece.kind).class] += span_ns(piece.span);
        walk_end(&walk);
        if (!ok) return false;
    }
    return true;
}
