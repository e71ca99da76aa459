#include "analysis/causes/path.h"

#include "analysis/graph/activity.h"
#include "model/facts/unrecorded.h"

const char *const DOING_NAMES[DOINGS] = {"work", "call", "message", "idle", "unrecorded", "runnable"};

static bool add(struct path *path, struct stretch stretch) {
    return span_ns(stretch.span) <= 0 || vec_push(&path->stretches, stretch);
}

static uint32_t last_lane(const struct graph *graph) {
    uint32_t last = NO_ID;
    vec_each (id, &graph->trace->lane_order)
        if ((graph->trace->lanes.at[*id].role == ROLE_THREAD || graph->lanes.at[*id].last_ns > INT64_MIN) &&
            (last == NO_ID || graph->lanes.at[*id].last_ns > graph->lanes.at[last].last_ns))
            last = *id;
    return last;
}

static const struct graph_node *last_node(const struct graph *graph, uint32_t lane) {
    const struct graph_node *node =
        &graph->nodes.at[graph->lanes.at[lane].first_node + graph->lanes.at[lane].node_count - 1];
    while (graph->lanes.at[lane].last_ns > INT64_MIN && !node->last)
        node--;
    return node;
}

/* Goes on from the last stay so far, or from the end, for as long as the lanes are this loader's. `lowest` has
 * for each lane the last node that the path has been at: in a circle, it would come back to a later one. */
static bool walk_back(struct path *path, stay_vec *found, uint32_t *lowest) {
    const struct graph *graph = path->graph;
    const struct stay *after = path->stays.count ? &vec_last(&path->stays) : NULL;
    for (; !after || after->entered; after = &vec_last(found)) {
        struct stay stay = {after ? min64(after->entry.time_ns, after->end_ns) : graph->range.end_ns,
                            after ? after->entry.lane : last_lane(graph)};
        if (stay.lane == NO_ID || !graph_has_lane(graph, stay.lane)) break;
        stay.first = after ? after->entry.from : (uint32_t)(last_node(graph, stay.lane) - graph->nodes.at);
        while (!stay.entered && stay.first > graph->lanes.at[stay.lane].first_node) {
            lowest[stay.lane] = --stay.first;
            const struct dependency *entry = graph_releaser(graph, &graph->nodes.at[stay.first]);
            if (entry && entry->from <= lowest[entry->lane]) stay.entered = true, stay.entry = *entry;
            path->circular += entry && !stay.entered && !entry->inferred;
        }
        if (!vec_push(found, stay)) return false;
    }
    return true;
}

/* The loaders take turns, and each learns what the others have found. */
static bool find_stays(struct path *path) {
    const struct graph *graph = path->graph;
    uint32_t *lowest = allocate(graph->lanes.count, sizeof *lowest);
    if (!lowest) return false;
    memset(lowest, 0xFF, graph->lanes.count * sizeof *lowest);
    stay_vec found = {0};
    bool ok;
    do {
        found.count = 0;
        ok = walk_back(path, &found, lowest) && communicator_gather(graph->communicator, &found) &&
             vec_append(&path->stays, found.at, found.count);
        vec_each (stay, &found)
            lowest[stay->lane] = (uint32_t)min_size(lowest[stay->lane], stay->first);
    } while (ok && found.count && vec_last(&found).entered);
    vec_free(&found);
    free(lowest);
    return ok;
}

bool path_compute(struct path *path, const struct graph *graph) {
    *path = (struct path){graph};
    bool ok = find_stays(path) && (!graph->communicator || (path->excerpt = excerpt_make(graph, &path->stays)));
    if (path->excerpt) path->graph = path->excerpt;
    for (size_t i = path->stays.count; ok && i-- > 0;) {
        const struct stay *stay = &path->stays.at[i];
        int64_t ready_ns = stay->entered ? min64(stay->entry.ready_ns, stay->end_ns) : graph->range.start_ns;
        ok = (!stay->entered ||
              add(path, (struct stretch){{stay[1].end_ns, ready_ns}, stay->lane, true, NULL, &stay->entry})) &&
             add(path, (struct stretch){{ready_ns, stay->end_ns},
                                        stay->lane,
                                        false,
                                        &path->graph->nodes.at[stay->first],
                                        i ? &stay[-1].entry : NULL});
    }
    return ok;
}

void path_free(struct path *path) {
    vec_free(&path->stretches);
    vec_free(&path->stays);
    excerpt_free(path->excerpt);
    path->excerpt = NULL;
}

const struct stretch *path_stretch_at(const struct path *path, int64_t time_ns) {
    return path->stretches.at +
           FIRST_WHERE(i, 1, path->stretches.count, path->stretches.at[i].span.start_ns > time_ns) - 1;
}

bool path_visit(const struct path *path, const struct stretch *stretch,
                void (*visit)(void *, const struct stretch *, struct segment), void *context) {
    const struct trace *trace = path->graph->trace;
    if (stretch->flight)
        return visit(context, stretch, (struct segment){stretch->span, NO_ID, DOING_FLIGHT}), true;
    struct activity activity;
    struct span hole = {INT64_MIN, INT64_MIN};
    bool ok = activity_start(&activity, path->graph, stretch->lane, stretch->span);
    for (struct piece piece; ok && activity_next(&activity, INT64_MIN, &piece);) {
        if (piece.type == PIECE_ENTER || (piece.depth && !activity.descent))
            piece.tags[piece.depth - 1] =
                owner_inside(trace, piece.depth > 1 ? piece.tags[piece.depth - 2] : NO_ID,
                             piece.stack[piece.depth - 1].kind);
        struct segment segment = {.kind = NO_ID, .doing = DOING_NOTHING};
        if (piece.type == PIECE_STAY) segment.kind = piece.tags[piece.depth - 1];
        if (piece.type == PIECE_STAY)
            segment.doing = class_busy(kind_meaning(trace, segment.kind).class) ? DOING_WORK : DOING_CALL;
        for (struct span left = piece.span; piece.type != PIECE_ENTER && span_ns(left) > 0;) {
            if (hole.end_ns <= left.start_ns &&
                !unrecorded_after(trace, trace->lanes.at[stretch->lane].group, left.start_ns, &hole))
                hole = (struct span){INT64_MAX, INT64_MAX};
            segment.span = (struct span){left.start_ns, clamp64(hole.start_ns, left.start_ns, left.end_ns)};
            if (span_ns(segment.span)) visit(context, stretch, segment);
            left.start_ns = min64(hole.end_ns, left.end_ns);
            if (left.start_ns > segment.span.end_ns)
                visit(context, stretch,
                      (struct segment){{segment.span.end_ns, left.start_ns}, NO_ID, DOING_UNRECORDED});
        }
    }
    activity_end(&activity);
    return ok;
}

static void add_node(const struct graph *graph, const struct graph_node *node, struct span span,
                     int64_t *times_ns) {
    int64_t left_ns = span_ns(span),
            hidden_ns =
                node->waits ? unrecorded_ns(graph->trace, graph->trace->lanes.at[node->lane].group, span) : 0;
    uint32_t owner = node->kind == NO_ID || !node->context ? node->kind : graph_owner(graph, node->context);
    times_ns[DOING_UNRECORDED] += hidden_ns;
    each_portion(portion, graph, node) {
        times_ns[portion->context ? DOINGS + graph_owner(graph, portion->context) : DOING_NOTHING] +=
            portion->ns + portion->idle_ns;
        times_ns[DOING_NOTHING] += portion->gap_ns;
        left_ns -= portion->ns + portion->gap_ns + portion->idle_ns;
    }
    times_ns[!node->waits     ? DOING_RUNNABLE
             : owner == NO_ID ? DOING_NOTHING
                              : DOINGS + owner] += left_ns - hidden_ns;
}

static int compare_shares(const void *a, const void *b) {
    const struct path_share *first = a, *second = b;
    return first->path_ns != second->path_ns ? compare64(second->path_ns, first->path_ns)
                                             : strcmp(first->name, second->name);
}

int64_t *path_times(const struct path *path) {
    int64_t *times_ns = allocate(DOINGS + path->graph->trace->kinds.count, sizeof *times_ns);
    if (!times_ns) return NULL;
    vec_each (stretch, &path->stretches) {
        if (stretch->flight) times_ns[DOING_FLIGHT] += span_ns(stretch->span);
        each_path_node(node, stretch)
            add_node(path->graph, node, span_clip(node_span(node), stretch->span), times_ns);
    }
    return times_ns;
}

bool path_shares(const struct trace *trace, const int64_t *times_ns, path_share_vec *shares) {
    static const char *const NAMES[DOINGS] = {[DOING_FLIGHT] = "(messages in flight)",
                                              [DOING_NOTHING] = "(idle)",
                                              [DOING_UNRECORDED] = "(unrecorded)",
                                              [DOING_RUNNABLE] = "(waiting for a core)"};
    for (size_t i = 0; i < DOINGS + trace->kinds.count; i++) {
        uint32_t kind = (uint32_t)(i - DOINGS);
        if (times_ns[i] &&
            !vec_push(shares, i < DOINGS ? (struct path_share){NAMES[i], NAMES[i], times_ns[i], (enum doing)i}
                                         : (struct path_share){trace->kinds.at[kind].name,
                                                               kind_label(trace, kind), times_ns[i], DOING_WORK,
                                                               kind_meaning(trace, kind).part == PART_STEP}))
            return false;
    }
    vec_sort(shares, compare_shares);
    return true;
}

struct joining {
    const struct trace *trace;
    struct lane_segment open;
    void (*visit)(void *context, struct lane_segment segment);
    void *context;
};

static void join_segment(void *context, const struct stretch *stretch, struct segment segment) {
    struct joining *joining = context;
    struct lane_segment *open = &joining->open;
    if (open->lane == stretch->lane && open->segment.kind == segment.kind &&
        open->segment.doing == segment.doing && !stretch->flight) {
        open->segment.span.end_ns = segment.span.end_ns;
        return;
    }
    if (span_ns(open->segment.span)) joining->visit(joining->context, *open);
    *open = (struct lane_segment){segment, stretch->lane,
                                  stretch->flight ? trace_name(joining->trace, stretch->exit->name) : NULL};
}

bool path_list(const struct path *path, void (*visit)(void *context, struct lane_segment segment),
               void *context) {
    struct joining joining = {path->graph->trace, {.lane = NO_ID}, visit, context};
    vec_each (stretch, &path->stretches)
        if (!path_visit(path, stretch, join_segment, &joining)) return false;
    if (span_ns(joining.open.segment.span)) visit(context, joining.open);
    return true;
}
