/* details.c - tables whose rows are places in the timeline: an interval's relatives, hits, and the critical
 * path. */
#include "model/facts/edge_index.h"
#include "model/intervals/arguments.h"
#include "model/intervals/frames.h"
#include "model/intervals/listing.h"
#include "report/reports.h"
#include "report/tabulation.h"

static const struct field FIELDS[] = {{"relation", "is its"},
                                      {"kind", "kind"},
                                      {"lane", "lane"},
                                      {"start_ns", "start (ms)"},
                                      {"duration_ns", "duration"}};

/* Without a relation, the table has no such column. */
static void add_item(struct report *report, const struct trace *trace, const char *relation,
                     const struct item *item) {
    report->place = (struct row_target){TARGET_INTERVAL, item->lane, item->row, item->span};
    const struct value values[] = {v_text(relation), v_kind(report, trace, item->kind),
                                   v_text(trace->lanes.at[item->lane].title), v_moment(item->span.start_ns),
                                   v_duration(span_ns(item->span))};
    report_row(report, values + !relation);
}

static void say_argument(void *context, struct argument argument) {
    report_say(context, "%s: %s", argument.name, argument.value);
}

static bool holds(struct span outer, struct span inner) {
    return outer.start_ns <= inner.start_ns && inner.end_ns <= outer.end_ns;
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

void report_interval(struct report *report, const struct trace *trace, const struct item *item,
                     const atomic_bool *cancel) {
    const struct lane *lane = &trace->lanes.at[item->lane];
    struct item other;
    struct edge origin;
    struct frames frames;
    report_say(report, "%s", trace->kinds.at[item->kind].name);
    report_say(report, "%s on %s, from %s ms", format_exact(span_ns(item->span)).text, lane->title,
               format_ms(item->span.start_ns, 6).text);
    arguments_visit(trace, item, say_argument, report);
    REPORT_TABLE(report, "rows", "", FIELDS);
    for (uint32_t row = item->row; row-- > 0;)
        if (item_near(trace, item->lane, row, item->span.start_ns + span_ns(item->span) / 2, 0, &other) &&
            holds(other.span, item->span))
            add_item(report, trace, "caller", &other);
    if (item_origin(trace, item, &origin) && frames_of_launch(&frames, trace, origin))
        add_item(report, trace, origin.type == EDGE_LAUNCH ? "launch" : "forward pass",
                 &frames.at[frames.count - 1]);
    add_peers(report, trace, item, cancel);
    if (item->row + 1 < lane->row_count)
        for (struct cursor cursor = cursor_seek(trace, item->lane, item->row + 1, item->span.start_ns);
             !cancelled(cancel) && cursor_item(&cursor, &other) && other.span.start_ns <= item->span.end_ns;
             cursor_next(&cursor))
            if (holds(item->span, other.span)) add_item(report, trace, "callee", &other);
    report_table_end(report);
}

void report_hits(struct report *report, const struct trace *hits, const atomic_bool *cancel) {
    struct listing listing;
    struct item item;
    report->failed |= !listing_start(&listing, hits, trace_span(hits));
    report_table_begin(report, "rows", "", FIELDS + 1, COUNT_OF(FIELDS) - 1);
    for (size_t i = 0; i < MOST_TABLE_ROWS && !cancelled(cancel) && listing_next(&listing, &item); i++)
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
        report->place = (struct row_target){TARGET_SPAN, stretch->lane, 0, stretch->span};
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
