#include "analysis/totals/totals.h"

#include <math.h>

#include "model/facts/unrecorded.h"
#include "model/intervals/walk.h"

struct counting {
    struct totals *totals;
    const struct trace *trace;
    const atomic_bool *cancel;
    struct kind_tally *kinds; /* a table for each worker, a cache line apart */
    size_t stride;
    atomic_bool failed;
};

/* A call that was open while recording was off may have done anything, so that time is in no class and no
 * share. */
static bool take_back(const struct trace *trace, uint32_t lane, struct span hole, struct lane_totals *sums,
                      struct kind_tally *kinds) {
    struct walk walk;
    bool ok = walk_start(&walk, trace, lane, hole);
    for (struct interval piece; walk_next(&walk, &piece);) {
        sums->class_ns[kind_meaning(trace, piece.kind).class] -= span_ns(piece.span);
        if (!trace->lanes.at[lane].helper) kinds[piece.kind].totals.helper_ns += span_ns(piece.span);
    }
    walk_end(&walk);
    return ok;
}

/* A thread that is stalled waits, whatever it is in. */
static bool count_stalls(const struct trace *trace, uint32_t lane, struct span range,
                         struct lane_totals *sums) {
    int64_t stalled_ns[CLASS_COUNT] = {0};
    bool ok = lane_stalled_ns(trace, lane, range, stalled_ns);
    for (size_t i = 0; i < CLASS_COUNT; i++) {
        sums->class_ns[i] -= stalled_ns[i];
        sums->class_ns[CLASS_WAIT] += stalled_ns[i];
    }
    return ok;
}

static void count_lane(void *context, size_t index, unsigned worker) {
    struct counting *counting = context;
    const struct trace *trace = counting->trace;
    uint32_t id = trace->lane_order.at[index];
    struct span own = trace->groups.at[trace->lanes.at[id].group].span, range = counting->totals->range;
    struct lane_totals sums = {.span = trace->clocks == CLOCKS_STEP && span_exists(own) ? span_clip(own, range)
                                                                                        : range};
    if (!lane_sum(trace, id, range, &sums, counting->kinds + worker * counting->stride, counting->cancel))
        counting->failed = true;
    bool may_overlap = trace->lanes.at[id].role == ROLE_THREAD && !lane_known_idle_when_unrecorded(trace, id);
    for (struct span hole = {0, range.start_ns};
         may_overlap && unrecorded_after(trace, trace->lanes.at[id].group, hole.end_ns, &hole) &&
         hole.start_ns < range.end_ns;)
        if (!take_back(trace, id, span_clip(hole, range), &sums, counting->kinds + worker * counting->stride))
            counting->failed = true;
    if (!count_stalls(trace, id, range, &sums)) counting->failed = true;
    counting->totals->lanes.at[id] = sums;
}

static int compare_kinds(const void *a, const void *b, void *context) {
    const struct counting *counting = context;
    const struct kind_time *first = a, *second = b;
    const struct kind_totals *kinds = counting->totals->kinds.at;
    int order = compare64(!kinds[first->kind].by_role[ROLE_THREAD].count,
                          !kinds[second->kind].by_role[ROLE_THREAD].count);
    if (!order) order = compare64(second->total_ns, first->total_ns);
    return order ? order
                 : strcmp(counting->trace->kinds.at[first->kind].name,
                          counting->trace->kinds.at[second->kind].name);
}

static void merge_kind(struct kind_totals *kind, const struct kind_totals *part) {
    for (size_t role = 0; role < COUNT_OF(kind->by_role); role++) {
        sum_merge(&kind->by_role[role], part->by_role[role]);
        kind->covered_ns[role] = sum64(kind->covered_ns[role], part->covered_ns[role]);
    }
    kind->self_ns = sum64(kind->self_ns, part->self_ns);
    kind->helper_ns = sum64(kind->helper_ns, part->helper_ns);
}

bool totals_compute(struct totals *totals, const struct trace *trace, struct span range,
                    const atomic_bool *cancel) {
    enum { MANY_KINDS = 65536 };
    *totals = (struct totals){.range = range};
    size_t kinds = trace->kinds.count;
    unsigned workers = kinds > MANY_KINDS ? 1 : trace_workers(trace);
    struct counting counting = {.totals = totals,
                                .trace = trace,
                                .cancel = cancel,
                                .kinds = allocate(workers * (kinds + 1), sizeof(struct kind_tally)),
                                .stride = kinds + 1};
    bool ready = counting.kinds && vec_extend(&totals->kinds, kinds) &&
                 vec_extend(&totals->lanes, trace->lanes.count) && vec_reserve(&totals->ranking, kinds + 1);
    for (uint32_t group = 0; ready && group < trace->groups.count; group++)
        ready = vec_push(&totals->recorded_ns, span_ns(range) - unrecorded_ns(trace, group, range));
    ready = ready && devices_compute(&totals->devices, trace, range, cancel);
    if (ready) parallel_for(trace->lane_order.count, workers, count_lane, &counting);
    for (uint32_t id = 0; ready && id < kinds; id++) {
        struct kind_totals *kind = &totals->kinds.at[id];
        for (size_t worker = 0; worker < workers; worker++)
            merge_kind(kind, &counting.kinds[worker * counting.stride + id].totals);
        struct class_totals *class = &totals->classes[kind_meaning(trace, id).class];
        class->self_ns = sum64(class->self_ns, kind->self_ns);
        class->count += kind->by_role[ROLE_THREAD].count;
        struct sum sum = totals_of_kind(totals, id);
        if (sum.count) totals->ranking.at[totals->ranking.count++] = (struct kind_time){sum.total_ns, id};
    }
    if (ready) vec_sort_with(&totals->ranking, compare_kinds, &counting);
    free(counting.kinds);
    return ready && !counting.failed && !cancelled(cancel);
}

static void prepare_lane(void *context, size_t lane, unsigned worker) {
    (void)worker;
    const struct counting *counting = context;
    lane_prepare_sums(counting->trace, (uint32_t)lane, counting->cancel);
}

void totals_prepare(const struct trace *trace, const atomic_bool *cancel) {
    parallel_for(trace->lanes.count, trace_workers(trace), prepare_lane,
                 &(struct counting){.trace = trace, .cancel = cancel});
}

void totals_free(struct totals *totals) {
    vec_free(&totals->kinds);
    vec_free(&totals->lanes);
    vec_free(&totals->ranking);
    vec_free(&totals->devices);
    vec_free(&totals->recorded_ns);
}

int64_t totals_class_ns(const struct totals *totals, const struct trace *trace, enum class class) {
    int64_t sum_ns = 0;
    for (size_t id = 0; id < min_size(totals->lanes.count, trace->lanes.count); id++)
        if (lane_works(&trace->lanes.at[id]) && !trace->lanes.at[id].stream)
            sum_ns = sum64(sum_ns, totals->lanes.at[id].class_ns[class]);
    vec_each (device, &totals->devices)
        sum_ns = sum64(sum_ns, device_class_ns(device, class));
    return sum_ns;
}

int64_t totals_thread_ns(const struct totals *totals, const struct trace *trace) {
    int64_t sum_ns = 0;
    for (size_t group = 0; group < min_size(totals->recorded_ns.count, trace->groups.count); group++)
        sum_ns = sum64(sum_ns, product64(trace->groups.at[group].capacity, totals->recorded_ns.at[group]));
    return sum_ns;
}

int64_t totals_unrecorded_ns(const struct totals *totals, const struct trace *trace) {
    int128 sum_ns = 0;
    for (size_t group = 0; group < min_size(totals->recorded_ns.count, trace->groups.count); group++)
        sum_ns +=
            (int128)trace->groups.at[group].capacity * (span_ns(totals->range) - totals->recorded_ns.at[group]);
    return (int64_t)(sum_ns / max64(trace_capacity(trace), 1));
}

double totals_utilisation(const struct totals *totals, const struct trace *trace) {
    int64_t capacity_ns = totals_thread_ns(totals, trace);
    int64_t busy_ns =
        sum64(totals_class_ns(totals, trace, CLASS_WORK), totals_class_ns(totals, trace, CLASS_OVERHEAD));
    return capacity_ns ? (double)busy_ns / (double)capacity_ns : NAN;
}

/* The cursor has just passed the interval. */
static void keep_if_long(struct histogram *histogram, struct cursor cursor) {
    struct item item;
    if (!cursor_previous(&cursor) || !cursor_item(&cursor, &item)) return;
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
        for (uint32_t row = 0; lane->role == role && row < lane->row_count; row++) {
            struct cursor cursor = cursor_seek(trace, *id, row, range.start_ns);
            for (struct interval interval;
                 cursor_take(&cursor, range.end_ns, &interval) && !cancelled(cancel);) {
                if (interval.kind != kind) continue;
                int64_t duration_ns = span_ns(interval.span);
                histogram->bins[duration_ns ? 64 - __builtin_clzll((uint64_t)duration_ns) : 0]++;
                if (histogram->longest_count < LONGEST_KEPT ||
                    duration_ns > span_ns(histogram->longest[LONGEST_KEPT - 1].span))
                    keep_if_long(histogram, cursor);
            }
        }
    }
}
