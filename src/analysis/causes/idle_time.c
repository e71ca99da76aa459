/* idle_time.c - goes through a team's nodes in order of time, and charges its idle threads to what the others
 * do. */
#include "analysis/causes/losses.h"
#include "analysis/graph/activity.h"
#include "model/facts/unrecorded.h"
#include "model/intervals/intervals.h"
#include "model/slots.h"

/* A lane that is in a communication call or in the runtime's own wait is charged for that by itself. */
enum lane_state { WORKING, BLOCKED, CHARGED, IDLE };

struct member {
    const struct graph_node
        *node; /* the first of its present state; NULL for the unrecorded time of an owner */
    const struct graph_node *next;
    uint32_t owner;
    uint32_t place; /* among those in its state */
    enum lane_state state;
};

struct sweep {
    struct losses *losses;
    const struct graph *graph;
    uint32_t team;
    int64_t capacity, unseen, now_ns;
    VEC(struct member) members;
    id_vec in_state[IDLE];
    timed_index_vec heap;
    const struct graph_node *stopped; /* the first node after the last work to end */

    enum { NOTHING, NOBODY_WORKS, FEW_WORK, SOME_BLOCKED } situation;
    struct episode episode;
    const struct graph_node *culprit;
    int64_t working, crowded_ns; /* so many did last; and until then, more than few */
};

static enum lane_state state_of(const struct graph *graph, const struct graph_node *node) {
    if (!node->waits || node->kind == NO_ID) return node->waits ? IDLE : WORKING;
    struct meaning meaning = kind_meaning(graph->trace, node->kind);
    return class_busy(meaning.class)                     ? WORKING
           : meaning.class == CLASS_WAIT && meaning.part ? BLOCKED
                                                         : CHARGED;
}

static uint32_t kind_at(const struct sweep *sweep, uint32_t lane, int64_t time_ns) {
    struct item item;
    return item_near(sweep->graph->trace, lane, 0, time_ns, sweep->graph->least_gap_ns, &item)
               ? (item_at(sweep->graph->trace, lane, time_ns, &item), item.kind)
               : NO_ID;
}

/* A process that idles until a message comes has been waiting for its sender; and a device, for its host. */
static void close_gap(struct sweep *sweep) {
    const struct trace *trace = sweep->graph->trace;
    struct episode *gap = &sweep->episode;
    struct symptom symptom =
        SYMPTOM(FINDING_GAP,
                sweep->stopped ? kind_at(sweep, sweep->stopped->lane, sweep->stopped->start_ns - 1) : NO_ID);
    const id_vec *begun =
        sweep->in_state[WORKING].count ? &sweep->in_state[WORKING] : &sweep->in_state[CHARGED];
    const struct graph_node *next = begun->count ? sweep->members.at[vec_last(begun)].node : NULL,
                            *wait = next ? graph_node_at(sweep->graph, next->lane, gap->span.end_ns - 1) : NULL;
    const struct dependency *last = wait && wait->kind == NO_ID ? graph_releaser(sweep->graph, wait) : NULL;
    if (next && !next->waits) symptom.second_kind = kind_at(sweep, next->lane, next->start_ns);
    if (last && last->time_ns > gap->span.start_ns && last->type == DEPENDS_ON_LAUNCH) {
        symptom = (struct symptom){FINDING_STARVED, NO_ID, NO_ID, NO_ID, NO_ID, sweep->team};
        gap->lane = last->lane;
        gap->other = next->lane;
    } else if (last && last->time_ns > gap->span.start_ns && last->type == DEPENDS_ON_MESSAGE &&
               trace->lanes.at[last->lane].group != trace->lanes.at[next->lane].group) {
        struct episode late = {{gap->span.start_ns, min64(last->time_ns, gap->span.end_ns)},
                               0,
                               last->lane,
                               next->lane,
                               sweep->team};
        late.lost_ns = (int64_t)((int128)gap->lost_ns * span_ns(late.span) / span_ns(gap->span));
        losses_add(sweep->losses,
                   (struct symptom){FINDING_LATE_SENDER, NO_ID, NO_ID, last->name,
                                    trace->lanes.at[last->lane].group, trace->lanes.at[next->lane].group},
                   late);
        gap->lost_ns -= late.lost_ns;
        gap->span.start_ns = late.span.end_ns;
    }
    if (symptom.type == FINDING_GAP && graph_is_slice(sweep->graph) &&
        (gap->span.start_ns == sweep->graph->range.start_ns || gap->span.end_ns == sweep->graph->range.end_ns))
        sweep->losses->failed |= !vec_push(&sweep->losses->cut_gaps, (struct cut_gap){symptom, *gap});
    else
        losses_add(sweep->losses, symptom, *gap);
}

/* The outermost interval at that time, short of one that wraps the lane's waits too. */
static struct interval task_at(const struct sweep *sweep, const struct graph_node *node, int64_t time_ns) {
    const struct lane *lane = &sweep->graph->trace->lanes.at[node->lane];
    struct item item = {.kind = NO_ID};
    for (uint32_t row = 0; row < lane->row_count && item_near(sweep->graph->trace, node->lane, row, time_ns,
                                                              row ? 0 : sweep->graph->least_gap_ns, &item);
         row++)
        if (is_own_function(kind_meaning(sweep->graph->trace, item.kind)) &&
            item.span.start_ns >= node->start_ns &&
            span_ns(item.span) < part_of_ns(span_ns(lane->life), 1 - NOTABLE_SHARE))
            break;
    return (struct interval){item.span, item.kind};
}

/* The kind that wins a majority vote by time. */
static uint32_t leading_kind(struct sweep *sweep, struct episode *episode) {
    struct walk walk;
    uint32_t leader = NO_ID;
    int64_t lead_ns = 0;
    sweep->losses->failed |= !walk_start(&walk, sweep->graph->trace, episode->lane, episode->span);
    for (struct interval piece; walk_next(&walk, &piece);)
        if ((lead_ns += piece.kind == leader ? span_ns(piece.span) : -span_ns(piece.span)) < 0)
            leader = piece.kind, lead_ns = -lead_ns;
    walk_end(&walk);
    episode->mixed = lead_ns < part_of_ns(span_ns(episode->span), MOST_SHARE);
    return leader;
}

/* A straggler began its task while most worked, and has been left behind. A thread that works alone after that
 * is serial. */
static void close_few(struct sweep *sweep) {
    struct episode behind = sweep->episode, alone = behind;
    struct interval task =
        task_at(sweep, sweep->culprit, max64(behind.span.start_ns, sweep->culprit->start_ns));
    if (task.kind != NO_ID && task.span.start_ns < sweep->crowded_ns &&
        kind_meaning(sweep->graph->trace, task.kind).class == CLASS_WORK) {
        if (task.span.end_ns < behind.span.end_ns &&
            task_at(sweep, sweep->culprit, behind.span.end_ns - 1).kind != task.kind)
            behind.span.end_ns = max64(task.span.end_ns, behind.span.start_ns);
        behind.lost_ns = (int64_t)((int128)behind.lost_ns * span_ns(behind.span) / span_ns(alone.span));
        losses_add(sweep->losses, SYMPTOM(FINDING_STRAGGLER, task.kind), behind);
        alone.span.start_ns = behind.span.end_ns;
        alone.lost_ns -= behind.lost_ns;
    }
    uint32_t kind = alone.lost_ns > 0 ? leading_kind(sweep, &alone) : NO_ID;
    bool works = kind != NO_ID && kind_meaning(sweep->graph->trace, kind).class == CLASS_WORK;
    if (kind != NO_ID && (sweep->working == 1 || !works))
        losses_add(sweep->losses, SYMPTOM(works ? FINDING_SERIAL : FINDING_RUNTIME, kind), alone);
}

static void close_episode(struct sweep *sweep) {
    if (sweep->situation == NOBODY_WORKS) close_gap(sweep);
    if (sweep->situation == FEW_WORK) close_few(sweep);
    if (sweep->situation == SOME_BLOCKED)
        losses_add(sweep->losses, SYMPTOM(FINDING_RUNTIME, sweep->culprit->kind), sweep->episode);
    sweep->situation = NOTHING;
}

/* Nothing starts or stops until then. An episode of few ends when another begins to work. */
static void advance(struct sweep *sweep, int64_t until_ns) {
    struct span stretch = {sweep->now_ns, until_ns};
    if (span_ns(stretch) <= 0) return;
    int64_t working = (int64_t)sweep->in_state[WORKING].count,
            blocked = (int64_t)sweep->in_state[BLOCKED].count,
            idle = sweep->capacity - sweep->unseen - working - (int64_t)sweep->in_state[CHARGED].count;
    unsigned situation = idle <= 0                        ? NOTHING
                         : !working                       ? NOBODY_WORKS
                         : 2 * working <= sweep->capacity ? FEW_WORK
                         : blocked                        ? SOME_BLOCKED
                                                          : NOTHING;
    const struct graph_node *culprit =
        situation > NOBODY_WORKS
            ? sweep->members.at[vec_last(&sweep->in_state[situation == FEW_WORK ? WORKING : BLOCKED])].node
            : NULL;
    if (situation != sweep->situation ||
        (culprit != sweep->culprit && (situation == SOME_BLOCKED || working >= sweep->working)))
        close_episode(sweep);
    if (!sweep->situation) sweep->episode = (struct episode){stretch, .other = NO_ID, .team = sweep->team};
    if (2 * working > sweep->capacity || working < sweep->working)
        sweep->crowded_ns = 2 * working > sweep->capacity ? until_ns : sweep->now_ns;
    sweep->situation = situation;
    sweep->culprit = culprit;
    sweep->working = working;
    sweep->episode.lane = culprit ? culprit->lane : NO_ID;
    sweep->episode.span.end_ns = sweep->now_ns = until_ns;
    sweep->episode.lost_ns =
        sum64(sweep->episode.lost_ns,
              product64(max64(situation == SOME_BLOCKED ? min64(idle, blocked) : idle, 0), span_ns(stretch)));
}

/* Puts the lane into the state of its next node, and returns when that changes again; INT64_MAX at its end. */
static int64_t move_on(struct sweep *sweep, struct member *member) {
    const struct graph *graph = sweep->graph;
    id_vec *old = member->state == IDLE ? NULL : &sweep->in_state[member->state];
    if (old) sweep->members.at[old->at[member->place] = vec_last(old)].place = member->place, old->count--;
    if (member->state == WORKING) sweep->stopped = member->next;
    member->node = member->next;
    member->state = member->node->start_ns < graph->range.end_ns ? state_of(graph, member->node) : IDLE;
    if (member->node->start_ns == graph->range.end_ns) return INT64_MAX;
    while ((++member->next)->start_ns < graph->range.end_ns &&
           (member->next[1].start_ns == member->next->start_ns ||
            (state_of(graph, member->next) == member->state &&
             (member->state != BLOCKED || member->next->kind == member->node->kind))))
        continue;
    if (member->state == IDLE) return member->next->start_ns;
    member->place = (uint32_t)sweep->in_state[member->state].count;
    sweep->in_state[member->state].at[sweep->in_state[member->state].count++] =
        (uint32_t)(member - sweep->members.at);
    return member->next->start_ns;
}

static int64_t move_past_hole(struct sweep *sweep, struct member *member) {
    struct span hole;
    bool found = unrecorded_after(sweep->graph->trace, member->owner, sweep->now_ns, &hole),
         inside = found && hole.start_ns <= sweep->now_ns;
    sweep->unseen +=
        (inside - (member->state == CHARGED)) * (int64_t)sweep->graph->trace->groups.at[member->owner].capacity;
    member->state = inside ? CHARGED : IDLE;
    return inside ? hole.end_ns : found ? hole.start_ns : INT64_MAX;
}

/* Threads that are there to feed devices lose nothing by idling. */
static bool add_members(struct sweep *sweep, const struct team *team) {
    const struct trace *trace = sweep->graph->trace;
    bool ok = true;
    for (const struct slot *slot = trace->slots.at + team->first;
         slot < trace->slots.at + team->first + team->count; slot++) {
        for (const uint32_t *id = trace->slot_lanes.at + slot->first;
             id < trace->slot_lanes.at + slot->first + slot->count; id++) {
            const struct graph_lane *lane = &sweep->graph->lanes.at[*id];
            if (lane->feeds) return true;
            ok = ok &&
                 vec_push(&sweep->members,
                          (struct member){.next = &sweep->graph->nodes.at[lane->first_node], .state = IDLE});
        }
        if (slot == trace->slots.at + team->first || slot[-1].owner != slot->owner)
            ok = ok && vec_push(&sweep->members, (struct member){.owner = slot->owner, .state = IDLE});
    }
    for (size_t i = 0; i < IDLE; i++)
        ok = ok && vec_reserve(&sweep->in_state[i], sweep->members.count);
    for (size_t i = 0; i < sweep->members.count; i++)
        ok = ok && vec_push(&sweep->heap, (struct timed_index){sweep->now_ns, i});
    return ok;
}

void losses_add_idle_time(struct losses *losses) {
    const struct graph *graph = losses->graph;
    vec_each (team, &graph->trace->teams) {
        if (!graph_has_lane(graph, slot_first_lane(graph->trace, team->first))) continue;
        struct sweep sweep = {losses,
                              graph,
                              (uint32_t)(team - graph->trace->teams.at),
                              team->count,
                              .now_ns = graph->range.start_ns,
                              .crowded_ns = INT64_MIN};
        losses->failed |= !add_members(&sweep, team);
        while (sweep.heap.count && !losses->failed && !cancelled(losses->cancel)) {
            struct member *member = &sweep.members.at[sweep.heap.at->index];
            advance(&sweep, min64(sweep.heap.at->time_ns, graph->range.end_ns));
            if (sweep.now_ns == graph->range.end_ns) break;
            sweep.heap.at->time_ns = member->next ? move_on(&sweep, member) : move_past_hole(&sweep, member);
            heap_sink(&sweep.heap);
        }
        close_episode(&sweep);
        for (size_t i = 0; i < IDLE; i++)
            vec_free(&sweep.in_state[i]);
        vec_free(&sweep.members);
        vec_free(&sweep.heap);
    }
}
