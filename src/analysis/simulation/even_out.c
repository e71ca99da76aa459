/* even_out.c - the edit that gives each thread the mean of some work.
 *
 * It needs no steps or phases. Whenever, in the recording, one of n threads does a second of that work, all n
 * get an n-th of a second at the place in their own chains where they were at that time. So those who waited
 * now work. */
#include <math.h>

#include "analysis/simulation/edit.h"
#include "analysis/simulation/work_curve.h"

/* The lanes of one slot are one runner, and any other lane is one by itself. */
struct runner {
    int64_t work_ns;
    int64_t born_ns;
    uint32_t lane; /* with the most of it */
    int64_t lane_ns;
    bool takes_part;
};

struct birth {
    int64_t time_ns;
    int64_t done_ns; /* by then, of the work */
    double given_ns; /* and to each runner that was there from the start */
};

struct evening {
    const struct trace *trace;
    bool of_streams;
    const int64_t *lanes_ns;
    const struct edit *edit;
    const bool *chosen;
    struct runner *runners; /* for each slot, and then each lane */
    size_t runner_count;
    struct work_curve curve;
    VEC(struct birth) births; /* of the runners, in order */
};

static struct runner *runner_of(const struct evening *evening, uint32_t id) {
    const struct trace *trace = evening->trace;
    const struct lane *lane = &trace->lanes.at[id];
    return &evening->runners[lane->slot == NO_ID ? trace->slots.count + id : lane->slot];
}

static int64_t chosen_ns(const struct evening *evening, const struct graph_node *node) {
    int64_t sum_ns = 0;
    if (!node_may_move(evening->edit->graph, node)) return 0;
    each_portion(portion, evening->edit->graph, node) {
        if (evening->chosen[portion->context] && !edit_moves(evening->edit, node, portion->context))
            sum_ns = sum64(
                sum_ns, part_of_ns(portion->ns, edit_scale(evening->edit, node, portion->context, node->lane)));
    }
    return sum_ns;
}

/* A pool's threads are there from the start. */
static int64_t birth_of(const struct graph *graph, uint32_t lane) {
    return graph->lanes.at[lane].pool != NO_ID ? graph->range.start_ns
                                               : clamp64(graph->trace->lanes.at[lane].life.start_ns,
                                                         graph->range.start_ns, graph->range.end_ns);
}

static int64_t lane_work_ns(const struct evening *evening, uint32_t id) {
    return evening->lanes_ns && evening->trace->lanes.at[id].stream == evening->of_streams
               ? evening->lanes_ns[id]
               : 0;
}

static bool find_runners(struct evening *evening, struct distribution *distribution) {
    const struct trace *trace = evening->trace;
    evening->runner_count = trace->slots.count + trace->lanes.count;
    *distribution = (struct distribution){.most_lane = NO_ID};
    if (!(evening->runners = allocate(evening->runner_count, sizeof *evening->runners))) return false;
    vec_each (id, &trace->lane_order) {
        struct runner *runner = runner_of(evening, *id);
        int64_t work_ns = lane_work_ns(evening, *id);
        if (work_ns > runner->lane_ns) runner->lane = *id, runner->lane_ns = work_ns;
        runner->work_ns = sum64(runner->work_ns, work_ns);
        if (runner->work_ns > distribution->most_ns)
            distribution->most_ns = runner->work_ns, distribution->most_lane = runner->lane;
    }
    for (struct runner *runner = evening->runners; runner < evening->runners + evening->runner_count;
         runner++) {
        runner->takes_part = runner->work_ns > part_of_ns(distribution->most_ns, NEGLIGIBLE_SHARE);
        runner->born_ns = INT64_MAX;
        distribution->runners += runner->takes_part;
        distribution->mean_ns = sum64(distribution->mean_ns, runner->work_ns);
    }
    distribution->mean_ns /= max64(distribution->runners, 1);
    return true;
}

static void free_evening(struct evening *evening) {
    free(evening->runners);
    work_curve_free(&evening->curve);
    vec_free(&evening->births);
}

bool distribution_of(struct distribution *distribution, const struct trace *trace, const int64_t *lanes_ns,
                     bool of_streams) {
    struct evening evening = {trace, of_streams, lanes_ns};
    bool ok = find_runners(&evening, distribution);
    free_evening(&evening);
    return ok;
}

/* Of lanes that take turns on a slot, all of the runner's process get some, and any other that has run it. Of
 * lanes that share one at the same time, only one does. */
static bool lane_takes_part(const struct evening *evening, uint32_t id) {
    const struct trace *trace = evening->edit->graph->trace;
    const struct runner *runner = runner_of(evening, id);
    if (!runner->takes_part || evening->edit->graph->lanes.at[id].last_ns == INT64_MIN) return false;
    if (id == runner->lane || !trace->slots.at[trace->lanes.at[id].slot].in_turn) return id == runner->lane;
    return lane_work_ns(evening, id) || trace->lanes.at[id].group == trace->lanes.at[runner->lane].group;
}

/* When the others came to the meeting that the thread enters here; or the node's start if it enters none. */
static int64_t meeting_time(const struct graph *graph, const struct graph_node *node) {
    int64_t time_ns = node->start_ns;
    each_dependency(each, graph, node) {
        if (dependency_is_arrival(each) && each->crossing != TO_OTHER_LOADER)
            time_ns = max64(time_ns, graph->nodes.at[each->to].release_ns);
    }
    return min64(time_ns, node[1].start_ns);
}

/* All at which give_to_lane asks how much has been done. */
static bool list_times(const struct evening *evening, rate_change_vec *times) {
    const struct graph *graph = evening->edit->graph;
    bool ok = vec_push(times, (struct rate_change){graph->range.end_ns});
    for (uint32_t id = 0; ok && id < graph->lanes.count; id++) {
        if (!lane_takes_part(evening, id)) continue;
        ok = vec_push(times, (struct rate_change){birth_of(graph, id)});
        each_node(node, graph, id) {
            int64_t met_ns = meeting_time(graph, node);
            ok = ok && vec_push(times, (struct rate_change){node[1].start_ns}) &&
                 (met_ns == node->start_ns || vec_push(times, (struct rate_change){met_ns}));
        }
    }
    return ok;
}

static bool sum_up_work(struct evening *evening) {
    const struct graph *graph = evening->edit->graph;
    rate_change_vec times = {0};
    bool ok = !graph->communicator || list_times(evening, &times);
    for (uint32_t id = 0; id < graph->lanes.count; id++) {
        if (!lane_work_ns(evening, id)) continue;
        each_node(node, graph, id) {
            ok = ok && work_curve_add(&evening->curve, node_span(node), chosen_ns(evening, node));
        }
    }
    ok = ok && work_curve_sum(&evening->curve, &times);
    vec_free(&times);
    return ok;
}

static int compare_births(const void *a, const void *b) {
    return compare64(((const struct birth *)a)->time_ns, ((const struct birth *)b)->time_ns);
}

static bool list_births(struct evening *evening) {
    const struct graph *graph = evening->edit->graph;
    for (uint32_t id = 0; id < graph->lanes.count; id++)
        if (lane_takes_part(evening, id))
            runner_of(evening, id)->born_ns = min64(runner_of(evening, id)->born_ns, birth_of(graph, id));
    for (const struct runner *runner = evening->runners; runner < evening->runners + evening->runner_count;
         runner++)
        if (runner->born_ns < INT64_MAX &&
            !vec_push(&evening->births,
                      (struct birth){runner->born_ns, work_curve_at(&evening->curve, runner->born_ns)}))
            return false;
    vec_sort(&evening->births, compare_births);
    for (size_t i = 1; i < evening->births.count; i++) {
        struct birth *birth = &evening->births.at[i];
        birth->given_ns = birth[-1].given_ns + (double)(birth->done_ns - birth[-1].done_ns) / (double)i;
    }
    return true;
}

/* For a time at which some runner is there. */
static int64_t given_until(const struct evening *evening, int64_t time_ns) {
    size_t born = evening->births.count;
    if (time_ns < vec_last(&evening->births).time_ns)
        born = FIRST_WHERE(i, 1, born, evening->births.at[i].time_ns > time_ns);
    const struct birth *last = &evening->births.at[born - 1];
    return llround(
        fmin(last->given_ns + (double)(work_curve_at(&evening->curve, time_ns) - last->done_ns) / (double)born,
             0x1p60));
}

/* What a thread gets while it waits for a meeting, it does before it goes there. What it gets under a lock, it
 * does afterwards; and what it gets after its end, before that. */
static void give_to_lane(struct edit *edit, const struct evening *evening, uint32_t lane, struct span turn,
                         uint32_t kind) {
    const struct graph *graph = edit->graph;
    struct added_work *last = NULL;
    int64_t given_ns = given_until(evening, turn.start_ns);
    each_node(node, graph, lane) {
        if (node->last) break;
        for (int own = 0; own < 2; own++) {
            if (own && !(node->waits ? node->semaphore == NO_ID || !graph->semaphores.at[node->semaphore].lock
                                     : node_may_move(graph, node)))
                continue;
            if (own) last = &edit->added[node - graph->nodes.at];
            int64_t until_ns = own ? node[1].start_ns : meeting_time(graph, node);
            if (!last || until_ns == node->start_ns) continue;
            int64_t more_ns = max64(given_until(evening, min64(until_ns, turn.end_ns)) - given_ns, 0);
            if (more_ns) *last = (struct added_work){last->ns + more_ns, kind};
            given_ns += more_ns;
        }
    }
    int64_t more_ns = given_until(evening, turn.end_ns) - given_ns;
    if (last && more_ns > 0) *last = (struct added_work){last->ns + more_ns, kind};
}

/* It lasts until the next lane of its slot begins. */
static struct span turn_of(const struct evening *evening, uint32_t id) {
    const struct graph *graph = evening->edit->graph;
    const struct lane *lane = &graph->trace->lanes.at[id];
    struct span turn = {birth_of(graph, id), graph->range.end_ns};
    const struct slot *slot = lane->slot == NO_ID ? NULL : &graph->trace->slots.at[lane->slot];
    const uint32_t *lanes = slot && slot->in_turn ? graph->trace->slot_lanes.at + slot->first : NULL;
    for (size_t i = lanes ? FIRST_WHERE(j, 0, slot->count,
                                        graph->trace->lanes.at[lanes[j]].life.start_ns > lane->life.start_ns)
                          : 0;
         lanes && i < slot->count; i++)
        if (lane_takes_part(evening, lanes[i])) return (struct span){turn.start_ns, birth_of(graph, lanes[i])};
    return turn;
}

bool edit_even_out(struct edit *edit, const bool *chosen, const int64_t *lanes_ns, bool of_streams,
                   bool among_all, uint32_t kind) {
    const struct graph *graph = edit->graph;
    struct evening evening = {graph->trace, of_streams, lanes_ns, edit, chosen, .curve = {graph}};
    struct distribution distribution;
    bool ok = find_runners(&evening, &distribution);
    for (uint32_t id = 0; ok && among_all && distribution.runners && id < graph->lanes.count; id++) {
        const struct graph_lane *lane = &graph->lanes.at[id];
        struct runner *runner = runner_of(&evening, id);
        if (!lane->member || lane->feeds || lane->set == NO_ID ||
            lane->set != graph->lanes.at[distribution.most_lane].set)
            continue;
        if (!runner->work_ns && (!runner->takes_part || lane->work_ns > graph->lanes.at[runner->lane].work_ns))
            runner->lane = id;
        runner->takes_part = true;
    }
    ok = ok && sum_up_work(&evening) && list_births(&evening) &&
         (edit->added || (edit->added = allocate(graph->nodes.count, sizeof *edit->added)));
    for (uint32_t id = 0; ok && id < graph->lanes.count; id++)
        if (graph_has_lane(graph, id) && lane_takes_part(&evening, id))
            give_to_lane(edit, &evening, id, turn_of(&evening, id), kind);
    for (size_t id = 0; ok && id < graph->contexts.count; id++)
        edit->contexts[id].moves[of_streams] |= chosen[id];
    free_evening(&evening);
    return ok;
}
