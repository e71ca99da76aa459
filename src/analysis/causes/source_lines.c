#include "analysis/causes/source_lines.h"

#include "model/facts/samples.h"
#include "model/intervals/intervals.h"

struct counting {
    const struct graph *graph;
    uint32_t kind;
    struct source_lines *lines;
    struct dict ids;
    bool failed;
};

static void count_line(struct counting *counting, int64_t line, int64_t length_ns) {
    if (line <= 0 || line > UINT32_MAX) return;
    struct line_time *time = dict_value(&counting->ids, &counting->lines->times, &line, sizeof line);
    if (time) *time = (struct line_time){line, sum64(time->ns, max64(length_ns, 1))};
    counting->failed |= !time;
}

static uint32_t line_in_stack(const struct trace *trace, uint32_t stack, uint32_t kind) {
    for (struct stack_frame frame; stack != NO_ID && stack_frame_at(trace, stack, &frame); stack = frame.caller)
        if (frame.kind == kind) return frame.line;
    return 0;
}

static void count_samples(struct counting *counting, uint32_t lane, struct span span) {
    const struct trace *trace = counting->graph->trace;
    for (size_t i = sample_seek(trace, lane, span.start_ns), end = sample_seek(trace, lane, span.end_ns);
         i < end && !counting->failed; i++) {
        struct sample sample;
        if (sample_at(trace, lane, i, &sample))
            count_line(counting, line_in_stack(trace, sample.stack, counting->kind), sample.weight_ns);
    }
}

static void count_wait(struct counting *counting, const struct graph_node *node) {
    const struct graph *graph = counting->graph;
    struct item call;
    if (node->context && function_around(graph, node->context) == counting->kind &&
        wait_item(graph, node, &call))
        count_line(counting, item_column(graph->trace, &call, COLUMN_LINE), span_ns(node_span(node)));
}

/* Sorts them, and leaves one entry for each line. */
static bool join_lines(struct source_lines *lines) {
    size_t kept = 0;
    if (!sort_pairs(lines->times.at, lines->times.count)) return false;
    vec_each (time, &lines->times)
        if (kept && lines->times.at[kept - 1].line == time->line)
            lines->times.at[kept - 1].ns = sum64(lines->times.at[kept - 1].ns, time->ns);
        else
            lines->times.at[kept++] = *time;
    lines->times.count = kept;
    return true;
}

bool source_lines_find(struct source_lines *lines, const struct graph *graph, const struct naming *naming,
                       enum fix_type type, uint32_t kind) {
    struct counting counting = {graph, kind, lines};
    *lines = (struct source_lines){.basis = type == FIX_UNLOCK                   ? LINES_UNDER_LOCK
                                            : type == FIX_WAKE || type == FIX_IO ? LINES_OF_WAITS
                                                                                 : LINES_OF_SAMPLES};
    for (uint32_t lane = 0; graph->trace->kinds.at[kind].line && lane < graph->lanes.count; lane++) {
        if (!graph_has_lane(graph, lane)) continue;
        if (lines->basis == LINES_OF_SAMPLES) {
            count_samples(&counting, lane, graph->range);
            continue;
        }
        each_node(node, graph, lane) {
            bool held =
                type == FIX_UNLOCK && node->held_lock != NO_ID && naming->holders.at[node->held_lock] == kind;
            if (held && !node->waits)
                count_samples(&counting, lane, node_span(node));
            else if (held ||
                     (node->context && fix_of_context(graph, node->context, node->timed_out).type == type))
                count_wait(&counting, node);
        }
    }
    dict_free(&counting.ids);
    return !counting.failed && communicator_gather(graph->communicator, &lines->times) && join_lines(lines);
}

bool source_lines_put(const struct source_lines *lines, struct summary *summary) {
    return summary_put(summary, &lines->basis, 1) && summary_put(summary, lines->times.at, lines->times.count);
}

bool source_lines_merge(struct source_lines *lines, struct summary *summary) {
    memcpy(&lines->basis, summary_take(summary), sizeof lines->basis);
    bool ok = true;
    summary_each (struct line_time, more, summary)
        ok = ok && vec_push(&lines->times, *more);
    return ok && join_lines(lines);
}

uint32_t source_lines_heaviest(const struct source_lines *lines, const struct kind *function) {
    struct line_time best = {function->line};
    vec_each (time, &lines->times)
        if (time->ns > best.ns) best = *time;
    return (uint32_t)best.line;
}
