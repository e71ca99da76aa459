#include "analysis/totals/dead_time.h"

#include "model/facts/unrecorded.h"
#include "model/intervals/walk.h"
#include "model/slots.h"

struct slot_sweep {
    struct dead_time *dead;
    const struct trace *trace;
    uint32_t group;
    int64_t until_ns; /* the end of what is covered so far */
    bool begun;
};

static int64_t dead_until(const struct slot_sweep *sweep, int64_t time_ns) {
    struct span gap = {sweep->until_ns, max64(time_ns, sweep->until_ns)};
    return span_ns(gap) - unrecorded_ns(sweep->trace, sweep->group, gap);
}

static void cover(struct slot_sweep *sweep, struct span span) {
    int64_t dead_ns = dead_until(sweep, span.start_ns);
    if (!sweep->begun || dead_ns) sum_add(sweep->begun ? &sweep->dead->between : &sweep->dead->before, dead_ns);
    sweep->begun = true;
    sweep->until_ns = max64(sweep->until_ns, span.end_ns);
}

struct lane_walk {
    struct walk walk;
    struct interval piece;
};

/* Covers the pieces of several lanes in order of time. */
static bool cover_lanes(struct slot_sweep *sweep, const uint32_t *lanes, size_t count, struct span range) {
    struct lane_walk *walks = allocate(count, sizeof *walks);
    timed_index_vec heap = {0};
    bool ok = walks;
    for (size_t i = 0; ok && i < count; i++) {
        if (sweep->trace->lanes.at[lanes[i]].hidden) continue;
        ok = walk_start(&walks[i].walk, sweep->trace, lanes[i], range) &&
             (!walk_next(&walks[i].walk, &walks[i].piece) ||
              heap_push(&heap, (struct timed_index){walks[i].piece.span.start_ns, i}));
    }
    while (ok && heap.count) {
        struct lane_walk *next = &walks[heap.at[0].index];
        cover(sweep, next->piece.span);
        bool more = walk_next(&next->walk, &next->piece);
        heap.at[0].time_ns = next->piece.span.start_ns;
        if (more)
            heap_sink(&heap);
        else
            heap_pop(&heap);
    }
    for (size_t i = 0; walks && i < count; i++)
        walk_end(&walks[i].walk);
    free(walks);
    vec_free(&heap);
    return ok;
}

static bool cover_lane(struct slot_sweep *sweep, uint32_t lane, struct span range) {
    struct span covered;
    struct sum gaps;
    if (!lane_dead_gaps(sweep->trace, lane, range, &covered, &gaps)) return false;
    if (span_exists(covered)) cover(sweep, covered);
    sum_merge(&sweep->dead->between, gaps);
    return true;
}

static bool add_slot(struct dead_time *dead, const struct trace *trace, uint32_t id, struct span range) {
    struct slot_sweep sweep = {
        .dead = dead, .trace = trace, .group = trace->slots.at[id].owner, .until_ns = range.start_ns};
    size_t count, together;
    const uint32_t *lanes = slot_lanes_in(trace, id, range, &count);
    together = trace->slots.at[id].in_turn ? 1 : count;
    bool alone = count == 1 && trace->lanes.at[*lanes].group == sweep.group && !trace->lanes.at[*lanes].hidden;
    for (size_t i = 0; i < count; i += together)
        if (!(alone ? cover_lane(&sweep, *lanes, range) : cover_lanes(&sweep, lanes + i, together, range)))
            return false;
    sum_add(sweep.begun ? &dead->after : &dead->before, dead_until(&sweep, range.end_ns));
    return true;
}

bool dead_time_compute(struct dead_time *dead, const struct trace *trace, const struct totals *totals) {
    *dead = (struct dead_time){.before = {0}};
    for (uint32_t id = 0; id < trace->slots.count; id++) {
        const struct slot *slot = &trace->slots.at[id];
        const struct lane_totals *lane = &totals->lanes.at[slot_first_lane(trace, id)];
        if (!slot->shown) continue;
        if (slot->count > 1 || totals->recorded_ns.at[slot->owner] != span_ns(totals->range) ||
            !span_equal(lane->span, totals->range)) {
            if (!add_slot(dead, trace, id, totals->range)) return false;
            continue;
        }
        /* The totals have it already. */
        sum_add(&dead->before, lane->before_ns);
        sum_merge(&dead->between, lane->between);
        if (lane->count) sum_add(&dead->after, lane->after_ns);
    }
    return true;
}
