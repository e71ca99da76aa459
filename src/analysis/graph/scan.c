/* scan.c - goes through each lane once for its waits and its actions. */
#include "analysis/graph/activity.h"
#include "analysis/graph/linker.h"
#include "model/facts/states.h"
#include "model/intervals/arguments.h"

enum {
    BYTES_A_WAIT = 280, /* the least that a graph needs while it is built */
    WAITS_A_CHECK = 1 << 20,
    FIRST_WAITS = 64,
};

typedef VEC(struct wait) wait_vec;

struct scan {
    struct linker *linker;
    wait_vec *waits;      /* for each lane */
    size_t first;         /* of the lanes that are being scanned */
    _Atomic size_t count; /* about, of all waits so far */
    bool has_regions; /* a worker's wait between two parallel regions may be no call, and as short as any gap */
};

/* Gives up as soon as they are too many for a graph that fits in memory. */
static void count_waits_in(struct scan *scan, size_t more) {
    size_t before = atomic_fetch_add(&scan->count, more), all = before + more;
    if (all / WAITS_A_CHECK > before / WAITS_A_CHECK)
        linker_expect_memory(scan->linker, all * (BYTES_A_WAIT - sizeof(struct wait)));
}

/* A time slice ends in a meeting, whose calls count as ended there. */
static struct span span_of_call(const struct graph *graph, const struct interval *call) {
    return graph->range.end_ns < graph->whole.end_ns &&
                   part_is_meeting(kind_meaning(graph->trace, call->kind).part)
               ? (struct span){call->span.start_ns, min64(call->span.end_ns, graph->range.end_ns)}
               : call->span;
}

/* A call that holds work waits in only one of its stretches: for a lock before it, for the others after it. */
static enum part part_in_stretch(enum part part, struct span stretch, struct span call, struct span range) {
    bool first = stretch.start_ns == max64(call.start_ns, range.start_ns), last = stretch.end_ns == call.end_ns;
    /* One that outlasts the range is not ended in it, but entering a barrier may have let others go. */
    if (call.end_ns > range.end_ns && stretch.end_ns == range.end_ns)
        return part == PART_BARRIER ? PART_BARRIER : PART_WRAPPER;
    switch (part) {
    case PART_CRITICAL: return first ? PART_LOCK : PART_UNLOCK;
    case PART_PARALLEL: return last ? PART_PARALLEL : PART_FORK;
    case PART_BARRIER: return last ? PART_BARRIER : PART_NONE;
    default: return part;
    }
}

static void add_wait(struct scan *scan, uint32_t lane, const struct piece *piece) {
    const struct graph *graph = scan->linker->graph;
    /* A stream that is seen to wait is idle like any other. */
    const struct interval *call = piece->call && graph->trace->lanes.at[lane].stream &&
                                          kind_meaning(graph->trace, piece->call->kind).class == CLASS_WAIT
                                      ? NULL
                                      : piece->call;
    struct wait wait = wait_of(piece->span, lane, call ? call->kind : NO_ID),
                *last = &vec_last(&scan->waits[lane]);
    if (last->kind == wait.kind && last->span.end_ns == wait.span.start_ns &&
        (!call || wait.span.start_ns > call->span.start_ns)) {
        wait.span.start_ns = last->span.start_ns;
        scan->waits[lane].count--;
    } else if (scan->waits[lane].count % WAITS_A_CHECK == 0) {
        count_waits_in(scan, WAITS_A_CHECK);
    }
    if (call) {
        struct item item;
        wait.part = (uint8_t)part_in_stretch(kind_meaning(graph->trace, call->kind).part, wait.span,
                                             span_of_call(graph, call), graph->range);
        wait.caller = call > piece->stack ? call[-1].kind : NO_ID;
        wait.timed_out =
            (wait.part == PART_CONDITION_WAIT || wait.part == PART_SEMAPHORE_WAIT || wait.part == PART_LOCK) &&
            item_near(graph->trace, lane, (uint32_t)(call - piece->stack), wait.span.end_ns - 1, 0, &item) &&
            item_timed_out(graph->trace, &item);
    }
    LINKER_PUSH(scan->linker, &scan->waits[lane], wait);
}

static void note_entry(struct scan *scan, uint32_t lane, const struct piece *piece) {
    const struct interval *entered = &piece->stack[piece->depth - 1];
    enum part part = kind_meaning(scan->linker->trace, entered->kind).part;
    if (!part && !piece->call) return;
    if (piece->span.start_ns < scan->linker->graph->range.start_ns) return;
    if (part == PART_UNLOCK || part == PART_SIGNAL || part == PART_SEMAPHORE_POST || part == PART_FORK ||
        part == PART_PARALLEL || part == PART_LAUNCH ||
        (part == PART_TAKE && !kind_is_sampled(&scan->linker->trace->kinds.at[entered->kind])))
        LINKER_PUSH(scan->linker, &scan->linker->lanes[lane].actions,
                    (struct action){piece->span.start_ns, 0, lane, part});
    if (!span_ns(piece->span) && piece->call == entered) add_wait(scan, lane, piece);
}

/* Waiting that nothing follows, and the frames that close around it, hold up nobody. A sleep counts where it
 * may stand for a function's work. */
static bool gets_something_done(const struct graph *graph, uint32_t lane, const struct piece *piece) {
    struct meaning meaning =
        kind_meaning(graph->trace, (piece->call ? piece->call : &piece->stack[piece->depth - 1])->kind);
    if (piece->call)
        return meaning.part == PART_SLEEP ? meaning.class == CLASS_WORK && piece->call > piece->stack
                                          : meaning.class != CLASS_WAIT &&
                                                span_of_call(graph, piece->call).end_ns <= graph->range.end_ns;
    if (meaning.part != PART_WRAPPER) return meaning.part != PART_TRACER;
    return state_count(graph->trace, lane) ||
           span_ns(piece->span) >= part_of_ns(span_ns(graph->whole), NOTABLE_SHARE / 10);
}

/* On a pool's thread, it is one unless it lies within a round. `round` only moves on. */
static bool gap_is_wait(const struct scan *scan, uint32_t lane, struct span gap, size_t *round) {
    const struct graph *graph = scan->linker->graph;
    if (gap.start_ns == graph->range.start_ns || gap.end_ns == graph->range.end_ns) return true;
    if (graph->lanes.at[lane].pool != NO_ID) {
        const span_vec *rounds = &scan->linker->lanes[graph->lanes.at[lane].pool].rounds;
        while (*round < rounds->count && rounds->at[*round].end_ns < gap.start_ns)
            ++*round;
        if (*round < rounds->count && rounds->at[*round].start_ns <= gap.end_ns)
            return gap.start_ns <= rounds->at[*round].start_ns || gap.end_ns >= rounds->at[*round].end_ns;
    }
    return span_ns(gap) >= graph->least_gap_ns || scan->has_regions || graph->trace->lanes.at[lane].stream;
}

/* A pool's own lane waits for its threads in each round, and idles between them. */
static void scan_pool(struct scan *scan, uint32_t lane) {
    struct graph *graph = scan->linker->graph;
    int64_t now_ns = graph->range.start_ns;
    const struct interval *call = graph->lanes.at[lane].calls.at;
    vec_each (round, &scan->linker->lanes[lane].rounds) {
        while (call->span.end_ns < round->end_ns)
            call++;
        if (round->start_ns > now_ns) add_wait(scan, lane, &(struct piece){.span = {now_ns, round->start_ns}});
        LINKER_PUSH(scan->linker, &scan->waits[lane], wait_of(*round, lane, call->kind));
        graph->lanes.at[lane].last_ns = now_ns = round->end_ns;
    }
    if (now_ns < graph->range.end_ns)
        add_wait(scan, lane, &(struct piece){.span = {now_ns, graph->range.end_ns}});
}

/* No gap inside a round is a wait, so of a pool's thread only the last chunk of each is read. Returns where
 * that begins; or `now_ns` if it is not ahead. */
static int64_t last_chunk_of_round(const struct scan *scan, uint32_t lane, int64_t now_ns, size_t *round) {
    const struct graph *graph = scan->linker->graph;
    const span_vec *rounds = &scan->linker->lanes[graph->lanes.at[lane].pool].rounds;
    while (*round < rounds->count && rounds->at[*round].end_ns < now_ns)
        ++*round;
    if (*round == rounds->count || rounds->at[*round].start_ns >= now_ns) return now_ns;
    struct cursor cursor = cursor_seek(graph->trace, lane, 0, rounds->at[*round].end_ns);
    for (struct interval chunk;
         cursor_previous(&cursor) && cursor_peek(&cursor, &chunk) && chunk.span.start_ns > now_ns;)
        if (span_ns(chunk.span)) return chunk.span.start_ns;
    return now_ns;
}

static void scan_lane(void *context, size_t index, unsigned worker) {
    (void)worker;
    struct scan *scan = context;
    struct graph *graph = scan->linker->graph;
    uint32_t id = (uint32_t)(scan->first + index);
    struct graph_lane *lane = &graph->lanes.at[id];
    int64_t last_ns = lane->last_ns = scan->linker->lanes[id].queued_ns = INT64_MIN, work_ns = 0;
    if (!graph_has_lane(graph, id) || (graph->trace->lanes.at[id].role != ROLE_THREAD && !lane->calls.count))
        return;
    /* Growing from nothing takes the heap's lock so often that threads which scan short lanes wait for it. */
    if (!vec_reserve(&scan->waits[id], (size_t)min64(graph->trace->lanes.at[id].count + 2, FIRST_WAITS)))
        scan->linker->failed = true;
    LINKER_PUSH(scan->linker, &scan->waits[id],
                wait_of((struct span){graph->range.start_ns, graph->range.start_ns}, id, NO_ID));
    if (!scan->waits[id].count) return;
    if (lane->calls.count) {
        scan_pool(scan, id);
        return;
    }
    struct activity activity;
    size_t round = 0;
    bool started = activity_start(&activity, graph, id, graph->range);
    for (struct piece piece; started && !scan->linker->failed && !cancelled(scan->linker->cancel) &&
                             activity_next(&activity, INT64_MAX, &piece);) {
        if (piece.type == PIECE_ENTER) {
            note_entry(scan, id, &piece);
            continue;
        }
        if (piece.type == PIECE_GAP ? gap_is_wait(scan, id, piece.span, &round) : piece.call != NULL)
            add_wait(scan, id, &piece);
        if (piece.type == PIECE_GAP) continue;
        bool counts = gets_something_done(graph, id, &piece);
        if (counts) last_ns = piece.span.end_ns;
        if (!piece.call || (counts && class_busy(kind_meaning(graph->trace, piece.call->kind).class)))
            work_ns += span_ns(piece.span);
        int64_t ahead_ns =
            lane->pool == NO_ID ? piece.span.end_ns : last_chunk_of_round(scan, id, piece.span.end_ns, &round);
        if (ahead_ns == piece.span.end_ns) continue;
        activity_end(&activity);
        started = activity_start(&activity, graph, id, (struct span){ahead_ns, graph->range.end_ns});
    }
    activity_end(&activity);
    count_waits_in(scan, scan->waits[id].count % WAITS_A_CHECK);
    lane->last_ns = last_ns;
    lane->work_ns = lane->pool == NO_ID || !graph->trace->lanes.at[id].row_count
                        ? work_ns
                        : row_covered_ns(graph->trace, id, 0, graph->range);
    if (!started) scan->linker->failed = true;
}

/* An object belongs to the call that begins at its time. An edge from a thread to itself says that nobody has
 * ended its wait. */
static void apply_records(struct linker *linker) {
    each_edge_in_scope (edge, i, linker, THREAD_EDGES) {
        struct linked_lane *lane = &linker->lanes[edge.from.lane];
        if (edge.type == EDGE_WAKE && edge.from.lane == edge.to.lane && span_ns(edge_span(edge)) > 0) {
            uint32_t id = linker_wait_at(linker, edge.to.lane, edge.to.time_ns - 1);
            if (id != NO_ID) linker->waits.at[id].timed_out = true;
        }
        if (edge.type != EDGE_OBJECT || !edge.object) continue;
        size_t at = FIRST_WHERE(j, 0, lane->actions.count, lane->actions.at[j].time_ns >= edge.from.time_ns);
        while (at < lane->actions.count && lane->actions.at[at].time_ns == edge.from.time_ns &&
               lane->actions.at[at].object)
            at++;
        uint32_t id = linker_wait_at(linker, edge.from.lane, edge.from.time_ns);
        if (at < lane->actions.count && lane->actions.at[at].time_ns == edge.from.time_ns)
            lane->actions.at[at].object = (uint64_t)edge.object;
        else if (id != NO_ID)
            *(linker->waits.at[id].object ? &linker->waits.at[id].mutex : &linker->waits.at[id].object) =
                (uint64_t)edge.object;
    }
}

/* A few lanes at a time, so that their own lists and the common one are not both whole at once. */
void linker_scan_lanes(struct linker *linker) {
    enum { BATCHES = 8 };
    const struct trace *trace = linker->trace;
    const struct graph *graph = linker->graph;
    int64_t batch_count = trace->count / BATCHES / (graph->communicator ? graph->communicator->size : 1);
    struct scan scan = {linker, linker_allocate(linker, trace->lanes.count, sizeof *scan.waits)};
    vec_each (kind, &trace->kinds)
        scan.has_regions |= kind->meaning.part == PART_PARALLEL;
    for (size_t end = 0; scan.waits && end < trace->lanes.count; scan.first = end) {
        for (int64_t count = 0;
             end < trace->lanes.count &&
             (count < batch_count || (end - scan.first) % graph->workers || end == scan.first);
             end++)
            count += graph_has_lane(graph, (uint32_t)end) ? trace->lanes.at[end].count : 0;
        parallel_for(end - scan.first, graph->workers, scan_lane, &scan);
        for (size_t id = scan.first; id < end; id++) {
            linker->lanes[id].first_wait = linker->lanes[id].recent_wait = linker->scanned;
            if (linker->scanned >= NO_ID / 4 ||
                !vec_append(&linker->waits, scan.waits[id].at, scan.waits[id].count))
                linker->failed = true;
            linker->lanes[id].end_wait = linker->scanned = (uint32_t)linker->waits.count;
            vec_free(&scan.waits[id]);
        }
    }
    free(scan.waits);
    if (!linker->failed) apply_records(linker);
}
