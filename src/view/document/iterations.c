#include "view/document/iterations.h"

#include "analysis/balance/balance.h"
#include "base/sort.h"
#include "model/intervals/intervals.h"

/* Those of the first row that has any, since each thread or rank goes through the same ones. */
static bool find_marked(span_vec *found, const struct trace *trace, uint32_t kind, const atomic_bool *cancel) {
    bool ok = true;
    for (size_t i = 0; i < trace->lane_order.count && !found->count; i++) {
        const struct lane *lane = &trace->lanes.at[trace->lane_order.at[i]];
        for (uint32_t row = 0;
             (lane->role == ROLE_THREAD || kind != NO_ID) && row < lane->row_count && !found->count; row++) {
            struct criteria criteria = criteria_of_kind(kind);
            struct cursor cursor = {trace, trace->lane_order.at[i], row, 0};
            for (struct interval interval;
                 ok && !cancelled(cancel) &&
                 cursor_find(&cursor, kind == NO_ID ? NULL : &criteria, trace->extent_ns, &interval);
                 cursor_next(&cursor))
                ok = (kind == NO_ID && kind_meaning(trace, interval.kind).part != PART_STEP) ||
                     vec_push(found, interval.span);
        }
    }
    return ok;
}

static bool find_balanced(span_vec *found, const struct trace *trace, const atomic_bool *cancel) {
    struct totals totals = {.range = NO_TIME};
    struct balance balance = {NULL};
    bool ok = totals_compute(&totals, trace, trace_span(trace), cancel) &&
              balance_of_trace(&balance, trace, &totals, NULL);
    vec_each (iteration, &balance.iterations)
        ok = ok && (span_ns(iteration->span) <= 0 || vec_push(found, iteration->span));
    balance_free(&balance);
    totals_free(&totals);
    return ok && sort_pairs(found->at, found->count);
}

bool iterations_find(span_vec *found, const struct trace *trace, uint32_t kind, const atomic_bool *cancel) {
    bool marked = kind != NO_ID;
    vec_each (each, &trace->kinds)
        marked |= each->meaning.part == PART_STEP;
    return (marked ? find_marked(found, trace, kind, cancel) : find_balanced(found, trace, cancel)) &&
           !cancelled(cancel);
}
