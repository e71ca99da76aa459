#include "analysis/simulation/simulated_trace.h"

#include "analysis/graph/activity.h"
#include "builder/snapshot.h"
#include "model/intervals/intervals.h"
#include "store/texts.h"

struct record {
    int64_t fields[MAX_FIELDS];
};

struct writer {
    const struct edit *edit;
    const struct graph *graph;
    struct node_run *runs;
    double stretch;
    int64_t length_ns; /* a thread that the run does not wait for is cut off there */
    struct builder builder;

    /* Of the present thread: */
    uint32_t lane;
    int64_t now_ns;
    VEC(struct record) records; /* by start, until none is open */
    VEC(struct open_interval {
        struct interval recorded;
        size_t record;
    })
    open;
    struct activity activity;
    struct piece piece; /* what is left of it */
    uint32_t context;
};

static int64_t stretched(const struct writer *writer, int64_t time_ns) {
    return min64(part_of_ns(time_ns - writer->graph->range.start_ns, writer->stretch), writer->length_ns);
}

static uint32_t copy_name(struct writer *writer, uint32_t id) {
    const char *name = trace_name(writer->graph->trace, id);
    return builder_name(&writer->builder, name, strlen(name));
}

static void copy_values(struct writer *writer, const struct item *item, int64_t *values) {
    const struct trace *trace = writer->graph->trace;
    const struct schema *schema = trace->lanes.at[item->lane].schema;
    char members[LONGEST_TEXT_BYTES + TEXT_PADDING];
    for (size_t i = 0; schema == trace->lanes.at[writer->lane].schema && i < schema->count; i++) {
        values[i] = item->values[i];
        if (values[i] > 0 && column_is_text(schema->columns[i].type))
            values[i] = (uint32_t)(copy_name(writer, (uint32_t)values[i] - 1) + 1);
        if (values[i] > 0 && schema->columns[i].type == COLUMN_MEMBERS)
            values[i] = builder_members(&writer->builder, members,
                                        texts_read(trace->about.names->members, (uint32_t)values[i], members));
    }
}

static void close_intervals(struct writer *writer, size_t kept) {
    for (; writer->open.count > kept; writer->open.count--) {
        int64_t *fields = writer->records.at[vec_last(&writer->open).record].fields;
        fields[FIELD_DURATION] = stretched(writer, writer->now_ns) - fields[FIELD_START];
    }
    for (size_t i = 0; !kept && i < writer->records.count; i++)
        builder_add(&writer->builder, writer->lane, writer->records.at[i].fields);
    if (!kept) writer->records.count = 0;
}

/* It has the values of the recorded one, if that is on a lane. */
static void open_interval(struct writer *writer, struct interval recorded, uint32_t lane, size_t row) {
    struct record record = {{[FIELD_START] = stretched(writer, writer->now_ns), [FIELD_KIND] = recorded.kind}};
    struct item item;
    if (lane != NO_ID &&
        item_near(writer->graph->trace, lane, (uint32_t)row,
                  recorded.span.start_ns + span_ns(recorded.span) / 2, 0, &item) &&
        item.kind == recorded.kind)
        copy_values(writer, &item, record.fields + FIELD_EXTRA);
    builder_check(&writer->builder,
                  vec_push(&writer->records, record) &&
                      vec_push(&writer->open, (struct open_interval){recorded, writer->records.count - 1}));
}

/* An item of another thread stands inside this thread's outer frames, not its own. A frame that began before
 * the node goes on, though on that thread it was another interval. */
static void show_stack(struct writer *writer, const struct graph_node *node, size_t depth) {
    const struct interval *stack = writer->piece.stack;
    const struct open_interval *open = writer->open.at;
    size_t kept = 0, row = 0, count = writer->open.count;
    if (node->lane != writer->lane && depth && count) {
        while (kept < count && open[kept].recorded.kind != stack->kind)
            kept++;
        while (kept == count && row < depth && stack[row].kind != open->recorded.kind)
            row++;
        kept %= count;
        row %= depth;
    }
    for (; kept < count && row < depth && open[kept].recorded.kind == stack[row].kind &&
           (span_equal(open[kept].recorded.span, stack[row].span) || stack[row].span.start_ns < node->start_ns);
         row++)
        kept++;
    close_intervals(writer, kept);
    for (; row < depth && !writer->builder.stopped; row++)
        open_interval(writer, stack[row], node->lane, row);
}

/* Goes on to the next if none is left; false at the end of the lane. Entries of no length count too. */
static bool has_piece(struct writer *writer) {
    struct piece *piece = &writer->piece;
    if (span_ns(piece->span) || piece->type == PIECE_ENTER) return true;
    while (activity_next(&writer->activity, INT64_MIN, piece)) {
        if (piece->depth && (piece->type == PIECE_ENTER || !writer->activity.descent)) {
            uint32_t found =
                contexts_find(&writer->graph->contexts, piece->depth > 1 ? piece->tags[piece->depth - 2] : 0,
                              piece->stack[piece->depth - 1].kind);
            piece->tags[piece->depth - 1] = found == NO_ID ? 0 : found;
        }
        writer->context = piece->depth ? piece->tags[piece->depth - 1] : 0;
        if (piece->type != PIECE_ENTER || !span_ns(piece->span)) return true;
    }
    return false;
}

/* What is left of each piece of a node, as a share of its recorded time. */
struct node_scales {
    double moved, gaps;
    double total_ns;
};

static double scale_of(const struct writer *writer, const struct graph_node *node,
                       const struct node_scales *scales, uint32_t context) {
    return edit_scale(writer->edit, node, context, writer->lane) *
           (edit_moves(writer->edit, node, context) ? scales->moved : 1);
}

/* Work that was added to a node goes into its own intervals of that work, if it has some; returns what does
 * not. Added work without a kind never makes those longer than they were, which would put others' time down to
 * their kinds. */
static int64_t find_scales(const struct writer *writer, const struct graph_node *node,
                           struct node_scales *scales) {
    int64_t added_ns = writer->edit->added ? writer->edit->added[node - writer->graph->nodes.at].ns : 0;
    double own_ns = 0, recorded_ns = 0, gaps_ns = 0, left_ns = 0;
    *scales = (struct node_scales){0, 1, (double)span_ns(node_span(node))};
    if (node->waits) return added_ns;
    each_portion(portion, writer->graph, node) {
        const struct context_edit *edit = &writer->edit->contexts[portion->context];
        double scale = scale_of(writer, node, scales, portion->context);
        if (edit_moves(writer->edit, node, portion->context))
            own_ns += (double)portion->ns * edit_scale(writer->edit, node, portion->context, writer->lane);
        if (portion->context) left_ns += (double)portion->ns * scale;
        recorded_ns += (double)(portion->ns + portion->gap_ns + portion->idle_ns);
        gaps_ns += (double)(portion->gap_ns + portion->idle_ns + (portion->context ? 0 : portion->ns));
        scales->gaps += (edit->gapless ? 0 : (double)portion->gap_ns) +
                        (double)(portion->idle_ns + (portion->context ? 0 : portion->ns)) * scale;
    }
    int64_t beyond_ns = own_ns <= 0 ? added_ns
                        : writer->edit->added[node - writer->graph->nodes.at].kind == NO_ID
                            ? max64(added_ns - (int64_t)own_ns, 0)
                            : 0;
    if (own_ns > 0) scales->moved = (double)(added_ns - beyond_ns) / own_ns;
    scales->total_ns *=
        (left_ns + scales->gaps - 1 + own_ns * scales->moved) / (recorded_ns > 0 ? recorded_ns : 1);
    scales->gaps = gaps_ns > 0 ? (scales->gaps - 1) / gaps_ns : 1;
    return beyond_ns;
}

static uint32_t kind_taken_over(struct writer *writer) {
    struct trace *trace = writer->builder.trace;
    if (trace->kinds.count == writer->graph->trace->kinds.count)
        builder_check(&writer->builder, vec_push(&trace->kinds, (struct kind){.name = "(work taken over)",
                                                                              .meaning = {CLASS_WORK, PART_NONE,
                                                                                          SOURCE_FORMAT}}));
    return (uint32_t)trace->kinds.count - 1;
}

static void write_added(struct writer *writer, const struct graph_node *node, int64_t until_ns) {
    uint32_t kind = writer->edit->added[node - writer->graph->nodes.at].kind;
    const struct piece *piece = &writer->piece;
    if (kind == NO_ID) kind = kind_taken_over(writer);
    if (node->waits)
        show_stack(writer, node, piece->call ? (size_t)(piece->call - piece->stack) : piece->depth);
    size_t depth =
        node->waits ? writer->open.count : min_size(writer->open.count, max_size(piece->depth, 1) - 1);
    close_intervals(writer, depth);
    open_interval(writer, (struct interval){NO_TIME, kind}, NO_ID, 0);
    writer->now_ns = until_ns;
    close_intervals(writer, depth);
}

/* A wait that had no length is no part of the interval before it. */
static void open_new_wait(struct writer *writer, const struct graph_node *node) {
    struct piece *piece = &writer->piece;
    while (writer->open.count && vec_last(&writer->open).recorded.span.end_ns <= node->start_ns)
        close_intervals(writer, writer->open.count - 1);
    if (node->kind == NO_ID || !has_piece(writer) || piece->type != PIECE_ENTER) return;
    show_stack(writer, node, piece->depth);
    piece->type = PIECE_STAY;
}

static void write_node(struct writer *writer, const struct graph_node *node, const struct node_run *run) {
    struct piece *piece = &writer->piece;
    struct node_scales scales;
    int64_t added_ns = find_scales(writer, node, &scales), end_ns = node[1].start_ns;
    if (added_ns && !has_piece(writer)) *piece = (struct piece){PIECE_GAP};
    if (added_ns)
        write_added(writer, node,
                    node->waits ? run->worked_ns
                                : run->span.start_ns +
                                      part_of_ns(span_ns(run->span),
                                                 (double)added_ns / ((double)added_ns + scales.total_ns)));
    struct span room = {writer->now_ns, run->span.end_ns};
    double done_ns = 0;
    if (node->start_ns == end_ns && span_ns(room)) open_new_wait(writer, node);
    for (int64_t now_ns = node->start_ns; now_ns < end_ns && has_piece(writer);) {
        now_ns = min64(piece->span.end_ns, end_ns);
        double scale = node->waits                ? 1
                       : piece->type == PIECE_GAP ? scales.gaps
                                                  : scale_of(writer, node, &scales, writer->context);
        done_ns += (double)(now_ns - piece->span.start_ns) * scale;
        piece->span.start_ns = now_ns;
        if (scale > 0) show_stack(writer, node, piece->depth);
        if (piece->type == PIECE_ENTER) piece->type = PIECE_STAY;
        if (scales.total_ns > 0)
            writer->now_ns =
                min64(room.start_ns + part_of_ns(span_ns(room), done_ns / scales.total_ns), room.end_ns);
    }
    writer->now_ns = room.end_ns;
}

static void write_states(struct writer *writer, const struct graph_node *node, const struct node_run *run) {
    struct cost cost = edit_cost(writer->edit, node, writer->lane, LIKELY);
    struct span life = writer->graph->trace->lanes.at[node->lane].life;
    int64_t cpu_ns =
                part_of_ns(cost.work_ns[WORK_BEFORE] + cost.work_ns[WORK_SHARED] + cost.work_ns[WORK_AFTER],
                           writer->stretch),
            start_ns = stretched(writer, run->span.start_ns), worked_ns = stretched(writer, run->worked_ns),
            ends_ns[] = {start_ns, min64(start_ns + cpu_ns, worked_ns), worked_ns,
                         stretched(writer, run->span.end_ns)};
    enum state_type types[] = {STATE_RUNNING, STATE_RUNNABLE, node->spins ? STATE_RUNNING : STATE_BLOCKED};
    for (size_t i = 0; i < COUNT_OF(types) && node->start_ns >= life.start_ns && node->start_ns < life.end_ns;
         i++)
        if (ends_ns[i + 1] > ends_ns[i])
            builder_state(&writer->builder, writer->lane,
                          (struct thread_state){{ends_ns[i], ends_ns[i + 1]}, types[i], NO_ID});
}

static void write_thread(struct writer *writer, uint32_t lane) {
    const struct graph *graph = writer->graph;
    writer->lane = lane;
    writer->now_ns = graph->range.start_ns;
    for (uint32_t id = graph->lanes.at[lane].first_node, expected = NO_ID;
         writer->runs[id].next != NO_ID && !writer->builder.stopped &&
         (stretched(writer, writer->now_ns) < writer->length_ns ||
          graph->nodes.at[id].start_ns < graph->lanes.at[lane].last_ns);
         id = writer->runs[id].next) {
        const struct graph_node *node = &graph->nodes.at[id];
        if (id != expected) {
            activity_end(&writer->activity);
            builder_check(&writer->builder, activity_start(&writer->activity, graph, node->lane,
                                                           (struct span){node->start_ns, graph->range.end_ns}));
            writer->piece = (struct piece){PIECE_GAP};
        }
        expected = id + 1;
        if (!writer->builder.stopped) write_node(writer, node, &writer->runs[id]);
        if (state_count(graph->trace, lane)) write_states(writer, node, &writer->runs[id]);
    }
    close_intervals(writer, 0);
}

/* What begins keeps its distance from the start of its node, and what ends from the end. */
static bool move_end(const struct writer *writer, struct edge_end *end, bool ends) {
    const struct graph *graph = writer->graph;
    if (!graph->lanes.at[end->lane].node_count || !span_holds(graph->range, end->time_ns)) return false;
    for (int64_t *time_ns = &end->anchor_ns, lane = end->lane; time_ns;
         time_ns = time_ns == &end->anchor_ns ? &end->time_ns : NULL) {
        const struct graph_node *node = graph_node_at(graph, (uint32_t)lane, *time_ns - ends);
        const struct node_run *run = &writer->runs[node - graph->nodes.at];
        int64_t start_ns = node->waits ? run->worked_ns : run->span.start_ns;
        *time_ns = stretched(writer, clamp64(ends ? run->span.end_ns - (node[1].start_ns - *time_ns)
                                                  : start_ns + (*time_ns - node->start_ns),
                                             start_ns, run->span.end_ns));
        end->lane = run->lane;
    }
    return true;
}

/* An edge that the edit has taken away, or that went to another thread, may now lead back in time. */
static void write_edges(struct writer *writer) {
    for (enum edge_partition partition = MESSAGE_EDGES; partition < EDGE_PARTITIONS; partition++)
        each_edge (edge, id, writer->graph->trace, partition) {
            bool at_once = edge.from.lane == edge.to.lane && !span_ns(edge_span(edge)),
                 from_end = edge.type == EDGE_ACQUIRE || edge.type == EDGE_EVENT || edge.type == EDGE_SYNC;
            if (!move_end(writer, &edge.from, from_end) || (!at_once && !move_end(writer, &edge.to, true)))
                continue;
            if (at_once) edge.to = edge.from;
            if (partition == WORK_EDGES) edge.stall_ns = min64(edge.stall_ns, span_ns(edge_span(edge)));
            if (edge.type == EDGE_MESSAGE) edge.name = copy_name(writer, edge.name);
            if (span_ns(edge_span(edge)) >= 0) builder_edge(&writer->builder, edge);
        }
}

static void copy_description(struct writer *writer, const char *change) {
    const struct trace *from = writer->graph->trace;
    struct builder *builder = &writer->builder;
    struct trace *to = builder->trace;
    vec_each (kind, &from->kinds)
        builder_check(builder, vec_push(&to->kinds, *kind));
    vec_each (group, &from->groups) {
        uint32_t id = builder_group(builder, group->name, group->order, group->process);
        if (id == NO_ID) return;
        struct group *copy = &to->groups.at[id];
        copy->number = group->number, copy->rank = group->rank, copy->owner = group->owner,
        copy->collapsed = group->collapsed;
        copy->cores = writer->edit->cores ? writer->edit->cores : group->cores;
        builder_cover(builder, id, 0);
        builder_cover(builder, id, writer->length_ns);
    }
    vec_each (lane, &from->lanes) {
        uint32_t id = builder_lane(builder, lane->group, lane->name, lane->order, lane->role, lane->schema);
        if (id == NO_ID) return;
        struct lane *copy = &to->lanes.at[id];
        copy->aside = lane->aside, copy->slot_number = lane->slot_number, copy->named = lane->named;
        copy->helper = lane->helper, copy->stream = lane->stream, copy->phases = lane->phases;
    }
    to->absent_ranks = from->absent_ranks;
    to->about.format = from->about.format;
    to->about.title = builder_text(builder, "SIMULATED: %s", from->about.title);
    builder_fact(builder, FACT_SIMULATED, "%s", change);
    builder_note(
        builder,
        "this run is simulated, not recorded: it is %s %s. It has no samples, marks, counters or summary lanes",
        from->about.title, change);
}

struct trace *simulated_trace(const struct edit *edit, int64_t length_ns, const char *change,
                              struct spill *spill, const atomic_bool *cancel) {
    const struct graph *graph = edit->graph;
    struct writer writer = {edit, graph, allocate(graph->nodes.count, sizeof *writer.runs)};
    struct simulation simulation = {LIKELY, writer.runs};
    struct trace *trace = NULL;
    if (builder_init(&writer.builder) && writer.runs && simulate(&simulation, edit, cancel)) {
        writer.builder.spill = spill;
        writer.length_ns = clamp64(length_ns, 0, MAX_TIME_NS);
        writer.stretch = (double)max64(length_ns, 0) / (double)max64(simulation.length_ns, 1);
        copy_description(&writer, change);
        for (uint32_t lane = 0; lane < graph->lanes.count && !writer.builder.stopped && !cancelled(cancel);
             lane++)
            if (graph->lanes.at[lane].node_count) write_thread(&writer, lane);
        if (!cancelled(cancel)) write_edges(&writer);
        trace = writer.builder.stopped || cancelled(cancel) ? NULL : builder_finish(&writer.builder);
    }
    activity_end(&writer.activity);
    builder_free(&writer.builder);
    vec_free(&writer.records);
    vec_free(&writer.open);
    free(writer.runs);
    return trace;
}
