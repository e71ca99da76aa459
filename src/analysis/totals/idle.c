#include "analysis/totals/idle.h"

#include "base/sort.h"
#include "model/facts/unrecorded.h"
#include "model/intervals/walk.h"

enum { BUCKETS = 1 << 14, PARTS_OF_THE_REST = 50 };

/* A bucket has the hull of all activity that begins in it, so every gap longer than a bucket has its exact
 * ends. */
static bool add_activity(struct span *buckets, const struct trace *trace, uint32_t lane,
                         const atomic_bool *cancel) {
    int64_t bucket_ns = trace->extent_ns / BUCKETS + 1;
    uint32_t group = trace->lanes.at[lane].group;
    struct span hole;
    bool has_holes = unrecorded_after(trace, group, 0, &hole);
    struct walk walk;
    bool ok = walk_start(&walk, trace, lane, trace_span(trace));
    for (struct interval piece; !cancelled(cancel) && walk_next(&walk, &piece);) {
        struct meaning meaning = kind_meaning(trace, piece.kind);
        if (meaning.class == CLASS_WAIT || meaning.part == PART_SLEEP || meaning.part == PART_STEP ||
            (has_holes && unrecorded_ns(trace, group, piece.span) == span_ns(piece.span)))
            continue;
        struct span *bucket = &buckets[piece.span.start_ns / bucket_ns];
        *bucket = span_union(*bucket, piece.span);
    }
    walk_end(&walk);
    return ok && !cancelled(cancel);
}

static int compare_lengths(const void *a, const void *b) {
    const struct span *first = a, *second = b;
    return span_ns(*first) != span_ns(*second) ? compare64(span_ns(*second), span_ns(*first))
                                               : compare64(first->start_ns, second->start_ns);
}

static bool choose_gaps(struct idle_stretches *found, const struct span *buckets, int64_t extent_ns) {
    span_vec gaps = {0};
    int64_t reached_ns = 0, rest_ns = extent_ns;
    bool ok = true;
    for (size_t i = 0; ok && i <= BUCKETS; i++) {
        struct span active = i < BUCKETS ? buckets[i] : (struct span){extent_ns, extent_ns};
        if (!span_exists(active)) continue;
        if (active.start_ns > reached_ns) ok = vec_push(&gaps, (struct span){reached_ns, active.start_ns});
        reached_ns = max64(reached_ns, active.end_ns);
    }
    vec_sort(&gaps, compare_lengths);
    for (; found->count < min_size(gaps.count, MOST_IDLE_STRETCHES); found->count++)
        rest_ns -= span_ns(found->at[found->count] = gaps.at[found->count]);
    while (found->count && (!rest_ns || span_ns(found->at[found->count - 1]) < rest_ns / PARTS_OF_THE_REST))
        rest_ns += span_ns(found->at[--found->count]);
    vec_free(&gaps);
    return ok && sort_pairs(found->at, found->count);
}

bool idle_stretches_find(struct idle_stretches *found, const struct trace *trace, const atomic_bool *cancel) {
    struct span *buckets = malloc(BUCKETS * sizeof *buckets);
    enum role role = trace_main_role(trace);
    bool ok = buckets;
    found->count = 0;
    for (size_t i = 0; ok && i < BUCKETS; i++)
        buckets[i] = NO_TIME;
    vec_each (lane, &trace->lane_order)
        ok = ok && (trace->lanes.at[*lane].role != role || add_activity(buckets, trace, *lane, cancel));
    ok = ok && choose_gaps(found, buckets, trace->extent_ns);
    free(buckets);
    return ok;
}
