#include "analysis/causes/candidates.h"

#include "model/facts/unrecorded.h"

struct gathering {
    const struct graph *graph;
    const struct functions *functions;
    candidate_vec *candidates;
    struct dict ids;
    const struct stretch *stretch;
    const struct graph_node *node, *next_source; /* the latter is the next that something depends on */
    bool meets;                                  /* there */
    const struct stretch
        *synchronised; /* the last stretch of a stream, if a host has had the path from it since */
    uint32_t holder;   /* of the last lock on the path; or NO_ID */
    bool failed;
};

static struct candidate *charge(struct gathering *gathering, enum fix_type type, uint32_t kind,
                                struct span span, int64_t length_ns) {
    uint32_t key[] = {type, kind}, lane = gathering->node ? gathering->node->lane : gathering->stretch->lane;
    struct candidate *candidate =
        length_ns > 0 ? dict_value(&gathering->ids, gathering->candidates, key, sizeof key) : NULL;
    gathering->failed |= length_ns > 0 && !candidate;
    if (!candidate) return NULL;
    if (!candidate->path_ns)
        *candidate = (struct candidate){{type, kind}, .example = NO_ID, .annotation = NO_ID};
    bool same_node = candidate->spans.count && vec_last(&candidate->spans).end_ns == span.end_ns;
    if ((candidate->node_ns = length_ns + (same_node ? candidate->node_ns : 0)) > candidate->longest_ns) {
        candidate->longest_ns = candidate->node_ns;
        candidate->longest = gathering->node;
        candidate->longest_span = span;
        candidate->longest_lane = lane;
    }
    candidate->path_ns += length_ns;
    candidate->potential_ns += length_ns;
    candidate->inferred_ns += gathering->stretch->exit && gathering->stretch->exit->inferred ? length_ns : 0;
    candidate->meeting_ns += gathering->meets ? length_ns : 0;
    if (candidate->spans.count && span.start_ns <= vec_last(&candidate->spans).end_ns)
        vec_last(&candidate->spans).end_ns = max64(vec_last(&candidate->spans).end_ns, span.end_ns);
    else
        gathering->failed |= !vec_push(&candidate->spans, span);
    if (candidate->lanes.count && vec_last(&candidate->lanes).lane == lane)
        vec_last(&candidate->lanes).ns += length_ns;
    else
        gathering->failed |= !vec_push(&candidate->lanes, (struct lane_time){lane, length_ns});
    return candidate;
}

/* A majority vote by time. */
static void vote(uint32_t *leader, int64_t *lead_ns, uint32_t kind, int64_t length_ns) {
    *lead_ns += kind == *leader ? length_ns : -length_ns;
    if (*lead_ns < 0) *leader = kind, *lead_ns = -*lead_ns;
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
        charge(gathering, FIX_UNLOCK, gathering->functions->holders[node->held_lock], span, length_ns);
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
                charge_work(gathering, gathering->functions->names[portion->context], span, length_ns);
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
        candidate = charge(gathering, FIX_GAPS, gap_type_of(graph, node), span, length_ns);
    } else if (node->binding != NO_ID && node->semaphore != NO_ID &&
               gathering->functions->holders[node->semaphore] != NO_ID) {
        candidate =
            charge(gathering, FIX_UNLOCK, gathering->functions->holders[node->semaphore], span, length_ns);
    } else {
        struct fix fix = fix_of_context(graph, node->context, node->timed_out);
        if (fix.type == FIX_IO && node->binding != NO_ID)
            return; /* the cost of being woken by a thread of the run */
        bool locked = node->held_lock != NO_ID && gathering->functions->holders[node->held_lock] != NO_ID;
        if (locked)
            charge(gathering, FIX_UNLOCK, gathering->functions->holders[node->held_lock], span, length_ns);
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
    struct candidate *candidate = next || dict_find(&gathering->ids, key, sizeof key) != NO_ID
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

static void look_ahead(struct gathering *gathering) {
    const struct graph *graph = gathering->graph;
    const struct graph_lane *lane = &graph->lanes.at[gathering->node->lane];
    const struct graph_node *node = gathering->next_source;
    if (node > gathering->node && node->lane == gathering->node->lane) return;
    bool found = gathering->meets = false;
    for (node = gathering->node; !found && node + 1 < graph->nodes.at + lane->first_node + lane->node_count;) {
        gathering->next_source = ++node;
        each_dependency(each, graph, node) {
            found |= each->scenarios & AS_RECORDED && each->type != DEPENDS_ON_LOCK &&
                     each->type != DEPENDS_ON_LAUNCH;
            gathering->meets |= dependency_is_arrival(each);
        }
    }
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
        look_ahead(gathering);
        uint32_t lock = node->semaphore == NO_ID ? node->held_lock : node->semaphore;
        if (lock != NO_ID && gathering->functions->holders[lock] != NO_ID)
            gathering->holder = gathering->functions->holders[lock];
        if (node->starts_up)
            charge_start_up(gathering, span);
        else if (node->waits)
            charge_wait(gathering, span);
        else
            charge_portions(gathering, span);
    }
}

/* This alone is not on the path: it keeps the path's threads from their cores. */
static void charge_polling(struct gathering *gathering, const struct diagnosis *diagnosis) {
    bool crowded = false;
    uint32_t kind = NO_ID;
    int64_t lead_ns = 0;
    vec_each (share, &diagnosis->shares)
        crowded |=
            share->doing == DOING_RUNNABLE && share->path_ns > part_of_ns(diagnosis->steady_ns, NOTABLE_SHARE);
    for (int pass = 0; crowded && pass < 2; pass++)
        vec_each (node, &gathering->graph->nodes) {
            if (!node->spins || node->starts_up || node->kind == NO_ID) continue;
            gathering->node = node;
            if (pass)
                charge(gathering, FIX_YIELD, kind, node_span(node), span_ns(node_span(node)));
            else
                vote(&kind, &lead_ns, node->kind, span_ns(node_span(node)));
        }
}

/* Work that is only moved gains what the path has of it beyond the average thread or device. */
static void find_potentials(candidate_vec *candidates, const struct diagnosis *diagnosis) {
    const struct functions *functions = &diagnosis->functions;
    vec_each (all, candidates) {
        if (!candidate_moves_work(all)) continue;
        int64_t takers = all->fix.type == FIX_EVEN_KERNELS ? max64(diagnosis->devices, 1) : functions->threads,
                most_ns = 0;
        int64_t total_ns = all->fix.kind != NO_ID          ? functions->times[all->fix.kind].named_ns
                           : all->fix.type == FIX_EVEN_OUT ? diagnosis->work_ns
                                                           : 0;
        all->potential_ns = takers > 1 ? all->path_ns - total_ns / takers : 0;
        for (const struct candidate *each = candidates->at;
             all->fix.kind == NO_ID && each < candidates->at + candidates->count; each++)
            if (each != all && each->fix.type == all->fix.type && each->path_ns > most_ns)
                most_ns = each->path_ns, all->example = each->fix.kind;
        if (all->example != NO_ID && functions->times[all->example].named_ns >= total_ns && total_ns)
            all->potential_ns = 0;
    }
}

bool candidates_gather(candidate_vec *candidates, const struct diagnosis *diagnosis,
                       const atomic_bool *cancel) {
    struct gathering gathering = {diagnosis->graph, &diagnosis->functions, candidates,
                                  .next_source = diagnosis->graph->nodes.at, .holder = NO_ID};
    vec_each (stretch, &diagnosis->path.stretches)
        if (!gathering.failed && !cancelled(cancel)) charge_stretch(&gathering, stretch);
    charge_sync(&gathering, NULL);
    charge_polling(&gathering, diagnosis);
    find_potentials(candidates, diagnosis);
    dict_free(&gathering.ids);
    return !gathering.failed;
}

void candidates_free(candidate_vec *candidates) {
    vec_each (candidate, candidates) {
        vec_free(&candidate->spans);
        vec_free(&candidate->lanes);
    }
    vec_free(candidates);
}
