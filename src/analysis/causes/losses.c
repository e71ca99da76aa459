#include "analysis/causes/losses.h"

#include "model/intervals/intervals.h"

static uint32_t place_of(const struct trace *trace, uint32_t lane) {
    return lane == NO_ID ? NO_ID : trace->lanes.at[lane].place;
}

int episodes_compare(const struct trace *trace, const struct episode *first, const struct episode *second) {
    int order = compare64(first->span.start_ns, second->span.start_ns);
    if (!order) order = compare64(place_of(trace, first->lane), place_of(trace, second->lane));
    return order ? order : compare64(place_of(trace, first->other), place_of(trace, second->other));
}

static bool is_worse(const struct trace *trace, const struct episode *episode, const struct episode *other) {
    return episode->lost_ns != other->lost_ns ? episode->lost_ns > other->lost_ns
                                              : episodes_compare(trace, episode, other) < 0;
}

static void rank_episode(const struct trace *trace, struct loss *loss, const struct episode *episode) {
    if (episode->lost_ns <= 0 || !is_worse(trace, episode, &loss->second)) return;
    loss->second = *episode;
    if (is_worse(trace, episode, &loss->worst)) loss->second = loss->worst, loss->worst = *episode;
}

/* NULL when out of memory. */
static struct loss *add_sums(struct losses *losses, struct symptom symptom, int64_t count,
                             const struct episode *sums) {
    struct loss *loss =
        losses->list.count && !memcmp(&losses->list.at[losses->recent].symptom, &symptom, sizeof symptom)
            ? &losses->list.at[losses->recent]
            : dict_value(&losses->symptoms, &losses->list, &symptom, sizeof symptom);
    losses->failed |= !loss;
    if (!loss) return NULL;
    losses->recent = (size_t)(loss - losses->list.at);
    loss->symptom = symptom;
    loss->count += count;
    loss->lost_ns = sum64(loss->lost_ns, sums->lost_ns);
    loss->work_ns = sum64(loss->work_ns, sums->work_ns);
    loss->intervals += sums->intervals;
    return loss;
}

void losses_add(struct losses *losses, struct symptom symptom, struct episode episode) {
    struct loss *loss = episode.lost_ns > 0 ? add_sums(losses, symptom, 1, &episode) : NULL;
    if (loss) rank_episode(losses->trace, loss, &episode);
}

bool losses_put(const struct losses *losses, struct summary *summary) {
    return summary_put(summary, losses->list.at, losses->list.count) &&
           summary_put(summary, losses->cut_gaps.at, losses->cut_gaps.count);
}

static void continue_gap(struct losses *losses, struct cut_gap gap) {
    struct cut_gap *last = &losses->cut_gaps.at[gap.episode.team];
    if (last->episode.lost_ns && last->episode.span.end_ns == gap.episode.span.start_ns) {
        gap.symptom.kind = last->symptom.kind;
        gap.episode.span.start_ns = last->episode.span.start_ns;
        gap.episode.lost_ns = sum64(gap.episode.lost_ns, last->episode.lost_ns);
    } else {
        losses_add(losses, last->symptom, last->episode);
    }
    *last = gap;
}

bool losses_close_gaps(struct losses *losses) {
    vec_each (gap, &losses->cut_gaps)
        losses_add(losses, gap->symptom, gap->episode);
    vec_free(&losses->cut_gaps);
    return !losses->failed;
}

bool losses_merge(struct losses *losses, struct summary *summary) {
    summary_each (struct loss, more, summary) {
        struct loss *loss =
            add_sums(losses, more->symptom, more->count,
                     &(struct episode){
                         .lost_ns = more->lost_ns, .intervals = more->intervals, .work_ns = more->work_ns});
        if (!loss) return false;
        rank_episode(losses->trace, loss, &more->worst);
        rank_episode(losses->trace, loss, &more->second);
    }
    summary_each (struct cut_gap, gap, summary) {
        if (!vec_extend(&losses->cut_gaps, (size_t)gap->episode.team + 1)) return false;
        continue_gap(losses, *gap);
    }
    return !losses->failed;
}

void losses_free(struct losses *losses) {
    dict_free(&losses->symptoms);
    vec_free(&losses->list);
    vec_free(&losses->cut_gaps);
}

static uint32_t owner_of(const struct trace *trace, uint32_t lane) {
    return trace->group_order.count > 1 ? trace->lanes.at[lane].group : lane;
}

static struct episode episode_of(const struct graph_node *node, const struct dependency *last) {
    struct span span = {node->start_ns, last->time_ns};
    return (struct episode){span, span_ns(span), last->lane, node->lane, .team = NO_ID, .waiters = 1};
}

/* All who wait for one arrival at a collective are one episode, which is named after the longest wait. */
struct collective_wait {
    struct episode episode;
    uint32_t kind;
};

typedef VEC(struct collective_wait) collective_wait_vec;

static bool end_together(const struct collective_wait *one, const struct collective_wait *other) {
    return one->episode.lane == other->episode.lane && one->episode.span.end_ns == other->episode.span.end_ns;
}

/* Joins it with the last, if they are of one episode. */
static void note_collective_wait(struct losses *losses, collective_wait_vec *waits,
                                 struct collective_wait wait) {
    struct collective_wait *last = waits->count ? &vec_last(waits) : NULL;
    if (!last || !end_together(last, &wait)) {
        losses->failed |= !vec_push(waits, wait);
        return;
    }
    int64_t lost_ns = sum64(last->episode.lost_ns, wait.episode.lost_ns);
    uint32_t waiters = last->episode.waiters + wait.episode.waiters;
    if (episodes_compare(losses->trace, &wait.episode, &last->episode) < 0) *last = wait;
    last->episode.lost_ns = lost_ns;
    last->episode.waiters = waiters;
}

static void note_waiters(struct losses *losses, collective_wait_vec *waits, const struct graph_node *barrier) {
    const struct graph *graph = losses->graph;
    each_dependency(each, graph, barrier) {
        const struct graph_node *node = &graph->nodes.at[each->to];
        const struct dependency *last = each->type == DEPENDS_ON_COLLECTIVE && node->kind != NO_ID &&
                                                node->binding == each - graph->dependencies.at &&
                                                lane_works(&graph->trace->lanes.at[node->lane])
                                            ? graph_releaser(graph, node)
                                            : NULL;
        if (last && kind_meaning(graph->trace, node->kind).class == CLASS_COMMUNICATION)
            note_collective_wait(losses, waits, (struct collective_wait){episode_of(node, last), node->kind});
    }
}

static int compare_collective_waits(const void *a, const void *b) {
    const struct episode *first = a, *second = b;
    int order = compare64(first->span.end_ns, second->span.end_ns);
    return order ? order : compare64(first->lane, second->lane);
}

/* The waiters of one may lie on several loaders, so the first adds them all. */
static void add_collectives(struct losses *losses) {
    const struct graph *graph = losses->graph;
    collective_wait_vec parts = {0}, joined = {0};
    for (size_t id = graph->nodes.count - 1; id-- > 0 && graph->nodes.at[id].lane == NO_ID;)
        note_waiters(losses, &parts, &graph->nodes.at[id]);
    losses->failed = losses->failed || !communicator_gather(graph->communicator, &parts);
    if (communicator_loader(graph->communicator)) parts.count = 0;
    vec_sort(&parts, compare_collective_waits);
    vec_each (part, &parts)
        note_collective_wait(losses, &joined, *part);
    vec_each (wait, &joined)
        losses_add(losses, SYMPTOM(FINDING_COLLECTIVE_WAIT, wait->kind), wait->episode);
    vec_free(&parts);
    vec_free(&joined);
}

/* A wait that has no part, such as the runtime's own, is charged like overhead. */
static void add_wait(struct losses *losses, const struct graph_node *node, uint32_t team) {
    const struct trace *trace = losses->graph->trace;
    struct meaning meaning = kind_meaning(trace, node->kind);
    const struct dependency *last = graph_releaser(losses->graph, node);
    struct symptom symptom = SYMPTOM(FINDING_RUNTIME, node->kind);
    struct item item;
    if (meaning.class == CLASS_WAIT && !meaning.part) {
        if (item_at(trace, node->lane, node->start_ns, &item))
            symptom.text = (uint32_t)item_column(trace, &item, COLUMN_CAUSE) - 1;
        losses_add(losses, symptom,
                   (struct episode){node_span(node), span_ns(node_span(node)), node->lane, NO_ID, team});
    } else if (meaning.class == CLASS_COMMUNICATION && last && last->type != DEPENDS_ON_COLLECTIVE) {
        symptom.type = last->type == DEPENDS_ON_RECEIVER ? FINDING_LATE_RECEIVER : FINDING_LATE_SENDER;
        symptom.from = owner_of(trace, last->lane);
        symptom.to = owner_of(trace, node->lane);
        losses_add(losses, symptom, episode_of(node, last));
    }
}

/* Gaps are granularity where they are at least half as long as the intervals between them. `fine` goes on from
 * node to node. */
static void add_work(struct losses *losses, const struct graph_node *node, struct episode *fine,
                     uint32_t *fine_kind) {
    const struct graph *graph = losses->graph;
    struct episode whole = {node_span(node), 0, node->lane, NO_ID, fine->team};
    each_portion(portion, graph, node) {
        uint32_t owner = graph_owner(graph, portion->context);
        struct meaning meaning =
            portion->context ? kind_meaning(graph->trace, owner) : (struct meaning){CLASS_COMMUNICATION};
        if ((whole.lost_ns = portion->idle_ns)) losses_add(losses, SYMPTOM(FINDING_STRAGGLER, owner), whole);
        whole.lost_ns = portion->ns;
        if (meaning.class == CLASS_OVERHEAD || (meaning.class == CLASS_WAIT && !meaning.part))
            losses_add(losses, SYMPTOM(FINDING_RUNTIME, owner), whole);
        if (meaning.class != CLASS_WORK || 2 * portion->gap_ns < portion->ns) continue;
        if (owner != *fine_kind || fine->span.end_ns != node->start_ns) {
            if (fine->intervals > 1) losses_add(losses, SYMPTOM(FINDING_GRANULARITY, *fine_kind), *fine);
            *fine = (struct episode){whole.span, 0, node->lane, NO_ID, fine->team};
        }
        *fine_kind = owner;
        fine->span.end_ns = whole.span.end_ns;
        fine->lost_ns += portion->gap_ns;
        fine->work_ns += portion->ns;
        fine->intervals += portion->count;
    }
}

void losses_add_nodes(struct losses *losses) {
    const struct graph *graph = losses->graph;
    for (uint32_t id = 0; id < graph->lanes.count && !cancelled(losses->cancel); id++) {
        const struct lane *lane = &graph->trace->lanes.at[id];
        if (!lane_works(lane) || (graph->has_devices && graph->lanes.at[id].feeds)) continue;
        struct episode fine = {.team = graph->trace->slots.at[lane->slot].team};
        uint32_t fine_kind = NO_ID;
        each_node(node, graph, id) {
            if (!node->waits) add_work(losses, node, &fine, &fine_kind);
            if (node->waits && node->kind != NO_ID) add_wait(losses, node, fine.team);
        }
        if (fine.intervals > 1) losses_add(losses, SYMPTOM(FINDING_GRANULARITY, fine_kind), fine);
    }
    add_collectives(losses);
}
