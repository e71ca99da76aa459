/* sweep.c - goes through time with all lanes at once, and charges idle capacity to what was going on.
 *
 * Each lane is first reduced to bursts: neighbours of one kind with only tiny gaps between them. Those gaps
 * are granularity, and the sweep itself then has far fewer events than the trace has intervals. */
#include "analysis/ledger.h"
#include "model/walk.h"

enum { LONGEST_TINY_GAP_NS = 100000, GRANULAR_INTERVALS = 8 };

struct runner {
    uint32_t lane;
    struct walk walk;
    struct interval burst, ahead; /* `ahead` has no kind after the last piece */
    bool inside;
    struct cursor phase; /* the first that is not over; its row is NULL if the group has no phases */
    int64_t phase_shift_ns;
    struct episode fine; /* the granular stretch so far */
    uint32_t fine_kind;
    int64_t last_ns;              /* the length of the last piece */
    struct interval task;         /* the outermost interval that it was last found in */
    struct runner *older, *newer; /* among those that are working, by start */
};

struct sweep {
    struct ledger *ledger;
    const struct trace *trace;
    uint32_t group;
    int64_t capacity, tiny_gap_ns;
    VEC(struct runner) runners;
    keyed_vec heap;
    keyed_vec arrivals; /* messages to this group by time of receipt, where receiving blocks no thread */

    int64_t now_ns, counts[CLASS_COUNT];
    int64_t *last_with;                /* for each n, when n or more threads last worked */
    struct runner *newest, *collector; /* the last to start working, and the last to enter overhead */
    uint32_t last_kind;                /* of the last to stop working */

    bool open;
    struct cause cause;
    struct episode episode;
    int64_t rivals_ns; /* of other kinds than the leading one */
    int64_t lead_ns;   /* of the cause's kind, in a vote for the one that most of a serial episode goes to */
};

static enum class class_of(const struct sweep *sweep, uint32_t kind) {
    return sweep->trace->kinds.at[kind].class;
}

static void end_fine(struct sweep *sweep, struct runner *runner) {
    if (runner->fine.intervals >= GRANULAR_INTERVALS)
        ledger_charge(sweep->ledger, CAUSE(FINDING_GRANULARITY, runner->fine_kind), runner->fine);
    runner->fine.intervals = 0;
}

/* Whether a gap in the runner's work is too short to be anything but the cost of changing intervals. */
static inline bool is_tiny(const struct sweep *sweep, struct runner *runner, struct span gap) {
    if (span_ns(gap) > sweep->tiny_gap_ns) return false;
    for (; runner->phase.row && cursor_valid(&runner->phase); cursor_next(&runner->phase)) {
        int64_t end_ns = cursor_interval(&runner->phase).span.end_ns + runner->phase_shift_ns;
        if (end_ns >= gap.start_ns) return end_ns > gap.end_ns || !span_ns(gap);
    }
    return true;
}

static inline void note_gap(struct sweep *sweep, struct runner *runner, struct span gap) {
    if (span_ns(gap) * 2 < runner->last_ns) return;
    struct episode *fine = &runner->fine;
    if (!fine->intervals) {
        *fine = (struct episode){.span.start_ns = gap.start_ns - runner->last_ns,
                                 .lane = runner->lane,
                                 .other = NO_ID,
                                 .group = sweep->group};
        runner->fine_kind = runner->burst.kind;
    }
    fine->span.end_ns = gap.end_ns;
    fine->lost_ns += span_ns(gap);
    fine->work_ns += runner->last_ns;
    fine->intervals++;
}

static inline void look_ahead(struct runner *runner) {
    if (!walk_next(&runner->walk, &runner->ahead)) runner->ahead.kind = NO_ID;
}

static bool next_burst(struct sweep *sweep, struct runner *runner) {
    if (runner->ahead.kind == NO_ID) return false;
    struct interval *burst = &runner->burst, *ahead = &runner->ahead;
    *burst = *ahead;
    do {
        burst->span.end_ns = ahead->span.end_ns;
        runner->last_ns = span_ns(ahead->span);
        look_ahead(runner);
        struct span gap = {burst->span.end_ns, ahead->span.start_ns};
        if (ahead->kind == NO_ID || class_of(sweep, burst->kind) != CLASS_WORK ||
            class_of(sweep, ahead->kind) != CLASS_WORK || !is_tiny(sweep, runner, gap)) {
            end_fine(sweep, runner);
            break;
        }
        note_gap(sweep, runner, gap);
        burst->span.end_ns = gap.end_ns;
    } while (ahead->kind == burst->kind && !cancelled(sweep->ledger->cancel));
    return true;
}

/* A process that idles until a message comes has been waiting for its sender until that sent it. */
static void charge_late_message(struct sweep *sweep) {
    const struct trace *trace = sweep->trace;
    struct episode *gap = &sweep->episode;
    size_t index = search_keyed(sweep->arrivals.at, sweep->arrivals.count, gap->span.end_ns + 1);
    if (!index || sweep->arrivals.at[index - 1].key <= gap->span.start_ns ||
        gap->span.end_ns == sweep->ledger->range.end_ns)
        return;
    const struct message *message = &trace->annex->messages.at[sweep->arrivals.at[index - 1].value];
    struct span flight = message_span(trace, message);
    if (flight.start_ns <= gap->span.start_ns || (gap->span.end_ns - flight.end_ns) * 4 > span_ns(gap->span))
        return;
    struct episode late = {{gap->span.start_ns, min64(flight.start_ns, gap->span.end_ns)},
                           .lane = message->send.lane,
                           .other = message->receive.lane,
                           .group = sweep->group};
    late.lost_ns = (int64_t)((int128)gap->lost_ns * span_ns(late.span) / span_ns(gap->span));
    ledger_charge(sweep->ledger,
                  (struct cause){FINDING_LATE_SENDER, NO_ID, NO_ID, message->name, message->send.group,
                                 message->receive.group},
                  late);
    gap->lost_ns -= late.lost_ns;
    gap->span.start_ns = late.span.end_ns;
}

static void close_episode(struct sweep *sweep) {
    if (!sweep->open) return;
    sweep->open = false;
    if (sweep->cause.type == FINDING_GAP) {
        sweep->cause.second_kind = sweep->newest ? sweep->newest->burst.kind : NO_ID;
        charge_late_message(sweep);
    }
    ledger_charge(sweep->ledger, sweep->cause, sweep->episode);
}

/* The outermost interval that the runner is in, short of one that wraps nearly its whole lane. */
static struct interval task_of(const struct sweep *sweep, struct runner *runner, int64_t time_ns) {
    const struct lane *lane = &sweep->trace->lanes.at[runner->lane];
    if (time_ns < runner->task.span.end_ns) return runner->task;
    for (size_t row = 0; row + 1 < lane->rows.count; row++) {
        struct cursor cursor = row_seek(lane->rows.at[row], time_ns - lane->shift_ns);
        struct interval task;
        if (!cursor_before(&cursor, time_ns - lane->shift_ns + 1, &task)) break;
        task.span = span_shift(task.span, lane->shift_ns);
        if (lane->rows.at[row]->count > 1 || span_ns(task.span) < sweep->trace->extent_ns / 20 * 19)
            return runner->task = task;
    }
    return runner->burst;
}

/* What the idle capacity is waiting for from that time on; false if nothing stands out. */
static bool present_cause(const struct sweep *sweep, int64_t time_ns, struct cause *cause, uint32_t *lane) {
    int64_t working = sweep->counts[CLASS_WORK];
    struct runner *culprit = working ? sweep->newest : sweep->counts[CLASS_OVERHEAD] ? sweep->collector : NULL;
    *lane = culprit ? culprit->lane : NO_ID;
    if (!culprit) {
        *cause = CAUSE(FINDING_GAP, sweep->last_kind);
        return true;
    }
    /* Stragglers began while at least twice as many were working, and have been left behind. */
    int64_t crowded_ns = working && 2 * working <= sweep->capacity ? sweep->last_with[2 * working] : INT64_MIN;
    struct interval task = crowded_ns > INT64_MIN ? task_of(sweep, culprit, time_ns) : culprit->burst;
    if (crowded_ns <= task.span.start_ns) task = culprit->burst;
    bool left_behind = crowded_ns > task.span.start_ns;
    *cause = CAUSE(!working ? FINDING_RUNTIME : left_behind ? FINDING_STRAGGLER : FINDING_SERIAL, task.kind);
    return working <= 1 || left_behind;
}

static void advance(struct sweep *sweep, int64_t until_ns) {
    struct span stretch = {sweep->now_ns, until_ns};
    if (span_ns(stretch) <= 0) return;
    sweep->now_ns = until_ns;
    int64_t idle = sweep->capacity;
    for (size_t i = 0; i < CLASS_COUNT; i++)
        idle -= sweep->counts[i];
    struct cause cause;
    uint32_t lane;
    bool charged = idle > 0 && present_cause(sweep, stretch.start_ns, &cause, &lane);
    bool continues =
        charged && cause.type == sweep->cause.type &&
        (cause.type == FINDING_STRAGGLER || (cause.type == FINDING_SERIAL && lane == sweep->episode.lane) ||
         cause.kind == sweep->cause.kind);
    if (!continues) close_episode(sweep);
    if (!charged) return;
    if (!sweep->open) sweep->episode = (struct episode){.span = stretch, .other = NO_ID, .group = sweep->group};
    /* Of stragglers, the last one left is the one to name. */
    bool rival = sweep->open && cause.type == FINDING_SERIAL && cause.kind != sweep->cause.kind;
    sweep->rivals_ns = (sweep->open ? sweep->rivals_ns : 0) + (rival ? span_ns(stretch) : 0);
    sweep->episode.mixed = sweep->rivals_ns > (until_ns - sweep->episode.span.start_ns) / 10;
    sweep->lead_ns = (sweep->open ? sweep->lead_ns : 0) + (rival ? -span_ns(stretch) : span_ns(stretch));
    if (!rival || sweep->lead_ns < 0) sweep->cause = cause;
    sweep->lead_ns = llabs(sweep->lead_ns);
    sweep->open = true;
    sweep->episode.lane = lane;
    sweep->episode.span.end_ns = until_ns;
    sweep->episode.lost_ns = sum64(sweep->episode.lost_ns, product64(idle, span_ns(stretch)));
}

static void charge_runtime(struct sweep *sweep, const struct runner *runner) {
    struct cause cause = CAUSE(FINDING_RUNTIME, runner->burst.kind);
    const struct schema *schema = sweep->trace->lanes.at[runner->lane].schema;
    struct item item;
    if (schema->count && schema->columns[0].type == COLUMN_CAUSE &&
        trace_item_at(sweep->trace, runner->lane, runner->burst.span.start_ns, &item))
        cause.text = (uint32_t)item_column(sweep->trace, &item, COLUMN_CAUSE) - 1;
    ledger_charge(sweep->ledger, cause,
                  (struct episode){runner->burst.span, span_ns(runner->burst.span), runner->lane, NO_ID,
                                   .group = sweep->group});
}

static void enter(struct sweep *sweep, struct runner *runner) {
    enum class class = class_of(sweep, runner->burst.kind);
    sweep->counts[class]++;
    if (class == CLASS_OVERHEAD) sweep->collector = runner;
    if (class == CLASS_OVERHEAD || class == CLASS_WAIT) charge_runtime(sweep, runner);
    if (class != CLASS_WORK) return;
    runner->older = sweep->newest;
    runner->newer = NULL;
    if (sweep->newest) sweep->newest->newer = runner;
    sweep->newest = runner;
}

static void leave(struct sweep *sweep, struct runner *runner) {
    enum class class = class_of(sweep, runner->burst.kind);
    if (class == CLASS_WORK) {
        sweep->last_with[sweep->counts[class]] = sweep->now_ns;
        sweep->last_kind = runner->burst.kind;
        if (runner->older) runner->older->newer = runner->newer;
        if (runner->newer)
            runner->newer->older = runner->older;
        else
            sweep->newest = runner->older;
    }
    sweep->counts[class]--;
    if (runner != sweep->collector) return;
    sweep->collector = NULL;
    for (size_t i = 0; sweep->counts[CLASS_OVERHEAD] && !sweep->collector && i < sweep->runners.count; i++) {
        struct runner *other = &sweep->runners.at[i];
        if (other != runner && other->inside && class_of(sweep, other->burst.kind) == CLASS_OVERHEAD)
            sweep->collector = other;
    }
}

static void run(struct sweep *sweep) {
    heap_build(&sweep->heap);
    while (sweep->heap.count && !cancelled(sweep->ledger->cancel)) {
        struct keyed *next = sweep->heap.at;
        struct runner *runner = &sweep->runners.at[next->value];
        advance(sweep, next->key);
        if (runner->inside) {
            leave(sweep, runner);
            runner->inside = false;
            if (!next_burst(sweep, runner)) {
                heap_pop(&sweep->heap);
                continue;
            }
        }
        if ((runner->inside = runner->burst.span.start_ns == sweep->now_ns)) enter(sweep, runner);
        next->key = runner->inside ? runner->burst.span.end_ns : runner->burst.span.start_ns;
        heap_sink(&sweep->heap);
    }
    advance(sweep, sweep->ledger->range.end_ns);
    close_episode(sweep);
}

static bool add_runners(struct sweep *sweep, const uint32_t *lanes, size_t count) {
    const struct lane *phases = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct lane *lane = &sweep->trace->lanes.at[lanes[i]];
        if (lane->phases && lane->rows.count) phases = lane;
        if (!lane_works(lane)) continue;
        if (!vec_extend(&sweep->runners, sweep->runners.count + 1)) return false;
        struct runner *runner = &vec_last(&sweep->runners);
        runner->lane = lanes[i];
        if (phases && phases->group == lane->group) {
            runner->phase = row_seek(phases->rows.at[0], sweep->now_ns - phases->shift_ns);
            runner->phase_shift_ns = phases->shift_ns;
        }
        if (!walk_start(&runner->walk, lane, sweep->ledger->range)) return false;
        look_ahead(runner);
        if (next_burst(sweep, runner) &&
            !vec_push(&sweep->heap, (struct keyed){runner->burst.span.start_ns, sweep->runners.count - 1}))
            return false;
    }
    if (!(sweep->last_with = allocate(sweep->runners.count + 1, sizeof *sweep->last_with))) return false;
    for (size_t n = 0; n <= sweep->runners.count; n++)
        sweep->last_with[n] = INT64_MIN;
    return true;
}

static void sweep_lanes(struct ledger *ledger, uint32_t group, keyed_vec *arrivals) {
    const struct trace *trace = ledger->trace;
    const struct group *own = group == NO_ID ? NULL : &trace->groups.at[group];
    struct sweep sweep = {ledger,
                          trace,
                          group,
                          own ? own->capacity : trace_capacity(trace),
                          min64(LONGEST_TINY_GAP_NS, span_ns(ledger->range) / 1000),
                          .now_ns = ledger->range.start_ns,
                          .last_kind = NO_ID};
    if (arrivals) sweep.arrivals = *arrivals;
    if (sort_keyed(sweep.arrivals.at, sweep.arrivals.count) &&
        add_runners(&sweep, trace->lane_order.at + (own ? own->first : 0),
                    own ? own->count : trace->lane_order.count))
        run(&sweep);
    else
        ledger->failed = true;
    vec_each (runner, &sweep.runners)
        walk_end(&runner->walk);
    vec_free(&sweep.runners);
    vec_free(&sweep.heap);
    free(sweep.last_with);
}

void ledger_sweep(struct ledger *ledger) {
    const struct trace *trace = ledger->trace;
    size_t working_groups = 0, threaded_groups = 0;
    vec_each (group, &trace->groups) {
        working_groups += group->capacity > 0;
        threaded_groups += group->capacity > 1;
    }
    /* Processes of one thread each are each other's partners; a process with threads is a team of its own. */
    if (working_groups < 2 || !threaded_groups) {
        if (working_groups) sweep_lanes(ledger, NO_ID, NULL);
        return;
    }
    keyed_vec *arrivals = allocate(trace->groups.count, sizeof *arrivals);
    ledger->failed |= !arrivals;
    for (size_t i = 0; arrivals && i < trace->annex->messages.count; i++) {
        const struct message *message = &trace->annex->messages.at[i];
        if (message->send.group != message->receive.group)
            ledger->failed |= !vec_push(&arrivals[message->receive.group],
                                        (struct keyed){message_span(trace, message).end_ns, i});
    }
    for (uint32_t group = 0; arrivals && group < trace->groups.count; group++) {
        if (trace->groups.at[group].capacity) sweep_lanes(ledger, group, &arrivals[group]);
        vec_free(&arrivals[group]);
    }
    free(arrivals);
}
