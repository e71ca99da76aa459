/* scan.c - goes through each lane once for its waits, its deeds, and who calls whom. */
#include "model/facts/edges.h"
#include "model/links/linker.h"
#include "model/links/stints.h"

enum { LONGEST_TINY_GAP_NS = 100000, MOST_GAPS = 200000 };
enum { NO_CALLER, NO_HELPER, MANY_CALLERS, FIRST_CALLER }; /* or that plus the only caller's kind */

struct found {
    struct interval stretch;
    enum part part;
};

struct lane_scan {
    VEC(struct found) waits;
    deed_vec deeds;
    bool calls;
};

struct scan {
    struct linker *linker;
    struct lane_scan *lanes;
    _Atomic uint32_t *callers; /* for each kind */
    bool every_gap;
    bool feeds; /* some lane is recorded to launch work on a device */
    atomic_bool failed;
};

/* Only a caller that does little else counts, and never a thread's body: main and a worker often call the same
 * things. */
static void note_caller(struct scan *scan, const struct stint *stint) {
    const struct trace *trace = scan->linker->trace;
    if (stint->depth < 2 || !is_own_function(kind_meaning(trace, stint->interval.kind))) return;
    uint32_t caller = stint->stack[stint->depth - 2].kind;
    if (!is_own_function(kind_meaning(trace, caller))) return;
    if (atomic_load_explicit(&scan->callers[caller], memory_order_relaxed) != NO_HELPER)
        scan->callers[caller] = NO_HELPER;
    int64_t caller_ns = span_ns(stint->stack[stint->depth - 2].span);
    if (caller_ns >= stint->lifelong_ns || span_ns(stint->interval.span) < caller_ns / 5 * 4) return;
    _Atomic uint32_t *state = &scan->callers[stint->interval.kind];
    for (uint32_t old = *state; old != NO_HELPER && old != MANY_CALLERS && old != FIRST_CALLER + caller;)
        if (atomic_compare_exchange_weak(state, &old, old == NO_CALLER ? FIRST_CALLER + caller : MANY_CALLERS))
            break;
}

/* A call that holds work waits in only one of its stretches: for a lock before it, for the others after it. */
static enum part part_of(struct meaning meaning, struct span stretch, struct span call, struct span range) {
    bool first = stretch.start_ns == max64(call.start_ns, range.start_ns), last = stretch.end_ns == call.end_ns;
    /* One that outlasts the range is not ended in it, but entering a barrier may have let others go. */
    if (call.end_ns > range.end_ns && stretch.end_ns == range.end_ns)
        return meaning.part == PART_BARRIER ? PART_BARRIER : PART_WRAPPER;
    switch (meaning.part) {
    case PART_CRITICAL: return first ? PART_LOCK : PART_UNLOCK;
    case PART_PARALLEL: return last ? PART_PARALLEL : PART_FORK;
    case PART_BARRIER: return last ? PART_BARRIER : PART_NONE;
    default: return meaning.part;
    }
}

static bool add_wait(struct scan *scan, struct lane_scan *lane, const struct stint *stint) {
    struct span stretch = stint->interval.span;
    struct found *last = &vec_last(&lane->waits);
    bool goes_on = last->stretch.kind == stint->call.kind && last->stretch.span.end_ns == stretch.start_ns &&
                   (stint->type == STINT_GAP || stretch.start_ns > stint->call.span.start_ns);
    if (goes_on) {
        stretch.start_ns = last->stretch.span.start_ns;
        lane->waits.count--;
    }
    enum part part = stint->type == STINT_GAP ? PART_NONE
                                              : part_of(kind_meaning(scan->linker->trace, stint->call.kind),
                                                        stretch, stint->call.span, scan->linker->links->range);
    lane->calls |= stint->type != STINT_GAP;
    return vec_push(&lane->waits, (struct found){{stretch, stint->call.kind}, part});
}

static bool note_entry(struct scan *scan, uint32_t id, const struct stint *stint) {
    struct lane_scan *lane = &scan->lanes[id];
    struct span span = stint->interval.span;
    enum part part = kind_meaning(scan->linker->trace, stint->interval.kind).part;
    note_caller(scan, stint);
    if (span.start_ns < scan->linker->links->range.start_ns) return true;
    if ((part == PART_UNLOCK || part == PART_SIGNAL || part == PART_FORK || part == PART_PARALLEL ||
         part == PART_LAUNCH) &&
        !vec_push(&lane->deeds, (struct deed){span.start_ns, 0, id, part}))
        return false;
    return span_ns(span) || stint->call.kind != stint->interval.kind || add_wait(scan, lane, stint);
}

/* Waiting that nothing follows, and the frames that close around it, hold up nobody. */
static bool gets_something_done(const struct links *links, const struct stint *stint) {
    const struct trace *trace = links->trace;
    if (stint->call.kind != NO_ID)
        return kind_meaning(trace, stint->call.kind).class == CLASS_COMMUNICATION &&
               stint->call.span.end_ns <= links->range.end_ns;
    struct meaning meaning = kind_meaning(trace, stint_owner(links, stint));
    return meaning.part == PART_WRAPPER
               ? span_ns(stint->interval.span) >= max64(links->least_gap_ns, span_ns(links->range) / 500)
               : meaning.part != PART_TRACER;
}

static void scan_lane(void *context, size_t index, unsigned worker) {
    (void)worker;
    struct scan *scan = context;
    struct links *links = scan->linker->links;
    const struct trace *trace = links->trace;
    uint32_t id = (uint32_t)index;
    struct lane_scan *lane = &scan->lanes[id];
    if ((trace->lanes.at[id].role != ROLE_THREAD && !links->lanes.at[id].threads.count) ||
        links->lanes.at[id].pool != NO_ID)
        return;
    struct stints stints;
    int64_t last_ns = INT64_MIN, end_ns = INT64_MIN;
    bool whole = stints_start(&stints, trace, id, links->range) &&
                 vec_push(&lane->waits,
                          (struct found){{{links->range.start_ns, links->range.start_ns}, NO_ID}, PART_NONE});
    for (struct stint stint; whole && !cancelled(scan->linker->cancel) && stints_next(&stints, &stint);) {
        struct span span = stint.interval.span;
        if (stint.type == STINT_ENTER) {
            whole = note_entry(scan, id, &stint);
            continue;
        }
        if (stint.type == STINT_STAY && gets_something_done(links, &stint)) last_ns = span.end_ns;
        if (stint.type == STINT_STAY && stint.call.kind == NO_ID)
            end_ns = span.end_ns;
        else if (stint.type == STINT_STAY || scan->every_gap || span_ns(span) >= links->least_gap_ns ||
                 span.start_ns == links->range.start_ns || span.end_ns == links->range.end_ns)
            whole = add_wait(scan, lane, &stint);
    }
    stints_end(&stints);
    /* A helper that never waits has no dealings with the others. */
    if (trace->lanes.at[id].helper && !lane->calls && !links->lanes.at[id].launches.count &&
        !links->lanes.at[id].threads.count)
        lane->waits.count = lane->deeds.count = 0;
    else if (scan->feeds && !trace->lanes.at[id].stream && !links->lanes.at[id].launches.count)
        links->lanes.at[id].last_ns = INT64_MIN; /* a library's thread in the background holds up nobody */
    else
        links->lanes.at[id].last_ns = last_ns == INT64_MIN && !lane->calls ? end_ns : last_ns;
    if (!whole) scan->failed = true;
}

static bool gather(struct linker *linker, const struct scan *scan) {
    struct links *links = linker->links;
    size_t count = 1;
    for (size_t id = 0; id < links->lanes.count; id++)
        count += scan->lanes[id].waits.count;
    if (count >= NO_ID || !vec_reserve(&links->waits, count) || !vec_reserve(&linker->facts, count))
        return false;
    for (uint32_t id = 0; id < links->lanes.count; id++) {
        const struct lane_scan *lane = &scan->lanes[id];
        links->last_ns = max64(links->last_ns, links->lanes.at[id].last_ns);

        links->lanes.at[id].first_wait = (uint32_t)links->waits.count;
        links->lanes.at[id].wait_count = (uint32_t)lane->waits.count;
        vec_each (found, &lane->waits) {
            links->waits.at[links->waits.count++] =
                (struct wait){.span = found->stretch.span, .lane = id, .kind = found->stretch.kind};
            linker->facts.at[linker->facts.count++] =
                (struct wait_facts){.latest_ns = INT64_MIN, .part = found->part};
        }
        if (!vec_push(&linker->first_deeds, (uint32_t)linker->deeds.count) ||
            (lane->deeds.count && !vec_append(&linker->deeds, lane->deeds.at, lane->deeds.count)))
            return false;
    }
    linker->scanned = (uint32_t)links->waits.count;
    return vec_push(&linker->first_deeds, (uint32_t)linker->deeds.count);
}

static struct deed *deed_at(const struct linker *linker, uint32_t lane, int64_t time_ns) {
    uint32_t deed = linker_deed_from(linker, lane, time_ns), end = linker->first_deeds.at[lane + 1];
    while (deed < end && linker->deeds.at[deed].time_ns == time_ns && linker->deeds.at[deed].object)
        deed++;
    return deed < end && linker->deeds.at[deed].time_ns == time_ns ? &linker->deeds.at[deed] : NULL;
}

static void take_objects(struct linker *linker) {
    each_edge (edge, i, linker->trace, THREAD_EDGES) {
        if (edge.type != EDGE_OBJECT || !edge.object) continue;
        struct deed *deed = deed_at(linker, edge.from.lane, edge.from.time_ns);
        uint32_t wait = deed ? NO_ID : links_wait_at(linker->links, edge.from.lane, edge.from.time_ns);
        if (deed) deed->object = (uint64_t)edge.object;
        if (wait != NO_ID)
            *(linker->facts.at[wait].object ? &linker->facts.at[wait].mutex : &linker->facts.at[wait].object) =
                (uint64_t)edge.object;
    }
}

void linker_scan_lanes(struct linker *linker) {
    const struct trace *trace = linker->trace;
    struct links *links = linker->links;
    int64_t length_ns = span_ns(links->range);
    struct scan scan = {.linker = linker,
                        .lanes = allocate(trace->lanes.count, sizeof *scan.lanes),
                        .callers = allocate(trace->kinds.count, sizeof *scan.callers)};
    links->least_gap_ns = max64(min64(LONGEST_TINY_GAP_NS, length_ns / 1000), length_ns / MOST_GAPS + 1);
    linker->communicates = message_count(trace);
    vec_each (lane, &links->lanes)
        scan.feeds |= lane->launches.count > 0;
    scan.every_gap = links->has_devices || edge_count(trace, WORK_EDGES);
    vec_each (
        kind,
        &trace->kinds) { /* A worker's wait between two parallel regions may be no call, and as short as any. */
        scan.every_gap |= kind->meaning.part == PART_PARALLEL;
        linker->communicates |= kind->meaning.class == CLASS_COMMUNICATION;
    }
    if (scan.lanes && scan.callers) parallel_for(trace->lanes.count, trace_workers(trace), scan_lane, &scan);
    linker->failed = !scan.lanes || !scan.callers || scan.failed || !gather(linker, &scan);
    for (size_t kind = 0; !linker->failed && kind < trace->kinds.count; kind++)
        links->helpers.at[kind] = scan.callers[kind] == MANY_CALLERS;
    if (!linker->failed) take_objects(linker);
    for (size_t id = 0; scan.lanes && id < trace->lanes.count; id++) {
        vec_free(&scan.lanes[id].waits);
        vec_free(&scan.lanes[id].deeds);
    }
    free(scan.lanes);
    free((void *)scan.callers);
}
