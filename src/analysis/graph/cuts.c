#include "analysis/graph/cuts.h"

#include "analysis/graph/constants.h"
#include "model/facts/edges.h"
#include "model/intervals/walk.h"

enum { MOST_TRIED = 16 }; /* meetings in a row, before a slice's worth is passed over */

/* A recorded collective. */
struct operation {
    struct span common; /* from the last arrival to the first exit */
    int64_t processes;
};

struct cutter {
    const struct trace *trace;
    const struct totals *totals;
    int64_t least_work_ns;            /* a thread with less is there for something else */
    VEC(struct operation) operations; /* in which all need all, by their last arrival */
    bool *meets;                      /* for each lane, in the meeting that is being tried */
    bool failed;
};

static bool keeps_state(const struct trace *trace, const struct totals *totals) {
    for (uint32_t kind = 0; kind < totals->kinds.count; kind++) {
        enum part part = kind_meaning(trace, kind).part;
        if (totals->kinds.at[kind].by_role[ROLE_THREAD].count &&
            (part == PART_LOCK || part == PART_READ_LOCK || part == PART_CRITICAL ||
             part == PART_CONDITION_WAIT || part == PART_SEMAPHORE_WAIT))
            return true;
    }
    each_edge (edge, id, trace, THREAD_EDGES)
        if (edge.type == EDGE_ACQUIRE) return true;
    return totals->devices.count;
}

/* Threads meet only within their process, and where addresses or teams are recorded, perhaps in several groups.
 */
static bool may_be_of_all(const struct trace *trace, uint32_t kind) {
    struct meaning meaning = kind_meaning(trace, kind);
    return part_is_meeting(meaning.part) && (meaning.class == CLASS_COMMUNICATION ||
                                             (trace->census.processes < 2 && !edge_count(trace, THREAD_EDGES)));
}

static int compare_operations(const void *a, const void *b) {
    return compare64(((const struct operation *)a)->common.start_ns,
                     ((const struct operation *)b)->common.start_ns);
}

static bool list_operations(struct cutter *cutter) {
    if (!vec_extend(&cutter->operations, collective_count(cutter->trace))) return false;
    each_edge (part, id, cutter->trace, COLLECTIVE_EDGES) {
        if (!cutter->operations.at) break;
        struct operation *own = &cutter->operations.at[part.operation];
        if (part.flow != FLOW_ALL_TO_ALL || !part.blocking) continue;
        own->common = own->processes++ ? (struct span){max64(own->common.start_ns, part.from.time_ns),
                                                       min64(own->common.end_ns, part.to.time_ns)}
                                       : edge_span(part);
    }
    vec_sort(&cutter->operations, compare_operations);
    return true;
}

/* Calls that only overlap may be of different communicators. Without records, the graph takes them for one too.
 * A record lies a little inside its call, so this narrows the stretch; to nothing if it is of no one operation.
 */
static struct span within_operation(const struct cutter *cutter, struct span common, int64_t processes) {
    size_t count = cutter->operations.count;
    for (size_t i = FIRST_WHERE(j, 0, count, cutter->operations.at[j].common.start_ns >= common.start_ns);
         i < count && cutter->operations.at[i].common.start_ns <= common.end_ns; i++)
        if (cutter->operations.at[i].processes >= processes)
            return span_clip(common, cutter->operations.at[i].common);
    return count ? (struct span){0} : common;
}

static int64_t busy_ns(const struct totals *totals, uint32_t lane) {
    return totals->lanes.at[lane].class_ns[CLASS_WORK] + totals->lanes.at[lane].class_ns[CLASS_OVERHEAD];
}

static bool lives_in(const struct lane *lane, struct span span) {
    return lane->role == ROLE_THREAD && !lane->helper && span_ns(span_clip(lane->life, span)) > 0;
}

static bool matters(const struct cutter *cutter, uint32_t lane, struct span span) {
    return lives_in(&cutter->trace->lanes.at[lane], span) &&
           busy_ns(cutter->totals, lane) > cutter->least_work_ns;
}

static bool is_busy(struct meaning meaning) {
    return class_busy(meaning.class);
}

/* A thread that waits for more than its team goes on with what it was doing before the cut. */
static bool is_under_way(struct meaning meaning) {
    return meaning.class != CLASS_WAIT || meaning.part == PART_IO || meaning.part == PART_BUFFER_WRITE ||
           meaning.part == PART_POLL || meaning.part == PART_SLEEP;
}

static bool does_any(struct cutter *cutter, uint32_t lane, struct span span, bool (*test)(struct meaning)) {
    struct walk walk;
    bool found = false;
    cutter->failed |= !walk_start(&walk, cutter->trace, lane, span);
    for (struct interval piece; !found && walk_next(&walk, &piece);)
        found = test(kind_meaning(cutter->trace, piece.kind));
    walk_end(&walk);
    return found;
}

/* A thread that idles through a whole slice would not be seen there as one that could take over work. */
static bool all_work_in(struct cutter *cutter, struct span slice) {
    vec_each (lane, &cutter->trace->lane_order)
        if (matters(cutter, *lane, slice) && !does_any(cutter, *lane, slice, is_busy)) return false;
    return true;
}

/* The longest stretch of the call in which the lane is in one of that kind too. */
static struct span longest_stay(struct cutter *cutter, uint32_t lane, struct interval call) {
    struct span longest = {0};
    struct walk walk;
    cutter->failed |= !walk_start(&walk, cutter->trace, lane, call.span);
    for (struct interval piece; walk_next(&walk, &piece);)
        if (piece.kind == call.kind && span_ns(piece.span) > span_ns(longest)) longest = piece.span;
    walk_end(&walk);
    return longest;
}

/* The stretch of one thread's call in which each process has a thread in that meeting, and the others idle. It
 * has no length if there is none. */
static struct span common_stretch(struct cutter *cutter, struct interval call) {
    const struct trace *trace = cutter->trace;
    int64_t processes = 0;
    vec_each (id, &trace->group_order) {
        const struct group *group = &trace->groups.at[*id];
        bool lives = false, meets = false;
        for (const uint32_t *lane = trace->lane_order.at + group->first;
             lane < trace->lane_order.at + group->first + group->count; lane++) {
            bool counts = lives_in(&trace->lanes.at[*lane], call.span);
            struct span stay = counts ? longest_stay(cutter, *lane, call) : (struct span){0};
            if ((cutter->meets[*lane] = span_ns(stay) > 0)) call.span = stay, meets = true;
            lives |= counts;
        }
        if (lives && !meets) return (struct span){0};
        processes += meets;
    }
    vec_each (lane, &trace->lane_order)
        if (!cutter->meets[*lane] && matters(cutter, *lane, call.span) &&
            does_any(cutter, *lane, call.span, is_under_way))
            return (struct span){0};
    return within_operation(cutter, call.span, processes);
}

struct doings {
    int64_t pieces, meetings;
};

/* In the range; none if the lane lives only for a small part of it. */
static struct doings count_doings(struct cutter *cutter, uint32_t id) {
    const struct lane *lane = &cutter->trace->lanes.at[id];
    struct span range = cutter->totals->range;
    struct doings doings = {0};
    if (!lives_in(lane, range) || span_ns(span_clip(lane->life, range)) < span_ns(range) / 2) return doings;
    struct walk walk;
    cutter->failed |= !walk_start(&walk, cutter->trace, id, range);
    for (struct interval piece; walk_next(&walk, &piece); doings.pieces++)
        doings.meetings += may_be_of_all(cutter->trace, piece.kind);
    walk_end(&walk);
    return doings;
}

/* That lane does about as much in each slice. Its first and last meeting may be start-up and shutdown, and are
 * left whole. */
static void cut_along(struct cutter *cutter, int64_vec *cuts, uint32_t lane, struct doings all,
                      int64_t wanted) {
    struct span range = cutter->totals->range;
    int64_t each = max64(all.pieces / wanted, 1), passed = 0, met = 0, tried = 0;
    struct walk walk;
    cutter->failed |= !walk_start(&walk, cutter->trace, lane, range);
    for (struct interval piece; --all.pieces >= each && walk_next(&walk, &piece);) {
        passed++;
        if (!may_be_of_all(cutter->trace, piece.kind) || ++met == 1 || met == all.meetings || passed < each)
            continue;
        struct span common = common_stretch(cutter, piece);
        if (span_ns(common) < 2 && ++tried < MOST_TRIED) continue;
        passed = tried = 0;
        if (span_ns(common) >= 2 &&
            all_work_in(cutter, (struct span){cuts->count ? vec_last(cuts) : range.start_ns, common.start_ns}))
            cutter->failed |= !vec_push(cuts, common.start_ns + 1);
    }
    walk_end(&walk);
    while (cuts->count && !all_work_in(cutter, (struct span){vec_last(cuts), range.end_ns}))
        cuts->count--;
}

bool cuts_find(int64_vec *cuts, const struct trace *trace, const struct totals *totals, int64_t wanted) {
    struct cutter cutter = {trace, totals};
    bool meets = false;
    for (uint32_t kind = 0; kind < trace->kinds.count; kind++)
        meets |= may_be_of_all(trace, kind);
    if (!meets || keeps_state(trace, totals)) return true;
    vec_each (lane, &trace->lane_order)
        cutter.least_work_ns =
            max64(cutter.least_work_ns, part_of_ns(busy_ns(totals, *lane), NEGLIGIBLE_SHARE));
    cutter.failed =
        !(cutter.meets = allocate(trace->lanes.count, sizeof *cutter.meets)) || !list_operations(&cutter);
    struct doings doings = {0};
    vec_each (lane, &trace->lane_order)
        if (!cutter.failed && !doings.meetings && (doings = count_doings(&cutter, *lane)).meetings)
            cut_along(&cutter, cuts, *lane, doings, wanted);
    vec_free(&cutter.operations);
    free(cutter.meets);
    return !cutter.failed;
}
