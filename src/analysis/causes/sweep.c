/* sweep.c - goes through time with all lanes at once, and charges idle capacity to what was going on.
 *
 * Each lane is first reduced to bursts: neighbours of one kind with only tiny gaps between them. Those gaps
 * are granularity, and the sweep itself then has far fewer events than the trace has intervals. */
#include "analysis/causes/losses.h"
#include "base/bounds.h"
#include "model/facts/unrecorded.h"
#include "model/intervals/walk.h"
#include "model/slots.h"

enum { LONGEST_TINY_GAP_NS = 100000, GRANULAR_INTERVALS = 8 };

/* What a lane is at: a class, or else blocked by another thread, which is as good as idle. */
enum { BLOCKED = CLASS_COUNT, STATES };

/* A lane; or, without one, the unrecorded stretches of an owner. */
struct runner {
    uint32_t lane, owner;
    struct walk walk;
    struct interval burst, ahead; /* `ahead` has no kind after the last piece */
    bool inside;
    struct cursor phase; /* after the present phase of its group; without a trace if that has none */
    int64_t phase_end_ns;
    struct episode fine; /* the granular stretch so far */
    uint32_t fine_kind;
    int64_t last_ns;              /* the length of the last piece */
    struct interval task;         /* the outermost interval that it was last found in */
    struct runner *older, *newer; /* among those in its state, by start */
};

struct sweep {
    struct losses *losses;
    const struct trace *trace;
    uint32_t team;
    int64_t capacity, tiny_gap_ns;
    VEC(struct runner) runners;
    keyed_vec heap;

    int64_t now_ns, counts[STATES], unseen;
    int64_t *last_with; /* for each n, when n or more threads last worked */
    struct runner *newest[STATES];

    uint32_t last_kind; /* of the last to stop working */

    bool open;
    struct symptom symptom;
    struct episode episode;
    int64_t rivals_ns; /* of other kinds than the leading one */
    int64_t lead_ns;   /* of the symptom's kind, in a vote for the one that most of a serial episode goes to */
};

static enum class class_of(const struct sweep *sweep, uint32_t kind) {
    return sweep->trace->kinds.at[kind].meaning.class;
}

static unsigned state_of(const struct sweep *sweep, uint32_t kind) {
    struct meaning meaning = kind_meaning(sweep->trace, kind);
    return meaning.class == CLASS_WAIT && meaning.part ? BLOCKED : meaning.class;
}

static void end_fine(struct sweep *sweep, struct runner *runner) {
    if (runner->fine.intervals >= GRANULAR_INTERVALS)
        losses_add(sweep->losses, SYMPTOM(FINDING_GRANULARITY, runner->fine_kind), runner->fine);
    runner->fine.intervals = 0;
}

/* Whether a gap in the runner's work is too short to be anything but the cost of changing intervals. */
static inline bool is_tiny(const struct sweep *sweep, struct runner *runner, struct span gap) {
    if (span_ns(gap) > sweep->tiny_gap_ns) return false;
    for (struct interval phase; runner->phase_end_ns < gap.start_ns;)
        runner->phase_end_ns = runner->phase.trace && cursor_take(&runner->phase, MAX_TIME_NS * 8, &phase)
                                   ? phase.span.end_ns
                                   : INT64_MAX;
    return runner->phase_end_ns > gap.end_ns || !span_ns(gap);
}

static inline void note_gap(struct sweep *sweep, struct runner *runner, struct span gap) {
    if (span_ns(gap) * 2 < runner->last_ns) return;
    struct episode *fine = &runner->fine;
    if (!fine->intervals) {
        *fine = (struct episode){.span.start_ns = gap.start_ns - runner->last_ns,
                                 .lane = runner->lane,
                                 .other = NO_ID,
                                 .team = sweep->team};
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
    if (runner->lane == NO_ID) {
        struct span *hole = &runner->burst.span, range = sweep->losses->range;
        if (sweep->now_ns >= range.end_ns ||
            !unrecorded_after(sweep->trace, runner->owner, sweep->now_ns, hole) ||
            hole->start_ns >= range.end_ns)
            return false;
        *hole = span_clip(*hole, range);
        return true;
    }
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
    } while (ahead->kind == burst->kind && !cancelled(sweep->losses->cancel));
    return true;
}

/* A process that idles until a message comes has been waiting for its sender until that sent it. */
static void charge_late_message(struct sweep *sweep, uint32_t lane) {
    const struct trace *trace = sweep->trace;
    const struct links *links = sweep->losses->links;
    struct episode *gap = &sweep->episode;
    uint32_t wait = links_wait_at(links, lane, gap->span.end_ns - 1);
    const struct link *link =
        wait == NO_ID || links->waits.at[wait].kind != NO_ID ? NULL : links_releaser(links, wait);
    if (!link || link->type != LINK_MESSAGE || link->time_ns <= gap->span.start_ns ||
        trace->lanes.at[link->lane].group == trace->lanes.at[lane].group)
        return;
    struct episode late = {{gap->span.start_ns, min64(link->time_ns, gap->span.end_ns)},
                           .lane = link->lane,
                           .other = lane,
                           .team = sweep->team};
    late.lost_ns = (int64_t)((int128)gap->lost_ns * span_ns(late.span) / span_ns(gap->span));
    losses_add(sweep->losses,
               (struct symptom){FINDING_LATE_SENDER, NO_ID, NO_ID, link->name,
                                trace->lanes.at[link->lane].group, trace->lanes.at[lane].group},
               late);
    gap->lost_ns -= late.lost_ns;
    gap->span.start_ns = late.span.end_ns;
}

/* A device that idles until its host launches something has been starved. */
static void blame_launch(struct sweep *sweep, uint32_t stream) {
    const struct links *links = sweep->losses->links;
    uint32_t wait = links_wait_at(links, stream, sweep->now_ns - 1);
    const struct link *link = wait == NO_ID ? NULL : links_releaser(links, wait);
    if (!link || link->type != LINK_LAUNCH || link->time_ns <= sweep->episode.span.start_ns) return;
    sweep->symptom = SYMPTOM(FINDING_STARVED, NO_ID);
    sweep->symptom.to = sweep->team;
    sweep->episode.lane = link->lane;
    sweep->episode.other = stream;
}

static void close_episode(struct sweep *sweep) {
    if (!sweep->open) return;
    sweep->open = false;
    if (sweep->symptom.type == FINDING_GAP) {
        sweep->symptom.second_kind = sweep->newest[CLASS_WORK] ? sweep->newest[CLASS_WORK]->burst.kind : NO_ID;
        if (sweep->newest[CLASS_WORK]) charge_late_message(sweep, sweep->newest[CLASS_WORK]->lane);
    }
    losses_add(sweep->losses, sweep->symptom, sweep->episode);
}

/* The outermost interval that the runner is in, short of one that wraps nearly its whole lane. */
static struct interval task_of(const struct sweep *sweep, struct runner *runner, int64_t time_ns) {
    if (time_ns < runner->task.span.end_ns) return runner->task;
    for (uint32_t row = 0; row + 1 < sweep->trace->lanes.at[runner->lane].row_count; row++) {
        struct cursor cursor = cursor_seek(sweep->trace, runner->lane, row, time_ns);
        struct interval task;
        if (!cursor_take(&cursor, time_ns + 1, &task)) break;
        enum part part = kind_meaning(sweep->trace, task.kind).part;
        if (part && part != PART_OPERATOR && part != PART_ANNOTATION) continue;
        if (span_ns(task.span) < span_ns(sweep->trace->lanes.at[runner->lane].life) / 20 * 19)
            return runner->task = task;
    }
    return runner->burst;
}

/* What the idle capacity is waiting for from that time on; false if nothing stands out. */
static bool present_symptom(const struct sweep *sweep, int64_t time_ns, struct symptom *symptom,
                            uint32_t *lane) {
    int64_t working = sweep->counts[CLASS_WORK];
    struct runner *culprit = sweep->newest[working ? CLASS_WORK : CLASS_OVERHEAD];
    *lane = culprit ? culprit->lane : NO_ID;
    if (!culprit) {
        *symptom = SYMPTOM(FINDING_GAP, sweep->last_kind);
        return true;
    }
    /* Stragglers began while at least twice as many were working, and have been left behind. */
    int64_t crowded_ns = working && 2 * working <= sweep->capacity ? sweep->last_with[2 * working] : INT64_MIN;
    struct interval task = crowded_ns > INT64_MIN ? task_of(sweep, culprit, time_ns) : culprit->burst;
    if (crowded_ns <= task.span.start_ns) task = culprit->burst;
    bool left_behind = crowded_ns > task.span.start_ns;
    *symptom = SYMPTOM(!working      ? FINDING_RUNTIME
                       : left_behind ? FINDING_STRAGGLER
                                     : FINDING_SERIAL,
                       task.kind);
    return working <= 1 || left_behind;
}

static int64_t idle_threads(const struct sweep *sweep) {
    int64_t idle = sweep->capacity - sweep->unseen;
    for (size_t i = 0; i < CLASS_COUNT; i++)
        idle -= sweep->counts[i];
    return idle;
}

/* Stragglers may hand over to each other, and a lone thread may change its kind, within one episode. */
static bool continues_episode(const struct sweep *sweep, struct symptom symptom, uint32_t lane) {
    if (symptom.type != sweep->symptom.type) return false;
    if (symptom.type == FINDING_STRAGGLER) return true;
    return symptom.kind == sweep->symptom.kind ||
           (symptom.type == FINDING_SERIAL && lane == sweep->episode.lane);
}

static void open_episode(struct sweep *sweep, struct symptom symptom, struct span stretch) {
    sweep->open = true;
    sweep->symptom = symptom;
    sweep->episode = (struct episode){.span = stretch, .other = NO_ID, .team = sweep->team};
    sweep->rivals_ns = sweep->lead_ns = 0;
}

/* A serial episode is named after the kind that wins a majority vote by time; any other after its last stretch,
 * which for stragglers is the last one left. */
static void name_episode(struct sweep *sweep, struct symptom symptom, struct span stretch) {
    bool rival = symptom.type == FINDING_SERIAL && symptom.kind != sweep->symptom.kind;
    if (rival) sweep->rivals_ns += span_ns(stretch);
    sweep->episode.mixed = sweep->rivals_ns > (stretch.end_ns - sweep->episode.span.start_ns) / 10;
    sweep->lead_ns += rival ? -span_ns(stretch) : span_ns(stretch);
    if (!rival || sweep->lead_ns < 0) sweep->symptom = symptom;
    sweep->lead_ns = llabs(sweep->lead_ns);
}

/* Nothing starts or stops between now and until_ns, so the idle threads of that stretch have one symptom. It
 * either lengthens the open episode or begins another. */
static void advance(struct sweep *sweep, int64_t until_ns) {
    struct span stretch = {sweep->now_ns, until_ns};
    if (span_ns(stretch) <= 0) return;
    sweep->now_ns = until_ns;
    int64_t idle = idle_threads(sweep);
    struct symptom symptom;
    uint32_t lane;
    bool charged = idle > 0 && present_symptom(sweep, stretch.start_ns, &symptom, &lane);
    const struct runner *blocked = sweep->newest[BLOCKED];
    if (!charged && idle > 0 && blocked) {
        symptom = SYMPTOM(FINDING_RUNTIME, blocked->burst.kind);
        lane = blocked->lane;
        idle = min64(idle, sweep->counts[BLOCKED]);
        charged = true;
    }
    if (!charged || !continues_episode(sweep, symptom, lane)) close_episode(sweep);
    if (!charged) return;
    if (!sweep->open) open_episode(sweep, symptom, stretch);
    name_episode(sweep, symptom, stretch);
    sweep->episode.lane = lane;
    sweep->episode.span.end_ns = until_ns;
    sweep->episode.lost_ns = sum64(sweep->episode.lost_ns, product64(idle, span_ns(stretch)));
}

static void charge_runtime(struct sweep *sweep, const struct runner *runner) {
    struct symptom symptom = SYMPTOM(FINDING_RUNTIME, runner->burst.kind);
    const struct schema *schema = sweep->trace->lanes.at[runner->lane].schema;
    struct item item;
    if (schema->count && schema->columns[0].type == COLUMN_CAUSE &&
        item_at(sweep->trace, runner->lane, runner->burst.span.start_ns, &item))
        symptom.text = (uint32_t)item_column(sweep->trace, &item, COLUMN_CAUSE) - 1;
    losses_add(sweep->losses, symptom,
               (struct episode){runner->burst.span,
                                span_ns(runner->burst.span) -
                                    unrecorded_ns(sweep->trace, runner->owner, runner->burst.span),
                                runner->lane, NO_ID, .team = sweep->team});
}

static void enter(struct sweep *sweep, struct runner *runner) {
    if (runner->lane == NO_ID) {
        sweep->unseen += sweep->trace->groups.at[runner->owner].capacity;
        return;
    }
    unsigned state = state_of(sweep, runner->burst.kind);

    sweep->counts[state]++;
    if (state == CLASS_OVERHEAD || state == CLASS_WAIT) charge_runtime(sweep, runner);
    if (state == CLASS_COMMUNICATION && sweep->open && sweep->symptom.type == FINDING_GAP)
        charge_late_message(sweep, runner->lane);
    if (sweep->open && sweep->symptom.type == FINDING_GAP && sweep->trace->lanes.at[runner->lane].stream)
        blame_launch(sweep, runner->lane);
    runner->older = sweep->newest[state];
    runner->newer = NULL;
    if (runner->older) runner->older->newer = runner;
    sweep->newest[state] = runner;
}

static void leave(struct sweep *sweep, struct runner *runner) {
    if (runner->lane == NO_ID) {
        sweep->unseen -= sweep->trace->groups.at[runner->owner].capacity;
        return;
    }
    unsigned state = state_of(sweep, runner->burst.kind);
    if (state == CLASS_WORK) {
        sweep->last_with[sweep->counts[state]] = sweep->now_ns;
        sweep->last_kind = runner->burst.kind;
    }
    if (runner->older) runner->older->newer = runner->newer;
    *(runner->newer ? &runner->newer->older : &sweep->newest[state]) = runner->older;
    sweep->counts[state]--;
}

static void run(struct sweep *sweep) {
    heap_build(&sweep->heap);
    while (sweep->heap.count && !cancelled(sweep->losses->cancel)) {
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
    advance(sweep, sweep->losses->range.end_ns);
    close_episode(sweep);
}

static bool add_runner(struct sweep *sweep, uint32_t lane, uint32_t owner, uint32_t phases) {
    if (!vec_extend(&sweep->runners, sweep->runners.count + 1)) return false;
    struct runner *runner = &vec_last(&sweep->runners);
    runner->lane = lane;
    runner->owner = owner;
    runner->phase_end_ns = INT64_MIN;
    if (phases != NO_ID) runner->phase = cursor_seek(sweep->trace, phases, 0, sweep->now_ns);
    if (lane != NO_ID) {
        if (!walk_start(&runner->walk, sweep->trace, lane, sweep->losses->range)) return false;
        look_ahead(runner);
    }
    return !next_burst(sweep, runner) ||
           vec_push(&sweep->heap, (struct keyed){runner->burst.span.start_ns, sweep->runners.count - 1});
}

/* `phases` has for each lane the one that holds its parallel phases, or NO_ID. */
static bool add_runners(struct sweep *sweep, const struct team *team, const uint32_t *phases) {
    const struct trace *trace = sweep->trace;
    for (const struct slot *slot = trace->slots.at + team->first;
         slot < trace->slots.at + team->first + team->count; slot++) {
        for (const uint32_t *lane = trace->slot_lanes.at + slot->first;
             lane < trace->slot_lanes.at + slot->first + slot->count; lane++)
            if (!add_runner(sweep, *lane, slot->owner, phases[*lane])) return false;
        if ((slot == trace->slots.at + team->first || slot[-1].owner != slot->owner) &&
            !add_runner(sweep, NO_ID, slot->owner, NO_ID))
            return false;
    }
    if (!(sweep->last_with = allocate(sweep->runners.count + 1, sizeof *sweep->last_with))) return false;
    for (size_t n = 0; n <= sweep->runners.count; n++)
        sweep->last_with[n] = INT64_MIN;
    return true;
}

static void sweep_team(struct losses *losses, const struct team *team, const uint32_t *phases) {
    const struct trace *trace = losses->trace;

    struct sweep sweep = {.losses = losses,
                          .trace = trace,
                          .team = (uint32_t)(team - trace->teams.at),
                          .capacity = team->count,
                          .tiny_gap_ns = min64(LONGEST_TINY_GAP_NS, span_ns(losses->range) / 1000),
                          .now_ns = losses->range.start_ns,
                          .last_kind = NO_ID};
    if (add_runners(&sweep, team, phases))
        run(&sweep);
    else
        losses->failed = true;
    vec_each (runner, &sweep.runners)
        walk_end(&runner->walk);
    vec_free(&sweep.runners);
    vec_free(&sweep.heap);
    free(sweep.last_with);
}

void losses_add_idle_time(struct losses *losses) {
    const struct trace *trace = losses->trace;

    uint32_t *phases = allocate(trace->lanes.count, sizeof *phases), latest = NO_ID;
    bool ready = phases, of_devices = false;
    /* Threads that are there to feed devices lose nothing by idling. */
    vec_each (lane, &losses->links->lanes)
        of_devices |= lane->launches.count > 0;
    for (size_t i = 0; ready && i < trace->lane_order.count; i++) {
        uint32_t id = trace->lane_order.at[i];
        if (trace->lanes.at[id].phases && trace->lanes.at[id].row_count) latest = id;
        phases[id] =
            latest != NO_ID && trace->lanes.at[latest].group == trace->lanes.at[id].group ? latest : NO_ID;
    }
    vec_each (team, &trace->teams)
        if (ready && (!of_devices || slot_is_device(trace, team->first))) sweep_team(losses, team, phases);
    losses->failed |= !ready;

    free(phases);
}
