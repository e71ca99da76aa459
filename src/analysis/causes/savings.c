#include "analysis/causes/savings.h"

#include "base/sort.h"
#include "model/intervals/intervals.h"

static bool is_chosen(const struct change *change, uint32_t lane) {
    return !change->chosen || flag_at(change->chosen, lane);
}

/* When the last chunk ends if each, in the order in which they were asked for, goes to whoever is free first.
 */
static int64_t schedule(const keyed_vec *requests, const struct interval *chunks, keyed_vec *threads,
                        const struct change *change, uint32_t pool) {
    int64_t end_ns = INT64_MIN;
    heap_build(threads);
    vec_each (request, requests) {
        struct interval chunk = chunks[request->value];
        bool faster = change && change->rests[chunk.kind] >= 0 &&
                      (is_chosen(change, pool) || is_chosen(change, (uint32_t)threads->at->value));
        threads->at->key = sum64(threads->at->key,
                                 chunk.span.end_ns - request->key -
                                     (faster ? saved_ns(span_ns(chunk.span), change->rests[chunk.kind]) : 0));
        end_ns = max64(end_ns, threads->at->key);
        heap_sink(threads);
    }
    return end_ns;
}

static int64_t reschedule(struct savings *savings, const struct pool_call *call) {
    keyed_vec requests = {0}, threads = {0}, again = {0};
    VEC(struct interval) chunks = {0};
    bool whole = true;
    vec_each (lane, &savings->links->lanes.at[savings->lane].threads) {
        if (!savings->links->trace->lanes.at[*lane].row_count) continue;
        struct cursor cursor = cursor_seek(savings->links->trace, *lane, 0, call->span.start_ns);
        int64_t free_ns = INT64_MIN;
        for (struct interval chunk; whole && cursor_take(&cursor, call->span.end_ns, &chunk);
             free_ns = chunk.span.end_ns) {
            chunk.span = span_clip(chunk.span, call->span);
            if (free_ns == INT64_MIN)
                whole = vec_push(&threads, (struct keyed){free_ns = chunk.span.start_ns, *lane});
            whole =
                whole && vec_push(&requests, (struct keyed){free_ns, chunks.count}) && vec_push(&chunks, chunk);
        }
    }
    whole = whole && (!chunks.count || (sort_pairs(requests.at, requests.count) && vec_copy(&again, &threads)));
    int64_t gain_ns = whole && chunks.count
                          ? schedule(&requests, chunks.at, &threads, NULL, savings->lane) -
                                schedule(&requests, chunks.at, &again, savings->change, savings->lane)
                          : 0;
    savings->failed |= !whole;
    vec_free(&requests);
    vec_free(&threads);
    vec_free(&again);
    vec_free(&chunks);
    return gain_ns;
}

static bool next_call(struct savings *savings) {
    const struct linked_lane *pool = &savings->links->lanes.at[savings->lane];
    const struct change *change = savings->change;
    if (savings->call == pool->calls.count) return false;
    const struct pool_call *call = &pool->calls.at[savings->call++];
    savings->piece = call->span;
    savings->piece_ns = change->fix == FIX_FASTER
                            ? (change->rests[call->kind] >= 0 ? reschedule(savings, call) : 0)
                        : call->kind == change->kind ? pool_call_gain_ns(call, pool->threads.count, change->fix)
                                                     : 0;
    return true;
}

/* The innermost interval that is named decides. Where intervals cross, levels change under the top. */
static double rest_of(struct savings *savings, const struct stint *stint) {
    bool crossed = savings->links->trace->lanes.at[savings->lane].crossed;
    for (size_t level = crossed                      ? 0
                        : stint->type == STINT_ENTER ? stint->depth - 1
                                                     : stint->depth;
         level < stint->depth; level++) {
        double own = stint->stack[level].span.end_ns < stint->interval.span.start_ns
                         ? -1
                         : savings->change->rests[stint->stack[level].kind];
        savings->rests[level] = own >= 0 ? own : level ? savings->rests[level - 1] : 1;
    }
    return savings->rests[stint->depth - 1];
}

static int64_t saving_in(struct savings *savings, const struct stint *stint) {
    const struct links *links = savings->links;
    const struct change *change = savings->change;
    int64_t length_ns = span_ns(stint->interval.span);
    double rest = change->fix == FIX_FASTER && stint->type != STINT_GAP ? rest_of(savings, stint)
                  : change->lane_rests                                  ? change->lane_rests[savings->lane]
                                                                        : change->rest;
    if (stint_waits(links, stint)) return savings->in_run = false;
    if (stint->type == STINT_ENTER) return 0;
    if (stint->type == STINT_GAP)
        return change->fix == FIX_TINY_GAPS && savings->last_kind == change->kind ? length_ns : 0;
    if (change->fix == FIX_FASTER) return saved_ns(length_ns, rest);
    if (change->fix == FIX_DISPATCH)
        return links_dispatches(links, savings->lane, stint->interval.span.start_ns) ? length_ns : 0;
    savings->last_kind = stint_owner(links, stint);
    if (change->fix == FIX_TINY_GAPS || !is_work_of(links->trace, savings->last_kind, change->kind)) return 0;
    if (change->fix == FIX_SHRINK)
        return links_dispatches(links, savings->lane, stint->interval.span.start_ns)
                   ? 0
                   : saved_ns(length_ns, rest);
    if (change->run_ns[savings->lane] < 0) return 0;
    int64_t run_ns = savings->in_run ? 0 : change->run_ns[savings->lane];
    savings->in_run = true;
    return length_ns - run_ns;
}

static bool next_stint(struct savings *savings) {
    for (struct stint stint; savings->walks && stints_next(&savings->stints, &stint);) {
        savings->piece = stint.interval.span;
        if ((savings->piece_ns = saving_in(savings, &stint))) return true;
    }
    return false;
}

void savings_start(struct savings *savings, const struct links *links, const struct change *change,
                   uint32_t lane) {
    *savings = (struct savings){
        .links = links, .change = change, .lane = lane, .piece = {INT64_MIN, INT64_MIN}, .last_kind = NO_ID};
    savings->walks =
        !links->lanes.at[lane].threads.count &&
        (change->fix == FIX_FASTER ? is_chosen(change, lane)
                                   : change->fix == FIX_SHRINK || change->fix == FIX_EVEN ||
                                         change->fix == FIX_TINY_GAPS || change->fix == FIX_DISPATCH);
    if (!savings->walks) return;
    savings->rests = allocate(links->trace->lanes.at[lane].row_count, sizeof *savings->rests);
    savings->failed = !stints_start(&savings->stints, links->trace, lane, links->range) || !savings->rests;
    savings->walks = !savings->failed;
}

int64_t savings_until(struct savings *savings, int64_t time_ns) {
    while (savings->piece.end_ns <= time_ns) {
        savings->before_ns = sum64(savings->before_ns, savings->piece_ns);
        if (next_call(savings) || next_stint(savings)) continue;
        savings->piece = (struct span){INT64_MAX, INT64_MAX};
        savings->piece_ns = 0;
    }
    if (time_ns <= savings->piece.start_ns) return savings->before_ns;
    return savings->before_ns +
           (int64_t)((int128)savings->piece_ns * (time_ns - savings->piece.start_ns) / span_ns(savings->piece));
}

bool savings_end(struct savings *savings) {
    stints_end(&savings->stints);
    free(savings->rests);
    return !savings->failed;
}

int64_t pool_call_gain_ns(const struct pool_call *call, size_t threads, enum fix fix) {
    int64_t busy_ns = call->threads ? span_ns(call->busy) : 0;
    switch (fix) {
    case FIX_POOL_EVEN: return max64(busy_ns - call->engaged_ns / (int64_t)threads, 0);
    case FIX_POOL_TINY_GAPS: return call->threads ? (call->engaged_ns - call->work_ns) / call->threads : 0;
    case FIX_POOL_EDGES: return span_ns(call->span) - busy_ns;
    default: return 0;
    }
}
