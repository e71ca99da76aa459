/* portions.c - goes through each lane again, for what its nodes are made of and how long they had a core. */
#include "analysis/graph/activity.h"
#include "analysis/graph/linker.h"
#include "analysis/totals/scheduling.h"

enum { RECENT_CONTEXTS = 1024 };

struct measuring {
    struct linker *linker;
    pthread_mutex_t lock; /* of the graph's contexts */
    struct worker {
        struct recent_context {
            uint32_t caller, kind, id;
        } recent[RECENT_CONTEXTS];
        id_vec places; /* for each context: where a portion of it may be in the present node */
    } * workers;
};

struct measurer {
    struct measuring *measuring;
    struct worker *worker;
    struct graph *graph;
    struct graph_node *node, *end;
    struct portion *last; /* of the node; or NULL */
    int64_t gap_ns;       /* before its first portion */
    bool has_states, entered;
    size_t call; /* the pool's first that is not over */
};

static uint32_t context_inside(struct measurer *measurer, uint32_t caller, uint32_t kind) {
    struct graph *graph = measurer->graph;
    struct recent_context *recent = &measurer->worker->recent[(caller * 31 + kind) % RECENT_CONTEXTS];
    if (recent->id && recent->caller == caller && recent->kind == kind) return recent->id;
    pthread_mutex_lock(&measurer->measuring->lock);
    uint32_t id = contexts_add(
        &graph->contexts,
        (struct call_context){caller, kind, owner_inside(graph->trace, graph_owner(graph, caller), kind)});
    pthread_mutex_unlock(&measurer->measuring->lock);
    *recent = (struct recent_context){caller, kind, id == NO_ID ? 0 : id};
    if (id == NO_ID) measurer->measuring->linker->failed = true;
    return recent->id;
}

static struct portion *portion_of(struct measurer *measurer, uint32_t context) {
    struct graph_lane *lane = &measurer->graph->lanes.at[measurer->node->lane];
    id_vec *places = &measurer->worker->places;
    if (vec_extend(places, (size_t)context + 1) && vec_reserve(&lane->portions, lane->portions.count + 1)) {
        uint32_t *place = &places->at[context];
        if (*place < measurer->node->first_portion || *place >= lane->portions.count ||
            lane->portions.at[*place].context != context)
            lane->portions.at[ *place = (uint32_t)lane->portions.count++] =
                (struct portion){.context = context};
        return &lane->portions.at[*place];
    }
    measurer->measuring->linker->failed = true;
    return NULL;
}

/* On a pool's thread, a gap is partly idling in calls, and partly the time between calls. */
static void add_pool_gap(struct measurer *measurer, const struct graph_lane *pool, struct span gap) {
    int64_t between_ns = span_ns(gap);
    while (measurer->call < pool->calls.count && pool->calls.at[measurer->call].span.end_ns <= gap.start_ns)
        measurer->call++;
    for (size_t i = measurer->call; i < pool->calls.count && pool->calls.at[i].span.start_ns < gap.end_ns;
         i++) {
        struct span call = pool->calls.at[i].span;
        struct portion *portion = portion_of(measurer, context_inside(measurer, 0, pool->calls.at[i].kind));
        int64_t inside_ns = span_ns(span_clip(gap, call));
        if (portion)
            *(gap.start_ns > call.start_ns && gap.end_ns < call.end_ns ? &portion->gap_ns
                                                                       : &portion->idle_ns) += inside_ns;
        between_ns -= inside_ns;
    }
    struct portion *portion = between_ns ? portion_of(measurer, 0) : NULL;
    if (portion) portion->ns += between_ns;
    measurer->last = NULL;
}

static void add_work(struct measurer *measurer, const struct piece *piece, struct span span, uint32_t context) {
    struct graph *graph = measurer->graph;
    uint32_t lane = measurer->node->lane, pool = graph->lanes.at[lane].pool;
    struct state_totals states =
        measurer->has_states ? state_totals_of(graph->trace, lane, span) : (struct state_totals){{0}};
    int64_t length_ns = max64(span_ns(span) - states.ns[STATE_RUNNABLE] - states.ns[STATE_UNKNOWN], 0);
    bool sleeps = piece->call && kind_meaning(graph->trace, piece->call->kind).part == PART_SLEEP;
    measurer->node->delay_ns += sleeps ? length_ns : min64(states.ns[STATE_BLOCKED], length_ns);
    if (piece->type == PIECE_GAP && pool != NO_ID) {
        add_pool_gap(measurer, &graph->lanes.at[pool], span);
    } else if (piece->type == PIECE_GAP) {
        *(measurer->last ? &measurer->last->gap_ns : &measurer->gap_ns) += length_ns;
    } else if ((measurer->last = portion_of(measurer, context))) {
        measurer->last->ns += length_ns - piece->gap_ns;
        measurer->last->gap_ns += piece->gap_ns + measurer->gap_ns;
        measurer->last->count += piece->count;
        measurer->gap_ns = 0;
    }
}

/* The little that a woken thread waits for a core is the cost of waking it. More is for the simulator to find.
 */
static void finish_node(struct measurer *measurer) {
    struct graph *graph = measurer->graph;
    struct graph_node *node = measurer->node;
    struct span span = node_span(node), tail = {node->release_ns, span.end_ns};
    struct portion *bare = measurer->gap_ns ? portion_of(measurer, 0) : NULL;
    if (bare) bare->gap_ns += measurer->gap_ns;
    if (node->waits && !node->polls) node->delay_ns = span_ns(tail);
    if (node->waits && !node->polls && measurer->has_states) {
        enum class class = node->kind == NO_ID ? CLASS_WAIT : kind_meaning(graph->trace, node->kind).class;
        node->delay_ns -= clamp64(
            state_totals_of(graph->trace, node->lane, tail).ns[STATE_RUNNABLE] - WAKE_UP_NS, 0, node->delay_ns);
        struct state_totals states = span_ns(span) > LONG_CALL_NS
                                         ? state_totals_of(graph->trace, node->lane, span)
                                         : (struct state_totals){{0}};
        int64_t small_ns = part_of_ns(span_ns(span), SMALL_SHARE);
        /* OpenMP's runtimes stop polling when they lack cores, unless they are seen not to. */
        node->spins =
            states.ns[STATE_RUNNING] > small_ns &&
            (class == CLASS_COMMUNICATION || node->semaphore != NO_ID || states.ns[STATE_RUNNABLE] > small_ns);
    }
    node[1].first_portion = (uint32_t)graph->lanes.at[node->lane].portions.count;
    measurer->node++;
    measurer->last = NULL;
    measurer->gap_ns = 0;
    measurer->entered = false;
}

static void add_piece(struct measurer *measurer, const struct piece *piece) {
    if (piece->type == PIECE_ENTER ||
        (piece->depth && measurer->graph->lanes.at[measurer->node->lane].pool != NO_ID))
        piece->tags[piece->depth - 1] =
            context_inside(measurer, piece->depth > 1 ? piece->tags[piece->depth - 2] : 0,
                           piece->stack[piece->depth - 1].kind);
    if (piece->type == PIECE_ENTER) return;
    uint32_t context =
        piece->depth ? piece->tags[piece->call ? piece->call - piece->stack : (ptrdiff_t)piece->depth - 1] : 0;
    for (int64_t now_ns = piece->span.start_ns;
         now_ns < piece->span.end_ns && measurer->node < measurer->end;) {
        struct graph_node *node = measurer->node;
        int64_t until_ns = min64(piece->span.end_ns, node[1].start_ns);
        if (node->waits && !measurer->entered) node->context = context;
        if (!node->waits) add_work(measurer, piece, (struct span){now_ns, until_ns}, context);
        measurer->entered = true;
        if ((now_ns = until_ns) == node[1].start_ns) finish_node(measurer);
    }
}

static void measure_lane(void *context, size_t id, unsigned worker) {
    struct measuring *measuring = context;
    struct graph *graph = measuring->linker->graph;
    struct graph_lane *lane = &graph->lanes.at[id];
    if (!lane->node_count) return;
    struct graph_node *first = &graph->nodes.at[lane->first_node];
    struct measurer measurer = {
        measuring, &measuring->workers[worker],  graph,
        first,     first + lane->node_count - 1, .has_states = state_count(graph->trace, (uint32_t)id)};
    if (!vec_reserve(&lane->portions, lane->node_count / 4)) measuring->linker->failed = true;
    struct activity activity;
    bool started = activity_start(&activity, graph, (uint32_t)id, graph->range);
    for (struct piece piece; started && !cancelled(measuring->linker->cancel);) {
        while (measurer.node < measurer.end && !span_ns(node_span(measurer.node)))
            finish_node(&measurer);
        if (measurer.node == measurer.end || !activity_next(&activity, measurer.node[1].start_ns, &piece))
            break;
        add_piece(&measurer, &piece);
    }
    activity_end(&activity);
    if (!started) measuring->linker->failed = true;
}

void linker_measure_nodes(struct linker *linker) {
    struct graph *graph = linker->graph;
    unsigned workers = graph->workers;
    struct measuring measuring = {linker, PTHREAD_MUTEX_INITIALIZER,
                                  allocate(workers, sizeof *measuring.workers)};
    if (measuring.workers && !contexts_add(&graph->contexts, (struct call_context){NO_ID, NO_ID, NO_ID}))
        parallel_for(graph->lanes.count, workers, measure_lane, &measuring);
    else
        linker->failed = true;
    for (unsigned i = 0; measuring.workers && i < workers; i++)
        vec_free(&measuring.workers[i].places);
    free(measuring.workers);
    vec_each (node, &graph->nodes)
        if (node->spins) graph->open |= LOOSE;
}
