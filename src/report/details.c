/* details.c - tables whose rows are places in the timeline: an interval's relatives, hits, and the critical
 * path. */
#include "model/facts/edge_index.h"
#include "model/intervals/arguments.h"
#include "model/intervals/frames.h"
#include "model/intervals/listing.h"
#include "report/reports.h"
#include "report/tabulation.h"

static const struct field FIELDS[] = {{"relation", "relation"},
                                      {"kind", "kind"},
                                      {"lane", "lane"},
                                      {"start_ns", "start (ms)"},
                                      {"duration_ns", "duration"}};

static struct value value_of_item(const struct trace *trace, struct row_target item, size_t field) {
    return (struct value[]){v_text(kind_label(trace, item.kind)), v_text(trace->lanes.at[item.id].title),
                            v_moment(item.span.start_ns), v_duration(span_ns(item.span))}[field];
}

/* Without a relation, the table has no such column. */
static void add_item(struct report *report, const struct trace *trace, const char *relation,
                     const struct item *item) {
    struct value values[COUNT_OF(FIELDS)] = {v_text(relation)};
    report->place = (struct row_target){TARGET_INTERVAL, item->lane, item->row, item->kind, item->span};
    for (size_t i = 1; i < COUNT_OF(FIELDS); i++)
        values[i] = value_of_item(trace, report->place, i - 1);
    report_row(report, values + !relation);
}

static void say_argument(void *context, struct argument argument) {
    report_say(context, "%s: %s", argument.name, argument.value);
}

/* The other ends of the messages that it handles itself. */
static void add_peers(struct report *report, const struct trace *trace, const struct item *item,
                      const atomic_bool *cancel) {
    const struct edge_index *index =
        message_count(trace) ? trace_edge_index(trace, MESSAGE_EDGES, cancel) : NULL;
    for (int receives = 0; index && receives < 2; receives++)
        for (struct lane_ends ends =
                 ends_within(index, trace, receives ? BY_TO_ANCHOR : BY_FROM_ANCHOR, item->lane, item->span);
             ends.first < ends.end && !cancelled(cancel); ends.first++) {
            struct edge message = message_at(trace, lane_ends_edge(ends, ends.first));
            struct edge_end own = receives ? message.to : message.from,
                            peer = receives ? message.from : message.to;
            struct item found;
            if (edge_is_shown(trace, &message) && item_at(trace, own.lane, own.anchor_ns, &found) &&
                found.row == item->row && item_at(trace, peer.lane, peer.anchor_ns, &found))
                add_item(report, trace, receives ? "sender" : "receiver", &found);
        }
}

static void add_innermost(struct report *report, const struct trace *trace, const char *relation, uint32_t lane,
                          int64_t time_ns) {
    struct item found;
    if (!trace->lanes.at[lane].hidden &&
        (item_at(trace, lane, time_ns, &found) || item_near(trace, lane, 0, time_ns, trace->extent_ns, &found)))
        add_item(report, trace, relation, &found);
}

static void add_launched(struct report *report, const struct trace *trace, const struct item *item) {
    enum { MOST_LAUNCHES = 100000 };
    struct edge *launches = malloc(MOST_LAUNCHES * sizeof *launches);
    size_t count = launches ? work_edges_from(trace, item->lane, item->span, launches, MOST_LAUNCHES) : 0;
    report->failed |= !launches;
    for (size_t i = 0; i < count; i++)
        add_innermost(report, trace, launches[i].type == EDGE_LAUNCH ? "launched by it" : "its gradient",
                      launches[i].to.lane, launches[i].to.time_ns + 1);
    if (count == MOST_LAUNCHES) report_say(report, "Only its first 100,000 launches are listed.");
    free(launches);
}

/* The waits that a dependency has ended, also through a barrier. */
static void add_woken(struct report *report, const struct trace *trace, const struct graph *graph,
                      const struct dependency *dependency) {
    const struct graph_node *node =
        dependency->type < DEPENDENCY_TYPES ? &graph->nodes.at[dependency->to] : NULL;
    if (!node || node->binding != (uint32_t)(dependency - graph->dependencies.at)) return;
    if (node->lane != NO_ID)
        add_innermost(report, trace, "woken by it", node->lane,
                      node->start_ns + (node->release_ns - node->start_ns) / 2);
    else
        each_dependency(onward, graph, node) if (graph->nodes.at[onward->to].lane != NO_ID)
            add_woken(report, trace, graph, onward);
}

/* Messages and launches are left out, since they are listed as such. */
static bool is_waking(const struct dependency *dependency) {
    return dependency && dependency->type != DEPENDS_ON_MESSAGE && dependency->type != DEPENDS_ON_LAUNCH;
}

static void add_wakings(struct report *report, const struct trace *trace, const struct item *item,
                        const struct graph *graph, const atomic_bool *cancel) {
    if (!graph->lanes.at[item->lane].node_count || !span_contains(graph->range, item->span)) return;
    const struct graph_node *last = graph_node_at(graph, item->lane,
                                                  max64(item->span.end_ns - 1, item->span.start_ns)),
                            *end = graph_node_at(graph, item->lane, item->span.end_ns);
    const struct dependency *releaser = graph_releaser(graph, last);
    if (is_waking(releaser) && releaser->ready_ns >= item->span.start_ns &&
        !class_busy(kind_meaning(trace, item->kind).class))
        add_innermost(report, trace, releaser->inferred ? "woke it (inferred)" : "woke it", releaser->lane,
                      releaser->time_ns - 1);
    for (const struct graph_node *node = graph_node_at(graph, item->lane, item->span.start_ns - 1);
         node <= end && !cancelled(cancel); node++)
        each_dependency(dependency, graph,
                        node) if (is_waking(dependency) && span_holds(item->span, dependency->time_ns))
            add_woken(report, trace, graph, dependency);
}

void report_interval(struct report *report, const struct trace *trace, const struct item *item,
                     const struct graph *graph, const atomic_bool *cancel) {
    const struct lane *lane = &trace->lanes.at[item->lane];
    struct item other;
    struct edge origin;
    struct frames frames;
    report_say(report, "%s", trace->kinds.at[item->kind].name);
    report_say(
        report, "%s on %s, of which %s is its own", format_duration(span_ns(item->span)).text, lane->title,
        format_duration(interval_self_ns(trace_unfiltered(trace), item->lane, item->row, item->span)).text);
    arguments_visit(trace, item, say_argument, report);
    bool is_part = item_whole(trace, item, &other);
    if (is_part) {
        report_say(report, "Over all threads it took %s", format_duration(span_ns(other.span)).text);
        arguments_visit(trace, &other, say_argument, report);
    }
    report_say(report, "From %s ns to %s ns", format_count(item->span.start_ns).text,
               format_count(item->span.end_ns).text);
    REPORT_TABLE(report, "rows", "", FIELDS);
    if (is_part) add_item(report, trace, "the whole", &other);
    for (uint32_t row = item->row; row-- > 0;)
        if (item_near(trace, item->lane, row, item->span.start_ns + span_ns(item->span) / 2, 0, &other) &&
            span_contains(other.span, item->span))
            add_item(report, trace, "caller", &other);
    if (item_origin(trace, item, &origin) && frames_of_launch(&frames, trace, origin))
        add_item(report, trace, origin.type == EDGE_LAUNCH ? "launch" : "forward pass",
                 &frames.at[frames.count - 1]);
    add_peers(report, trace, item, cancel);
    add_launched(report, trace, item);
    if (graph) add_wakings(report, trace, item, graph, cancel);
    if (item->row + 1 < lane->row_count)
        for (struct cursor cursor = cursor_seek(trace, item->lane, item->row + 1, item->span.start_ns);
             !cancelled(cancel) && cursor_item(&cursor, &other) && other.span.start_ns <= item->span.end_ns;
             cursor_next(&cursor))
            if (span_contains(item->span, other.span)) add_item(report, trace, "callee", &other);
    report_table_end(report);
}

void report_hits(struct report *report, const struct trace *hits, const atomic_bool *cancel) {
    struct listing listing;
    struct item item;
    report->failed |= !listing_start(&listing, hits, trace_span(hits));
    report_table_begin(report, "rows", "", FIELDS + 1, COUNT_OF(FIELDS) - 1);
    report->table->value_of = value_of_item;
    report->table->trace = hits;
    while (!report->table->full && !report->failed && !cancelled(cancel) && listing_next(&listing, &item))
        add_item(report, hits, NULL, &item);
    report_table_end(report);
    listing_end(&listing);
}

void report_stretches(struct report *report, const struct path *path) {
    const struct trace *trace = path->graph->trace;
    const struct field fields[] = {{"kind", "in its middle"}, FIELDS[2], FIELDS[3], FIELDS[4]};
    REPORT_TABLE(report, "rows", "", fields);
    vec_each (stretch, &path->stretches) {
        struct item item;
        report->place = (struct row_target){TARGET_SPAN, stretch->lane, .span = stretch->span};
        REPORT_ROW(report,
                   stretch->flight ? v_text("(a message in flight)")
                   : item_at(trace, stretch->lane, stretch->span.start_ns + span_ns(stretch->span) / 2, &item)
                       ? v_kind(report, trace, item.kind)
                       : v_text("(idle)"),
                   v_text(trace->lanes.at[stretch->lane].title), v_moment(stretch->span.start_ns),
                   v_duration(span_ns(stretch->span)));
    }
    report_table_end(report);
}
