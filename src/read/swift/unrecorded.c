/* A task dump sees its rank's step and nothing else, and a threadpool dump sees its calls. Without a task dump,
 * the tasks ran in the hole after each call that enqueues them; a small step enqueues without the pool, and its
 * hole is the longest gap. Dumps that other programs write have no tasks, and so no holes. */
#include "read/swift/unrecorded.h"

#include "base/text.h"
#include "builder/snapshot.h"

struct seeing {
    struct builder *builder;
    const struct trace *trace; /* a snapshot, whose times are the reader's less its zero_ns */
    const struct swift_rank *rank;
    uint32_t enqueuing; /* the kind, or NO_ID */
};

/* What lies before the end of an earlier stretch is ignored. */
static void mark(const struct seeing *seeing, int64_t start_ns, int64_t end_ns) {
    builder_unrecorded(seeing->builder, seeing->rank->group, (struct span){start_ns, end_ns});
}

static bool next_call(const struct seeing *seeing, struct cursor *cursor, struct interval *call) {
    if (cursor->lane == NO_ID || !seeing->trace->lanes.at[cursor->lane].row_count ||
        !cursor_take(cursor, ENDLESS_NS, call))
        return false;
    call->span = span_shift(call->span, seeing->trace->zero_ns);
    return true;
}

static struct cursor first_call(const struct seeing *seeing) {
    return (struct cursor){.trace = seeing->trace, .lane = seeing->rank->call_lane};
}

/* The part of a gap between calls that lies outside the step. */
static void mark_outside(const struct seeing *seeing, struct span gap) {
    struct span step = seeing->rank->step;
    mark(seeing, gap.start_ns, min64(gap.end_ns, step.start_ns));
    mark(seeing, max64(gap.start_ns, step.end_ns), gap.end_ns);
}

static void mark_around_step(const struct seeing *seeing) {
    struct cursor cursor = first_call(seeing);
    int64_t seen_ns = -ENDLESS_NS;
    for (struct interval call; next_call(seeing, &cursor, &call); seen_ns = call.span.end_ns)
        mark_outside(seeing, (struct span){seen_ns, call.span.start_ns});
    mark_outside(seeing, (struct span){seen_ns, ENDLESS_NS});
}

static void mark_holes(const struct seeing *seeing) {
    struct interval last, call;
    struct span longest = {0, 0};
    VEC(struct span) holes = {0};
    struct cursor cursor = first_call(seeing);
    if (!next_call(seeing, &cursor, &last)) return;
    for (; next_call(seeing, &cursor, &call); last = call) {
        struct span gap = {last.span.end_ns, call.span.start_ns};
        if (span_ns(gap) > span_ns(longest)) longest = gap;
        if (last.kind == seeing->enqueuing) builder_check(seeing->builder, vec_push(&holes, gap));
    }
    struct span own = span_shift(seeing->trace->groups.at[seeing->rank->group].span, seeing->trace->zero_ns);
    mark(seeing, -ENDLESS_NS, own.start_ns);
    vec_each (hole, &holes) {
        if (longest.start_ns < hole->start_ns) mark(seeing, longest.start_ns, longest.end_ns);
        mark(seeing, hole->start_ns, hole->end_ns);
    }
    mark(seeing, longest.start_ns, longest.end_ns);
    mark(seeing, own.end_ns, ENDLESS_NS);
    vec_free(&holes);
}

static bool is_of_the_engine(const struct trace *trace) {
    vec_each (kind, &trace->kinds)
        if (text_starts(kind->name, "engine_") || text_starts(kind->name, "scheduler_")) return true;
    return false;
}

void swift_mark_unrecorded(struct swift_run *run) {
    bool engine = share_any(run->builder, is_of_the_engine(run->builder->trace));
    struct trace *trace = engine || run->has_tasks ? builder_snapshot(run->builder, true) : NULL;
    if (!trace) return;
    uint32_t enqueuing = builder_known_kind(run->builder, "scheduler_enqueue", strlen("scheduler_enqueue"));
    vec_each (rank, &run->ranks) {
        struct seeing seeing = {run->builder, trace, rank, enqueuing};
        if (rank->group == NO_ID) continue;
        if (rank->has_step)
            mark_around_step(&seeing);
        else if (engine)
            mark_holes(&seeing);
    }
    trace_release(trace);
}
