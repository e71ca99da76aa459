#include "read/chrome/producers/gloo.h"

#include "builder/snapshot.h"
#include "read/chrome/producers/collectives.h"
#include "read/chrome/producers/gaps.h"

void gloo_note(struct chrome *chrome, uint32_t lane, const struct chrome_event *event,
               struct interval interval) {
    bool asks = slice_starts(event->name, "\"c10d::");
    if ((!asks && !slice_starts(event->name, "\"gloo:")) ||
        chrome->builder->trace->lanes.at[lane].role != ROLE_THREAD)
        return;
    if (!asks) collectives_note(chrome, lane, event->args, interval);
    builder_check(chrome->builder,
                  vec_push(asks ? &chrome->requests : &chrome->exchanges,
                           (struct device_note){interval.span, interval.span.start_ns, lane, interval.kind}));
}

static int compare_starts(const void *a, const void *b) {
    return compare64(((const struct device_note *)a)->number, ((const struct device_note *)b)->number);
}

/* A thread has waited for it if it was silent until about its end, which may be logged a little late. */
static void add_return(struct chrome *chrome, const struct trace *trace, const struct device_note *exchange,
                       uint32_t lane) {
    enum { WAKING_NS = 2000000 };
    int64_t end_ns = exchange->span.end_ns;
    struct span silence = gap_around(trace, lane, end_ns),
                earlier = gap_around(trace, lane, end_ns - min64(span_ns(exchange->span) / 4, WAKING_NS));
    if (earlier.end_ns < end_ns && earlier.start_ns < end_ns - span_ns(exchange->span) / 2) {
        silence = earlier;
        end_ns = earlier.end_ns;
    }
    int64_t stall_ns = end_ns - max64(silence.start_ns, exchange->span.start_ns);
    if (lane != exchange->lane && stall_ns > 0 && silence.end_ns <= end_ns + min64(stall_ns, WAKING_NS))
        builder_edge(
            chrome->builder,
            edge_with_stall(edge_between(EDGE_RETURN, exchange->lane, end_ns, lane, end_ns), stall_ns));
}

static uint32_t main_lane(const struct chrome *chrome, size_t first_thread) {
    for (const struct chrome_thread *thread = chrome->threads.at + first_thread;
         thread < chrome->threads.at + chrome->threads.count; thread++)
        if (thread->hosts && !strcmp(thread->tid, chrome->processes.at[thread->process].pid))
            return thread->lane;
    return NO_ID;
}

void gloo_end_file(struct chrome *chrome, size_t first_thread) {
    struct builder *builder = chrome->builder;
    device_notes_sort(&chrome->requests, vec_last(&chrome->files).span, compare_starts);
    device_notes_sort(&chrome->exchanges, vec_last(&chrome->files).span, compare_starts);
    struct trace *trace = chrome->exchanges.count && !builder->stopped ? builder_snapshot(builder, true) : NULL;
    uint32_t first = trace ? main_lane(chrome, first_thread) : NO_ID;
    for (size_t i = 0; trace && i < chrome->exchanges.count; i++) {
        const struct device_note *exchange = &chrome->exchanges.at[i];
        size_t before =
            FIRST_WHERE(j, 0, chrome->requests.count, chrome->requests.at[j].number > exchange->number);
        if (!before || chrome->requests.at[before - 1].lane == exchange->lane) continue;
        const struct device_note *request = &chrome->requests.at[before - 1];
        builder->trace->lanes.at[exchange->lane].helper = true;
        builder_edge(builder, edge_between(EDGE_HANDOVER, request->lane, request->span.start_ns, exchange->lane,
                                           exchange->span.start_ns));
        add_return(chrome, trace, exchange, request->lane);
        if (first != NO_ID && first != request->lane) add_return(chrome, trace, exchange, first);
    }
    trace_release(trace);
    chrome->requests.count = chrome->exchanges.count = 0;
}
