#include "builder/seating.h"

#include "base/text.h"
#include "model/intervals.h"
#include "model/storage.h"

/* A thread barely runs if another of its process covers more than this many times as much. */
enum { BARELY = 1000 };

/* Gives each span, in order of start, the number of one that has ended by then, or else a new one. */
struct dealer {
    keyed_vec ends; /* a heap: for each number, when its last span ends */
};

/* NO_ID when out of memory. `fresh` is the number that a new one gets. */
static uint32_t deal(struct dealer *dealer, struct span life, uint32_t fresh) {
    keyed_vec *ends = &dealer->ends;
    if (!ends->count || ends->at[0].key > life.start_ns)
        return heap_push(ends, (struct keyed){life.end_ns, fresh}) ? fresh : NO_ID;
    uint32_t number = (uint32_t)ends->at[0].value;
    ends->at[0].key = life.end_ns;
    heap_sink(ends);
    return number;
}

static int64_t covered_ns(const struct trace *trace, uint32_t lane) {
    int64_t most_ns = 0;
    for (uint32_t row = 0; row < trace->lanes.at[lane].row_count && (!row || trace->lanes.at[lane].crossed);
         row++)
        most_ns = max64(most_ns, row_covered_ns(trace, lane, row, trace_span(trace)));
    return most_ns;
}

/* Where most threads barely run, that is what there is to find, and they keep their seats. */
static bool excuse_idlers(struct trace *trace) {
    int64_t *most_ns = allocate(trace->groups.count, sizeof *most_ns);
    id_vec idlers = {0};
    bool whole = most_ns;
    for (size_t i = 0; whole && i < trace->seat_lanes.count; i++) {
        uint32_t lane = trace->seat_lanes.at[i], group = trace->lanes.at[lane].group;
        most_ns[group] = max64(most_ns[group], covered_ns(trace, lane));
    }
    vec_each (lane, &trace->seat_lanes)
        if (whole && !trace->lanes.at[*lane].stream &&
            covered_ns(trace, *lane) < most_ns[trace->lanes.at[*lane].group] / BARELY)
            whole = vec_push(&idlers, *lane);
    if (whole && idlers.count && 2 * idlers.count <= trace->seat_lanes.count) {
        vec_each (lane, &idlers)
            trace->lanes.at[*lane].helper = true;
        char text[1300];
        snprintf(text, sizeof text, "threads that barely run are no part of the capacity: %s%s",
                 trace->lanes.at[idlers.at[0]].title,
                 idlers.count > 1
                     ? label_printf(" and %s more", format_count((int64_t)idlers.count - 1).text).text
                     : "");
        whole = about_note(&trace->about, text);
    }
    free(most_ns);
    vec_free(&idlers);
    return whole;
}

/* The seated lanes that gave a sign of life, by its start. */
static bool list_by_start(const struct trace *trace, keyed_vec *order) {
    vec_each (id, &trace->seat_lanes) {
        const struct lane *lane = &trace->lanes.at[*id];
        if (!lane->helper && !lane->stream && span_exists(lane->life) &&
            !vec_push(order, (struct keyed){lane->life.start_ns, *id}))
            return false;
    }
    return sort_keyed(order->at, order->count);
}

static bool seat_processes(struct trace *trace, const keyed_vec *order) {
    struct span *lives = allocate(trace->groups.count, sizeof *lives);
    struct dealer dealer = {{0}};
    bool whole = lives;
    for (size_t i = 0; whole && i < trace->groups.count; i++)
        lives[i] = NO_TIME;
    for (size_t i = 0; whole && i < order->count; i++) {
        const struct lane *lane = &trace->lanes.at[order->at[i].value];
        lives[lane->group] = span_union(lives[lane->group], lane->life);
    }
    for (size_t i = 0; whole && i < order->count; i++) {
        uint32_t group = trace->lanes.at[order->at[i].value].group;
        if (!span_exists(lives[group])) continue;
        whole = (trace->groups.at[group].party = deal(&dealer, lives[group], group)) != NO_ID;
        lives[group] = NO_TIME;
    }
    free(lives);
    vec_free(&dealer.ends);
    return whole;
}

static bool seat_threads(struct trace *trace, const keyed_vec *order) {
    struct dealer *dealers = allocate(trace->groups.count, sizeof *dealers);
    bool whole = dealers;
    for (size_t i = 0; whole && i < order->count; i++) {
        struct lane *lane = &trace->lanes.at[order->at[i].value];
        struct dealer *dealer = &dealers[trace->groups.at[lane->group].party];
        whole = (lane->slot = deal(dealer, lane->life, (uint32_t)dealer->ends.count)) != NO_ID;
    }
    for (size_t i = 0; dealers && i < trace->groups.count; i++)
        vec_free(&dealers[i].ends);
    free(dealers);
    return whole;
}

bool seating_arrange(struct trace *trace) {
    if (!trace->threads_come_and_go) return true;
    trace->threads_come_and_go = false;
    keyed_vec order = {0};
    bool whole = excuse_idlers(trace) && list_by_start(trace, &order) &&
                 (trace->clocks != CLOCKS_SHARED || seat_processes(trace, &order)) &&
                 seat_threads(trace, &order) && trace_settle(trace);
    vec_free(&order);
    return whole;
}
