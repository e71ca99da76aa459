/* roles.c - which lanes the run waits for, which could share work, and which feed a device; and where start-up
 * and shutdown lie. */
#include "analysis/graph/linker.h"
#include "model/intervals/intervals.h"
#include "model/slots.h"

/* A lane is a bystander if nothing depends on it, and its work is negligible beside what another lane records.
 */
static void find_bystanders(struct linker *linker) {
    struct graph *graph = linker->graph;
    bool *awaited = allocate(graph->lanes.count, sizeof *awaited);
    int64_t most_ns = 0, covered_ns = 0;
    if (!awaited) linker->failed = true;
    if (!awaited) return;
    vec_each (wait, &linker->waits)
        if (wait->timed_out && wait->part == PART_IO)
            graph->lanes.at[wait->lane].work_ns += span_ns(wait->span);
    for (size_t id = 0; id < graph->lanes.count; id++) {
        most_ns = max64(most_ns, graph->lanes.at[id].work_ns);
        if (linker_has(linker, (uint32_t)id) && graph->trace->lanes.at[id].row_count)
            covered_ns = max64(covered_ns, row_covered_ns(graph->trace, (uint32_t)id, 0, graph->range));
    }
    linker_reduce(linker, &most_ns, 1, max64);
    linker_reduce(linker, &covered_ns, 1, max64);
    vec_each (each, &linker->dependencies) {
        if (each->lane == NO_ID || !(each->scenarios & AS_RECORDED)) continue;
        awaited[each->lane] |= each->type != DEPENDS_ON_JOIN || !each->inferred;
        graph->lanes.at[each->lane].member |=
            each->type == DEPENDS_ON_BARRIER || each->type == DEPENDS_ON_COLLECTIVE;
    }
    for (size_t id = 0; id < graph->lanes.count; id++) {
        struct graph_lane *lane = &graph->lanes.at[id];
        lane->negligible = !lane->calls.count && lane->work_ns < part_of_ns(most_ns, NEGLIGIBLE_SHARE);
        lane->member |=
            (lane->work_ns && !lane->negligible && !graph->trace->lanes.at[id].helper) || lane->pool != NO_ID;
        if (lane->work_ns < min64(part_of_ns(covered_ns, NEGLIGIBLE_SHARE), part_of_ns(most_ns, SMALL_SHARE)) &&
            !awaited[id] && lane->pool == NO_ID && !lane->calls.count)
            lane->last_ns = INT64_MIN;
        graph->last_ns = max64(graph->last_ns, lane->last_ns);
        graph->has_devices |= graph->trace->lanes.at[id].stream && lane->last_ns > INT64_MIN;
    }
    free(awaited);
    linker_reduce(linker, &graph->last_ns, 1, max64);
    graph->has_devices = linker_any(linker, graph->has_devices);
}

/* A thread that works for one that feeds a device feeds it too. */
static void find_feeders(struct linker *linker) {
    struct graph_lane *lanes = linker->graph->lanes.at;
    for (int pass = 0; linker->graph->has_devices && pass < 2; pass++)
        vec_each (each, &linker->dependencies) {
            if (each->type != (pass ? DEPENDS_ON_HANDOVER : DEPENDS_ON_LAUNCH)) continue;
            struct graph_lane *from = &lanes[each->lane], *to = &lanes[linker->waits.at[each->to].lane];
            if (pass)
                from->feeds = to->feeds = from->feeds || to->feeds;
            else
                from->feeds |= to->last_ns > INT64_MIN;
        }
}

static void form_sets(struct linker *linker) {
    struct graph *graph = linker->graph;
    const struct trace *trace = graph->trace;
    vec_each (group, &trace->groups)
        graph->cores = max64(graph->cores, group->cores);
    if (!vec_extend(&graph->sets, graph->cores ? 1 : trace->teams.count)) linker->failed = true;
    if (linker->failed) return;
    if (graph->cores) graph->sets.at->cores = graph->cores;
    for (size_t id = 0; id < graph->lanes.count; id++) {
        const struct lane *lane = &trace->lanes.at[id];
        graph->lanes.at[id].set = lane->stream || lane->role != ROLE_THREAD ? NO_ID
                                  : graph->cores                            ? 0
                                  : lane->slot == NO_ID                     ? NO_ID
                                                                            : trace->slots.at[lane->slot].team;
    }
    vec_each (slot, &trace->slots)
        for (size_t i = 0; i < slot->count; i++) {
            const struct graph_lane *lane = &graph->lanes.at[trace->slot_lanes.at[slot->first + i]];
            if (!lane->member || lane->set == NO_ID) continue;
            graph->sets.at[lane->set].threads++;
            break;
        }
}

/* A process starts up in a call for that, or in a barrier that it enters before it has done anything; and it
 * shuts down likewise. `step` is 1 or -1. Returns the last such call from that end, or NULL. */
static const struct wait *find_start_up(const struct linker *linker, uint32_t lane, int step) {
    const struct wait *waits = linker->waits.at, *found = NULL;
    struct span life = linker->trace->lanes.at[lane].life;
    int64_t first = linker->lanes[lane].first_wait, end = linker->lanes[lane].end_wait,
            edge_ns = step > 0 ? life.start_ns : life.end_ns;
    for (int64_t id = step > 0 ? first : end - 1; id >= first && id < end; id += step) {
        const struct wait *wait = &waits[id];
        if (!wait_is_of_class(linker, wait, CLASS_COMMUNICATION)) continue;
        bool at_once = llabs((step > 0 ? wait->span.start_ns : wait->span.end_ns) - edge_ns) <=
                       part_of_ns(linker->trace->extent_ns, NEGLIGIBLE_SHARE / 2),
             nearer = (step > 0) == (wait->span.start_ns - life.start_ns < life.end_ns - wait->span.end_ns),
             called = wait->part == PART_START_UP && nearer && !found;
        if (!called && (!at_once || (wait->part != PART_BARRIER &&
                                     meaning_blocks(kind_meaning(linker->trace, wait->kind)))))
            break;
        edge_ns = step > 0 ? wait->span.end_ns : wait->span.start_ns;
        if (called || wait->part == PART_BARRIER) found = wait;
        if (wait->part == PART_BARRIER) break;
    }
    return found;
}

/* Shutdown begins when the last has come to it. */
static void find_steady_part(struct linker *linker) {
    struct span *steady = &linker->graph->steady;
    int64_t end_ns = INT64_MIN;
    bool first = steady->start_ns == linker->graph->whole.start_ns,
         last = steady->end_ns == linker->graph->whole.end_ns;
    for (int step = first ? 1 : -1; step >= (last ? -1 : 1); step -= 2) {
        for (uint32_t lane = 0; lane < linker->trace->lanes.count; lane++) {
            const struct wait *call =
                linker->trace->lanes.at[lane].stream || linker->trace->lanes.at[lane].helper
                    ? NULL
                    : find_start_up(linker, lane, step);
            if (call && step > 0) steady->start_ns = max64(steady->start_ns, call->span.end_ns);
            if (call && step < 0 &&
                (call->part == PART_START_UP || linker->scope->started_up ||
                 steady->start_ns > linker->graph->range.start_ns))
                end_ns = max64(end_ns, call->span.start_ns);
        }
        linker_reduce(linker, step > 0 ? &steady->start_ns : &end_ns, 1, max64);
    }
    if (end_ns > steady->start_ns) steady->end_ns = end_ns;
}

void linker_find_roles(struct linker *linker) {
    find_bystanders(linker);
    find_feeders(linker);
    linker_share_roles(linker);
    form_sets(linker);
    find_steady_part(linker);
}
