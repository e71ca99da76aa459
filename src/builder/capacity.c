#include "builder/capacity.h"

#include "base/text.h"
#include "model/intervals/intervals.h"
#include "model/storage.h"

/* A thread barely runs if another of its process covers more than this many times as much. */
enum { BARELY = 1000 };

/* Gives each span, in order of start, the number of one that has ended by then, or else a new one. */
struct numbering {
    timed_index_vec ends; /* a heap: for each number, when its last span ends */
};

/* NO_ID when out of memory. `fresh` is the number that a new one gets. */
static uint32_t number_span(struct numbering *numbering, struct span life, uint32_t fresh) {
    timed_index_vec *ends = &numbering->ends;
    if (!ends->count || ends->at[0].time_ns > life.start_ns)
        return heap_push(ends, (struct timed_index){life.end_ns, fresh}) ? fresh : NO_ID;
    uint32_t number = (uint32_t)ends->at[0].index;
    ends->at[0].time_ns = life.end_ns;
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

/* Where most threads barely run, that is what there is to find, and they keep their slots. */
static bool mark_idle_threads(struct trace *trace) {
    int64_t *most_ns = allocate(trace->groups.count, sizeof *most_ns);
    id_vec idlers = {0};
    bool ok = most_ns;
    for (size_t i = 0; ok && i < trace->slot_lanes.count; i++) {
        uint32_t lane = trace->slot_lanes.at[i], group = trace->lanes.at[lane].group;
        most_ns[group] = max64(most_ns[group], covered_ns(trace, lane));
    }
    vec_each (lane, &trace->slot_lanes)
        if (ok && !trace->lanes.at[*lane].stream &&
            covered_ns(trace, *lane) < most_ns[trace->lanes.at[*lane].group] / BARELY)
            ok = vec_push(&idlers, *lane);
    if (ok && idlers.count && 2 * idlers.count <= trace->slot_lanes.count) {
        vec_each (lane, &idlers)
            trace->lanes.at[*lane].helper = true;
        char text[1300];
        snprintf(text, sizeof text, "threads that barely run are no part of the capacity: %s%s",
                 trace->lanes.at[idlers.at[0]].title,
                 idlers.count > 1
                     ? label_printf(" and %s more", format_count((int64_t)idlers.count - 1).text).text
                     : "");
        ok = about_note(&trace->about, text);
    }
    free(most_ns);
    vec_free(&idlers);
    return ok;
}

/* The seated lanes that gave a sign of life, by its start. */
static bool list_by_start(const struct trace *trace, timed_index_vec *order) {
    vec_each (id, &trace->slot_lanes) {
        const struct lane *lane = &trace->lanes.at[*id];
        if (!lane->helper && !lane->stream && span_exists(lane->life) &&
            !vec_push(order, (struct timed_index){lane->life.start_ns, *id}))
            return false;
    }
    return sort_pairs(order->at, order->count);
}

static bool slot_processes(struct trace *trace, const timed_index_vec *order) {
    struct span *lives = allocate(trace->groups.count, sizeof *lives);
    struct numbering numbering = {{0}};
    bool ok = lives;
    for (size_t i = 0; ok && i < trace->groups.count; i++)
        lives[i] = NO_TIME;
    for (size_t i = 0; ok && i < order->count; i++) {
        const struct lane *lane = &trace->lanes.at[order->at[i].index];
        lives[lane->group] = span_union(lives[lane->group], lane->life);
    }
    for (size_t i = 0; ok && i < order->count; i++) {
        uint32_t group = trace->lanes.at[order->at[i].index].group;
        if (!span_exists(lives[group])) continue;
        /* They go by the places of their first lanes, which decide between equal ends. */
        uint32_t place = number_span(&numbering, lives[group], (uint32_t)trace->groups.at[group].first);
        if ((ok = place != NO_ID))
            trace->groups.at[group].owner = trace->lanes.at[trace->lane_order.at[place]].group;
        lives[group] = NO_TIME;
    }
    free(lives);
    vec_free(&numbering.ends);
    return ok;
}

static bool slot_threads(struct trace *trace, const timed_index_vec *order) {
    struct numbering *numberings = allocate(trace->groups.count, sizeof *numberings);
    bool ok = numberings;
    for (size_t i = 0; ok && i < order->count; i++) {
        struct lane *lane = &trace->lanes.at[order->at[i].index];
        struct numbering *numbering = &numberings[trace->groups.at[lane->group].owner];
        ok = (lane->slot_number = number_span(numbering, lane->life, (uint32_t)numbering->ends.count)) != NO_ID;
    }
    for (size_t i = 0; numberings && i < trace->groups.count; i++)
        vec_free(&numberings[i].ends);
    free(numberings);
    return ok;
}

bool capacity_assign(struct trace *trace) {
    if (!trace->threads_come_and_go) return true;
    trace->threads_come_and_go = false;
    timed_index_vec order = {0};
    bool ok = mark_idle_threads(trace) && list_by_start(trace, &order) &&
              (trace->clocks != CLOCKS_SHARED || slot_processes(trace, &order)) &&
              slot_threads(trace, &order) && trace_settle(trace);
    vec_free(&order);
    return ok;
}
