#include "analysis/graph/activity.h"

#include "model/facts/edges.h"

bool activity_start(struct activity *activity, const struct graph *graph, uint32_t lane, struct span window) {
    uint32_t pool = graph->lanes.at[lane].pool;
    *activity = (struct activity){graph, lane, window, stall_after(graph->trace, lane, window.start_ns)};
    if (pool == NO_ID) return (activity->descent = descent_start(graph->trace, lane, window));
    const struct graph_lane *calls = &graph->lanes.at[pool];
    activity->call = FIRST_WHERE(i, 0, calls->calls.count, calls->calls.at[i].span.end_ns > window.start_ns);
    return walk_start(&activity->chunks, graph->trace, lane, window);
}

void activity_end(struct activity *activity) {
    descent_end(activity->descent);
    walk_end(&activity->chunks);
}

static bool holds_work(struct meaning meaning) {
    return meaning.part == PART_PARALLEL || meaning.part == PART_CRITICAL;
}

/* A wait that is a wrapper, as the kernel's scheduler is, waits only inside another. */
static inline const struct interval *call_of(const struct trace *trace, const struct interval *stack,
                                             size_t depth) {
    const struct interval *call = NULL, *top = &stack[depth - 1];
    for (const struct interval *frame = top + 1; frame-- > stack;) {
        struct meaning meaning = kind_meaning(trace, frame->kind);
        if (meaning.part == PART_MAY_SYNC) return call ? call : frame;
        if (is_own_function(meaning) || meaning.part == PART_TRACER ||
            (holds_work(meaning) && frame < top &&
             (call || kind_meaning(trace, top->kind).class != CLASS_WAIT)))
            break;
        if ((!class_busy(meaning.class) || meaning.part == PART_SLEEP) && meaning.part != PART_WRAPPER &&
            frame->span.end_ns >= top->span.end_ns)
            call = frame;
    }
    return call;
}

uint32_t owner_inside(const struct trace *trace, uint32_t owner, uint32_t kind) {
    if (owner == NO_ID) return kind;
    const struct kind *inner = &trace->kinds.at[kind], *outer = &trace->kinds.at[owner];
    if (is_own_function(inner->meaning))
        return kind_is_unnamed(inner) && outer->module && !strcmp(inner->module, outer->module) &&
                       is_own_function(outer->meaning)
                   ? owner
                   : kind;
    if (inner->meaning.part == PART_TRACER || holds_work(outer->meaning)) return kind;
    if (!class_busy(outer->meaning.class)) return owner;
    return inner->meaning.class == CLASS_WORK ? owner : kind;
}

/* Cuts the stay at the next edge of a stall, and holds the rest back. Returns whether the lane is stalled in
 * it. */
static bool cut_at_stall(struct activity *activity, struct span *stay) {
    if (span_exists(activity->stall) && activity->stall.end_ns <= stay->start_ns)
        activity->stall = stall_after(activity->graph->trace, activity->lane, stay->start_ns);
    bool stalled = activity->stall.start_ns <= stay->start_ns;
    int64_t edge_ns = stalled ? activity->stall.end_ns : activity->stall.start_ns;
    activity->held = edge_ns < stay->end_ns;
    if (activity->held) activity->step.interval.span.start_ns = stay->end_ns = edge_ns;
    return stalled;
}

/* Chunks of one kind are joined within a call, and between calls where only tiny gaps part them. */
static void join_chunks(struct activity *activity, int64_t limit_ns, struct piece *piece) {
    const struct graph_lane *pool = &activity->graph->lanes.at[activity->graph->lanes.at[activity->lane].pool];
    struct interval run = activity->step.interval;
    int64_t least_gap_ns = activity->graph->least_gap_ns, gap_ns = 0;
    while (activity->call < pool->calls.count &&
           pool->calls.at[activity->call].span.end_ns <= run.span.start_ns)
        activity->call++;
    if (activity->call < pool->calls.count) {
        struct span call = pool->calls.at[activity->call].span;
        limit_ns = min64(limit_ns, call.start_ns <= run.span.start_ns ? call.end_ns : call.start_ns);
        if (call.start_ns <= run.span.start_ns) least_gap_ns = INT64_MAX;
    }
    uint32_t count = 1;
    struct walk *walk = &activity->chunks;
    while (walk->next < walk->end || walk_refill(walk)) {
        const struct interval *next = walk->next;
        for (; next < walk->end && next->kind == run.kind && next->span.end_ns <= limit_ns &&
               next->span.start_ns - run.span.end_ns < least_gap_ns;
             next++) {
            gap_ns += next->span.start_ns - run.span.end_ns;
            run.span.end_ns = next->span.end_ns;
        }
        count += (uint32_t)(next - walk->next);
        if ((walk->next = next) < walk->end) break;
    }
    activity->held = walk_next(walk, &activity->step.interval);
    activity->chunk = run;
    *piece = (struct piece){PIECE_STAY, run.span, &activity->chunk, &activity->tag, 1, NULL, count, gap_ns};
}

bool activity_next(struct activity *activity, int64_t limit_ns, struct piece *piece) {
    const struct trace *trace = activity->graph->trace;
    struct span *left = &activity->left;
    struct step *step = &activity->step;
    if (!activity->held)
        activity->held = activity->descent ? descent_next(activity->descent, step)
                                           : walk_next(&activity->chunks, &step->interval);
    int64_t next_ns = activity->held ? min64(step->interval.span.start_ns, left->end_ns) : left->end_ns;
    if (next_ns > left->start_ns) {
        *piece = (struct piece){PIECE_GAP, {left->start_ns, next_ns}};
    } else if (!activity->held) {
        return false;
    } else if (!activity->descent) {
        join_chunks(activity, limit_ns, piece);
    } else {
        activity->held = false;
        *piece = (struct piece){step->type == STEP_STAY ? PIECE_STAY : PIECE_ENTER, step->interval.span,
                                .tags = descent_tags(activity->descent), .count = 1};
        piece->stack = descent_stack(activity->descent, &piece->depth);
        piece->call = call_of(trace, piece->stack, piece->depth);
        if (piece->type == PIECE_ENTER) return true;
        if (cut_at_stall(activity, &piece->span) ||
            kind_meaning(trace, step->interval.kind).part == PART_STEP) {
            piece->type = PIECE_GAP;
            piece->call = NULL;
        }
    }
    left->start_ns = piece->span.end_ns;
    return true;
}
