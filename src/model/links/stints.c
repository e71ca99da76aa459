#include "model/links/stints.h"

#include "model/facts/edges.h"

bool stints_start(struct stints *stints, const struct trace *trace, uint32_t lane, struct span window) {
    *stints = (struct stints){.trace = trace,
                              .descent = descent_start(trace, lane, window),
                              .lane = lane,
                              .left = window,
                              .stall = stall_after(trace, lane, window.start_ns)};
    if (span_exists(trace->lanes.at[lane].life))
        stints->lifelong_ns = span_ns(trace->lanes.at[lane].life) / 10 * 9;
    return stints->descent;
}

void stints_end(struct stints *stints) {
    descent_end(stints->descent);
}

/* A wait that is a wrapper, as the kernel's scheduler is, waits only inside another. */
static inline struct interval call_of(const struct trace *trace, const struct interval *stack, size_t depth) {
    struct interval call = {.kind = NO_ID};
    for (size_t i = depth; i-- > 0;) {
        struct meaning meaning = kind_meaning(trace, stack[i].kind);
        bool holds_work = meaning.part == PART_PARALLEL || meaning.part == PART_CRITICAL;
        if (is_own_function(meaning) || meaning.part == PART_TRACER ||
            (holds_work && i + 1 < depth &&
             (call.kind != NO_ID || kind_meaning(trace, stack[depth - 1].kind).class != CLASS_WAIT)))
            break;
        if (!class_busy(meaning.class) && meaning.part != PART_WRAPPER &&
            stack[i].span.end_ns >= stack[depth - 1].span.end_ns)
            call = stack[i];
    }
    return call;
}

/* Cuts the stay at the next edge of a stall, and holds the rest back. Returns whether the lane is stalled in
 * it. */
static bool cut_at_stall(struct stints *stints, struct span *stay) {
    if (span_exists(stints->stall) && stints->stall.end_ns <= stay->start_ns)
        stints->stall = stall_after(stints->trace, stints->lane, stay->start_ns);
    bool stalled = stints->stall.start_ns <= stay->start_ns;
    int64_t edge_ns = stalled ? stints->stall.end_ns : stints->stall.start_ns;
    stints->held = edge_ns < stay->end_ns;
    if (stints->held) stints->step.interval.span.start_ns = stay->end_ns = edge_ns;
    return stalled;
}

bool stints_next(struct stints *stints, struct stint *stint) {
    struct span *left = &stints->left;
    if (!stints->held) stints->held = stints->descent && descent_next(stints->descent, &stints->step);
    int64_t next_ns = stints->held ? min64(stints->step.interval.span.start_ns, left->end_ns) : left->end_ns;
    if (next_ns > left->start_ns) {
        *stint = (struct stint){
            STINT_GAP, {{left->start_ns, next_ns}, NO_ID}, .call.kind = NO_ID, .lane = stints->lane};
        left->start_ns = next_ns;
        return true;
    }
    if (!stints->held) return false;
    stints->held = false;
    stint->type = stints->step.type == STEP_STAY ? STINT_STAY : STINT_ENTER;
    stint->interval = stints->step.interval;
    stint->lifelong_ns = stints->lifelong_ns;
    stint->stack = descent_stack(stints->descent, &stint->depth);
    stint->call = call_of(stints->trace, stint->stack, stint->depth);
    stint->lane = stints->lane;
    if (stint->type == STINT_ENTER) return true;
    if (cut_at_stall(stints, &stint->interval.span) ||
        kind_meaning(stints->trace, stint->interval.kind).part == PART_STEP)
        *stint =
            (struct stint){STINT_GAP, {stint->interval.span, NO_ID}, .call.kind = NO_ID, .lane = stints->lane};
    left->start_ns = stint->interval.span.end_ns;
    return true;
}

/* Of the frames that launch nothing, the outermost annotation, or else the outermost function unless that is an
 * operator. */
static uint32_t owner_between_launches(const struct links *links, const struct stint *stint) {
    struct span between = links_between_launches(links, stint->lane, stint->interval.span.start_ns);
    uint32_t outermost = NO_ID;
    if (kind_meaning(links->trace, stint->interval.kind).part == PART_TRACER) return NO_ID;
    for (const struct interval *frame = stint->stack; frame < stint->stack + stint->depth; frame++) {
        struct meaning meaning = kind_meaning(links->trace, frame->kind);
        if (frame->span.start_ns <= between.start_ns || frame->span.end_ns > between.end_ns ||
            !is_own_function(meaning) || meaning.part == PART_STEP)
            continue;
        if (meaning.part == PART_ANNOTATION) return frame->kind;
        if (outermost == NO_ID) outermost = frame->kind;
    }
    return outermost == NO_ID || kind_meaning(links->trace, outermost).part == PART_OPERATOR ? NO_ID
                                                                                             : outermost;
}

uint32_t stint_owner(const struct links *links, const struct stint *stint) {
    const struct trace *trace = links->trace;
    if (stint->call.kind != NO_ID) return stint->call.kind;
    uint32_t whole = links->lanes.at[stint->lane].launches.count ? owner_between_launches(links, stint) : NO_ID;
    if (whole != NO_ID) return whole;
    uint32_t helper = NO_ID;

    for (size_t i = stint->depth; i-- > 0;) {
        uint32_t kind = stint->stack[i].kind;
        struct meaning meaning = kind_meaning(trace, kind);
        if (meaning.part == PART_WRAPPER && meaning.class != CLASS_OVERHEAD) continue;
        if (i + 1 < stint->depth && (!class_busy(meaning.class) || meaning.part == PART_STEP)) break;
        if (helper != NO_ID)
            return is_own_function(meaning) && span_ns(stint->stack[i].span) < stint->lifelong_ns ? kind
                                                                                                  : helper;
        /* A thread's body says less than the library call that it makes. */
        if (span_ns(stint->stack[i].span) >= stint->lifelong_ns &&
            kind_meaning(trace, stint->interval.kind).class == CLASS_WORK)
            break;
        if (!flag_at(&links->helpers, kind) || meaning.part == PART_OPERATOR) return kind;
        helper = kind;
    }
    return helper != NO_ID ? helper : stint->interval.kind;
}
