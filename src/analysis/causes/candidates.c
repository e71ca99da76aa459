#include "analysis/causes/candidates.h"

#include "model/facts/unrecorded.h"

struct gathering {
    const struct graph *graph;
    const struct naming *naming;
    struct path_candidates *candidates;
    const struct stretch *stretch;
    const struct graph_node *node;
    bool meets; /* the last node on the path leads to a meeting */
    const struct stretch
        *synchronised; /* the last stretch of a stream, if a host has had the path from it since */
    uint32_t holder;   /* of the last lock on the path; or NO_ID */
    bool failed;
};

static struct candidate *charge(struct gathering *gathering, enum fix_type type, uint32_t kind,
                                struct span span, int64_t length_ns) {
    if (length_ns <= 0) return NULL;
    struct path_candidates *all = gathering->candidates;
    uint32_t key[] = {type, kind}, lane = gathering->node ? gathering->node->lane : gathering->stretch->lane;
    struct candidate *candidate = vec_extend(&all->cases, all->list.count + 1)
                                      ? dict_value(&all->ids, &all->list, key, sizeof key)
                                      : NULL;
    gathering->failed |= !candidate;
    if (!candidate) return NULL;
    struct cases *cases = &all->cases.at[candidate - all->list.at];
    if (!candidate->path_ns)
        *candidate = (struct candidate){{type, kind}, .all = span, .example = NO_ID, .annotation = NO_ID};
    bool same_node = cases->spans.count && vec_last(&cases->spans).end_ns == span.end_ns;
    if ((cases->node_ns = length_ns + (same_node ? cases->node_ns : 0)) > candidate->longest_ns) {
        candidate->longest_ns = cases->node_ns;
        cases->longest = gathering->node;
        candidate->longest_is_unbound = gathering->node && gathering->node->binding == NO_ID;
        candidate->longest_span = span;
        candidate->longest_lane = lane;
    }
    candidate->all = span_union(candidate->all, span);
    candidate->path_ns += length_ns;
    candidate->potential_ns += length_ns;
    candidate->inferred_ns += gathering->stretch->exit && gathering->stretch->exit->inferred ? length_ns : 0;
    candidate->meeting_ns += gathering->meets ? length_ns : 0;
    if (cases->spans.count && span.start_ns <= vec_last(&cases->spans).end_ns)
        vec_last(&cases->spans).end_ns = max64(vec_last(&cases->spans).end_ns, span.end_ns);
    else
        gathering->failed |= !vec_push(&cases->spans, span);
    if (cases->lanes.count && vec_last(&cases->lanes).lane == lane)
        vec_last(&cases->lanes).ns += length_ns;
    else
        gathering->failed |= !vec_push(&cases->lanes, (struct lane_time){lane, length_ns});
    return candidate;
}

static void charge_dispatch(struct gathering *gathering, uint32_t context, struct span span,
                            int64_t length_ns) {
    struct candidate *candidate = charge(gathering, FIX_GAPS, GAP_OF_DISPATCH, span, length_ns);
    if (!candidate || !context) return;
    vote(&candidate->annotation, &candidate->annotation_ns,
         context_find(gathering->graph, context, PART_ANNOTATION, false), length_ns);
    if (kind_meaning(gathering->graph->trace, graph_owner(gathering->graph, context)).part != PART_LAUNCH)
        return;
    candidate->example = graph_owner(gathering->graph, context);
    candidate->count++;
}

static void charge_work(struct gathering *gathering, uint32_t function, struct span span, int64_t length_ns) {
    const struct graph_node *node = gathering->node;
    enum fix_type type = gathering->graph->trace->lanes.at[node->lane].stream ? FIX_EVEN_KERNELS : FIX_EVEN_OUT;
    if (node->held_lock != NO_ID) {
        charge(gathering, FIX_UNLOCK, gathering->naming->holders.at[node->held_lock], span, length_ns);
    } else if (gathering->graph->lanes.at[node->lane].feeds) {
        charge(gathering, FIX_HOST, function, span, length_ns);
    } else {
        charge(gathering, type, function, span, length_ns);
        charge(gathering, type, NO_ID, span, length_ns);
    }
}

static void charge_portions(struct gathering *gathering, struct span span) {
    const struct graph *graph = gathering->graph;
    each_portion(portion, graph, gathering->node) {
        uint32_t owner = graph_owner(graph, portion->context);
        int64_t length_ns = portion->ns + portion->idle_ns;
        if (gathering->node->dispatches) {
            charge_dispatch(gathering, portion->context, span, length_ns + portion->gap_ns);
        } else if (!portion->context) {
            charge(gathering, FIX_GAPS, GAP_OF_THREAD, span, length_ns);
        } else {
            struct candidate *gaps = charge(gathering, FIX_TINY_GAPS, owner, span, portion->gap_ns);
            struct fix fix = fix_of_context(graph, portion->context, false);
            if (gaps) gaps->count += portion->count;
            if (kind_meaning(graph->trace, owner).class == CLASS_WORK)
                charge_work(gathering, gathering->naming->names[portion->context], span, length_ns);
            else if (kind_meaning(graph->trace, owner).part == PART_CONTENTION && gathering->holder != NO_ID)
                charge(gathering, FIX_UNLOCK, gathering->holder, span, length_ns);
            else
                charge(gathering, fix.type, fix.kind, span, length_ns);
        }
    }
}

/* Handing over a lock belongs to the lock. A wait under a lock can be cut or be moved out of it, so it counts
 * for both. */
static void charge_wait(struct gathering *gathering, struct span span) {
    const struct graph *graph = gathering->graph;
    const struct graph_node *node = gathering->node;
    int64_t length_ns = (node->polls ? span_ns(span) : min64(span_ns(span), node->delay_ns)) -
                        unrecorded_ns(graph->trace, graph->trace->lanes.at[node->lane].group, span);
    struct candidate *candidate = NULL;
    if (node->dispatches) {
        charge_dispatch(gathering, 0, span, length_ns);
    } else if (node->kind == NO_ID || !node->context) {
        candidate = charge(gathering, FIX_GAPS, node->gap_type, span, length_ns);
    } else if (node->binding != NO_ID && node->semaphore != NO_ID &&
               gathering->naming->holders.at[node->semaphore] != NO_ID) {
        candidate =
            charge(gathering, FIX_UNLOCK, gathering->naming->holders.at[node->semaphore], span, length_ns);
    } else {
        struct fix fix = fix_of_context(graph, node->context, node->timed_out);
        if (fix.type == FIX_IO && node->binding != NO_ID)
            return; /* the cost of being woken by a thread of the run */
        bool locked = node->held_lock != NO_ID && gathering->naming->holders.at[node->held_lock] != NO_ID;
        if (locked)
            charge(gathering, FIX_UNLOCK, gathering->naming->holders.at[node->held_lock], span, length_ns);
        candidate = charge(gathering, fix.type, fix.kind, span, length_ns);
        if (candidate && locked) candidate->under_lock_ns += length_ns;
    }
    if (candidate) candidate->count++;
}

static void charge_start_up(struct gathering *gathering, struct span span) {
    const struct graph_node *node = gathering->node;
    struct candidate *candidate = charge(gathering, FIX_NONE, NO_ID, span, span_ns(span));
    if (!candidate || node->kind == NO_ID || span_ns(span) <= candidate->annotation_ns ||
        kind_meaning(gathering->graph->trace, node->kind).class != CLASS_COMMUNICATION)
        return;
    candidate->example = node->kind;
    candidate->annotation_ns = span_ns(span);
}

/* After a wait for its device, a host has the path until a device is at work again. The wait that merely ends a
 * run is no fault. */
static void charge_sync(struct gathering *gathering, const struct stretch *next) {
    const struct graph *graph = gathering->graph;
    const struct stretch *before = gathering->synchronised;
    const struct graph_node *node = gathering->node = before ? &graph->nodes.at[before->exit->to] : NULL;
    if (!node || !node->context) return;
    struct span idle = {before->span.end_ns, next ? next->span.start_ns : graph->range.end_ns};
    uint32_t key[] = {FIX_UNSYNC, sync_culprit(graph, node->context)};
    struct candidate *candidate = next || dict_find(&gathering->candidates->ids, key, sizeof key) != NO_ID
                                      ? charge(gathering, FIX_UNSYNC, key[1], idle, span_ns(idle))
                                      : NULL;
    if (!candidate) return;
    candidate->count++;
    vote(&candidate->annotation, &candidate->annotation_ns,
         context_find(graph, node->context, PART_ANNOTATION, false), span_ns(idle));
    if (!next || graph->trace->lanes.at[next->lane].group == graph->trace->lanes.at[before->lane].group) return;
    candidate->between_devices = true;
    candidate->potential_ns += min64(span_ns(next->span), span_ns(before->span));
}

static void charge_stretch(struct gathering *gathering, const struct stretch *stretch) {
    const struct graph *graph = gathering->graph;
    gathering->stretch = stretch;
    if (!stretch->flight && graph->trace->lanes.at[stretch->lane].stream) {
        charge_sync(gathering, stretch);
        gathering->synchronised = stretch->exit && stretch->exit->type == DEPENDS_ON_DEVICE ? stretch : NULL;
    }
    gathering->node = NULL;
    if (stretch->flight)
        charge(gathering, FIX_DELIVER, stretch->exit->name, stretch->span, span_ns(stretch->span));
    each_path_node(node, stretch) {
        struct span span = span_clip(node_span(node), stretch->span);
        gathering->node = node;
        gathering->meets = node->leads_to_meeting;
        uint32_t lock = node->semaphore == NO_ID ? node->held_lock : node->semaphore;
        if (lock != NO_ID && gathering->naming->holders.at[lock] != NO_ID)
            gathering->holder = gathering->naming->holders.at[lock];
        if (node->starts_up)
            charge_start_up(gathering, span);
        else if (node->waits)
            charge_wait(gathering, span);
        else
            charge_portions(gathering, span);
    }
}

/* This alone is not on the path: it keeps the path's threads from their cores. */
static void charge_polling(struct gathering *gathering, uint32_t poller) {
    vec_each (node, &gathering->graph->nodes) {
        gathering->node = node;
        if (node_polls_on_core(node))
            charge(gathering, FIX_YIELD, poller, node_span(node), span_ns(node_span(node)));
    }
}

bool path_candidates_gather(struct path_candidates *candidates, const struct path *path,
                            const struct naming *naming, uint32_t poller) {
    if (candidates->gathered) return true;
    struct gathering gathering = {path->graph, naming, candidates, .holder = NO_ID};
    vec_each (stretch, &path->stretches)
        if (!gathering.failed) charge_stretch(&gathering, stretch);
    charge_sync(&gathering, NULL);
    if (poller != NO_ID && gathering.stretch) charge_polling(&gathering, poller);
    return candidates->gathered = !gathering.failed;
}

void path_candidates_free(struct path_candidates *candidates) {
    vec_each (cases, &candidates->cases) {
        vec_free(&cases->spans);
        vec_free(&cases->lanes);
    }
    vec_free(&candidates->cases);
    vec_free(&candidates->list);
    dict_free(&candidates->ids);
}

const struct cases *path_candidates_find(const struct path_candidates *candidates, struct fix fix) {
    uint32_t key[] = {fix.type == FIX_EVEN_AMONG_ALL || fix.type == FIX_SHARE ? FIX_EVEN_OUT : fix.type,
                      fix.kind},
             id = dict_find(&candidates->ids, key, sizeof key);
    return id == NO_ID ? NULL : &candidates->cases.at[id];
}

void candidate_merge(struct candidate *candidate, const struct candidate *later) {
    candidate->path_ns += later->path_ns;
    candidate->inferred_ns += later->inferred_ns;
    candidate->meeting_ns += later->meeting_ns;
    candidate->under_lock_ns += later->under_lock_ns;
    candidate->potential_ns += later->potential_ns;
    candidate->count += later->count;
    candidate->all = span_union(candidate->all, later->all);
    candidate->between_devices |= later->between_devices;
    if (later->longest_ns > candidate->longest_ns) {
        candidate->longest_ns = later->longest_ns;
        candidate->longest_span = later->longest_span;
        candidate->longest_lane = later->longest_lane;
        candidate->longest_is_unbound = later->longest_is_unbound;
    }
    bool starts_up = candidate->fix.type == FIX_NONE;
    if (later->example != NO_ID && (!starts_up || later->annotation_ns > candidate->annotation_ns))
        candidate->example = later->example;
    if (starts_up)
        candidate->annotation_ns = max64(candidate->annotation_ns, later->annotation_ns);
    else
        vote(&candidate->annotation, &candidate->annotation_ns, later->annotation, later->annotation_ns);
}
