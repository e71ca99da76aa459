#include "read/perfetto/ftrace.h"

#include "read/perfetto/atrace.h"
#include "read/perfetto/sequences.h"
#include "read/perfetto/tracks.h"

/* A record says that the thread gets the core, or is woken by what runs on it. Threads are 1 + their tracks, or
 * 0. */
enum { TIME, CORE, THREAD, WHAT, LEAVER, RECORD_FIELDS };
enum what { BLOCKS, IS_PREEMPTED, WAKES, WAKES_IN_INTERRUPT }; /* the first two are of the thread that leaves */
enum { MOST_CORES = 8192, STATES_THAT_SLEEP = 0xFF, INTERRUPT_FLAGS = 0x18 };

static uint32_t thread_named(struct perfetto *perfetto, uint64_t tid, struct slice name) {
    uint32_t id = (int32_t)tid > 0 ? perfetto_thread(perfetto, -1, (int32_t)tid) : NO_ID;
    if (id != NO_ID && name.size && !perfetto->tracks.at[id].name)
        perfetto->tracks.at[id].name = perfetto_text(perfetto, name);
    return id + 1;
}

static bool time_of(struct perfetto *perfetto, uint64_t stamp, int64_t *time_ns) {
    bool usable = perfetto_time(perfetto, NULL, BOOT_CLOCK, stamp, time_ns);
    if (usable) perfetto_use_time(perfetto, time_ns);
    perfetto->timeless += !usable;
    return usable;
}

static void add_record(struct perfetto *perfetto, uint64_t stamp, uint64_t core, uint32_t thread,
                       enum what what, uint32_t leaver) {
    int64_t record[RECORD_FIELDS] = {0, (int64_t)(core % MOST_CORES), thread, what, leaver};
    perfetto->switches.fields = RECORD_FIELDS;
    if (time_of(perfetto, stamp, &record[TIME]))
        builder_check(perfetto->builder, record_list_add(&perfetto->switches, record));
}

static void take_event(struct perfetto *perfetto, uint64_t core, struct slice event) {
    enum { PRINT = 3, SWITCH = 4, FLAGS = 5, WAKEUP = 17, WAKING = 20, WAKEUP_NEW = 114 };
    uint64_t stamp = wire_find(event, 1).value, tid = wire_find(event, 2).value;
    int64_t time_ns;
    each_field(field, event) {
        struct slice own = field.bytes;
        if (field.number == SWITCH)
            add_record(perfetto, stamp, core,
                       thread_named(perfetto, wire_find(own, 6).value, wire_find(own, 5).bytes),
                       wire_find(own, 4).value & STATES_THAT_SLEEP ? BLOCKS : IS_PREEMPTED,
                       thread_named(perfetto, wire_find(own, 2).value, wire_find(own, 1).bytes));
        else if (field.number == WAKING || field.number == WAKEUP || field.number == WAKEUP_NEW)
            add_record(perfetto, stamp, core,
                       thread_named(perfetto, wire_find(own, 2).value, wire_find(own, 1).bytes),
                       wire_find(event, FLAGS).value & INTERRUPT_FLAGS ? WAKES_IN_INTERRUPT : WAKES,
                       thread_named(perfetto, tid, slice_of("")));
        else if (field.type == WIRE_BYTES &&
                 (field.number != PRINT ||
                  (time_of(perfetto, stamp, &time_ns) &&
                   !atrace_take(perfetto, (int32_t)tid, time_ns, wire_find(own, 2).bytes))))
            perfetto_count_other(perfetto, "other ftrace events");
    }
}

/* Its columns are packed lists, and its times are steps. */
static void take_compact(struct perfetto *perfetto, uint64_t core, struct slice compact) {
    static const uint64_t COLUMNS[2][4] = {{1, 3, 6, 2},
                                           {7, 8, 11, 12}}; /* time, thread, name, and state or flags */
    VEC(struct slice) names = {0};
    each_field(field, compact)
        builder_check(perfetto->builder, field.number != 5 || vec_push(&names, field.bytes));
    for (int wakes = 0; wakes < 2; wakes++) {
        struct slice columns[4];
        for (size_t i = 0; i < COUNT_OF(columns); i++)
            columns[i] = wire_find(compact, COLUMNS[wakes][i]).bytes;
        for (uint64_t stamp = 0, step, tid, name, more; !perfetto->builder->stopped &&
                                                        wire_varint(&columns[0], &step) &&
                                                        wire_varint(&columns[1], &tid);) {
            if (!wire_varint(&columns[2], &name)) name = UINT64_MAX;
            if (!wire_varint(&columns[3], &more)) more = 0;
            add_record(perfetto, stamp += step, core,
                       thread_named(perfetto, tid, name < names.count ? names.at[name] : slice_of("")),
                       wakes                      ? (more & INTERRUPT_FLAGS ? WAKES_IN_INTERRUPT : WAKES)
                       : more & STATES_THAT_SLEEP ? BLOCKS
                                                  : IS_PREEMPTED,
                       0);
        }
    }
    vec_free(&names);
}

void ftrace_take_bundle(struct perfetto *perfetto, struct slice bundle) {
    uint64_t core = wire_find(bundle, 1).value;
    each_field(field, bundle) {
        if (field.number == 2) take_event(perfetto, core, field.bytes);
        if (field.number == 3 && field.value) perfetto->lost_bundles++;
        if (field.number == 4) take_compact(perfetto, core, field.bytes);
    }
}

struct scheduled {
    struct thread_state state; /* since its span's start; STATE_UNKNOWN at first */
    int64_t blocked_ns;        /* when it last was; INT64_MIN once it has run since */
    struct edge_end waker;     /* on no lane if none is known */
    bool seen, has_slices;
};

struct schedule {
    struct perfetto *perfetto;
    struct scheduled *threads;
    uint32_t *running; /* on each core */
    int64_t cores;
};

/* A thread that has no slices shows when it runs. One that has shows when it is blocked, which is no work of
 * the slice around it. */
static void show(const struct schedule *schedule, uint32_t id, struct span span, bool runs) {
    struct builder *builder = schedule->perfetto->builder;
    const char *name = runs ? "(running)" : "(blocked)";
    if (span_ns(span) <= 0 || runs == schedule->threads[id].has_slices) return;
    uint32_t kind = builder_kind(builder, name, strlen(name),
                                 runs ? (struct meaning){CLASS_WORK, PART_NONE, SOURCE_FORMAT}
                                      : (struct meaning){CLASS_WAIT, PART_IO, SOURCE_FORMAT});
    track_add_slice(schedule->perfetto, id, (struct interval){span, kind}, 0);
}

static void change_state(const struct schedule *schedule, uint32_t id, int64_t time_ns, enum state_type type,
                         uint32_t core) {
    struct perfetto *perfetto = schedule->perfetto;
    struct scheduled *thread = &schedule->threads[id];
    uint32_t lane = track_lane(perfetto, id);
    thread->state.span.end_ns = time_ns;
    if (thread->seen && span_ns(thread->state.span) > 0 && lane != NO_ID)
        builder_state(perfetto->builder, lane, thread->state);
    if (thread->seen && thread->state.type == STATE_RUNNING) show(schedule, id, thread->state.span, true);
    if (type == STATE_RUNNING && thread->seen && thread->blocked_ns > INT64_MIN && lane != NO_ID) {
        show(schedule, id, (struct span){thread->blocked_ns, time_ns}, false);
        bool by_other = thread->waker.lane != NO_ID;
        builder_edge(perfetto->builder,
                     edge_between(EDGE_WAKE, by_other ? thread->waker.lane : lane,
                                  by_other ? thread->waker.time_ns : thread->blocked_ns, lane, time_ns));
    }
    if (type != STATE_RUNNABLE || !thread->seen)
        thread->blocked_ns = type == STATE_BLOCKED ? time_ns : INT64_MIN, thread->waker.lane = NO_ID;
    thread->state = (struct thread_state){{time_ns, time_ns}, type, core};
    thread->seen = true;
}

static void follow_record(void *context, const int64_t *record) {
    struct schedule *schedule = context;
    uint32_t *running = &schedule->running[record[CORE]],
             other = record[LEAVER] ? (uint32_t)record[LEAVER] : *running, id = (uint32_t)record[THREAD] - 1;
    schedule->cores = max64(schedule->cores, record[CORE] + 1);
    if (record[WHAT] < WAKES) {
        if (other)
            change_state(schedule, other - 1, record[TIME],
                         record[WHAT] == BLOCKS ? STATE_BLOCKED : STATE_RUNNABLE, NO_ID);
        if (id != NO_ID) change_state(schedule, id, record[TIME], STATE_RUNNING, (uint32_t)record[CORE]);
        *running = id + 1;
    } else if (id != NO_ID &&
               (!schedule->threads[id].seen || schedule->threads[id].state.type == STATE_BLOCKED)) {
        change_state(schedule, id, record[TIME], STATE_RUNNABLE, NO_ID);
        if (other && record[WHAT] == WAKES)
            schedule->threads[id].waker = edge_end(track_lane(schedule->perfetto, other - 1), record[TIME]);
    }
}

/* Beside a program that has slices, the rest of the system is no part of the capacity. */
void ftrace_finish(struct perfetto *perfetto) {
    struct builder *builder = perfetto->builder;
    size_t count = perfetto->switches.count ? perfetto->tracks.count : 0;
    struct schedule schedule = {perfetto, allocate(count, sizeof *schedule.threads),
                                allocate(MOST_CORES, sizeof *schedule.running)};
    bool any_slices = false;
    if (!builder_check(builder, schedule.threads && schedule.running) || builder->stopped) count = 0;
    for (size_t id = 0; id < count; id++)
        any_slices |= schedule.threads[id].has_slices =
            perfetto->tracks.at[id].is_thread && perfetto->tracks.at[id].has_slices;
    if (count) builder_check(builder, record_list_visit_sorted(&perfetto->switches, follow_record, &schedule));
    for (uint32_t id = 0; id < count && !builder->stopped; id++) {
        if (!schedule.threads[id].seen) continue;
        change_state(&schedule, id, perfetto->span.end_ns, STATE_UNKNOWN, NO_ID);
        uint32_t lane = track_lane(perfetto, id);
        if (lane != NO_ID)
            builder->trace->lanes.at[lane].helper = any_slices && !schedule.threads[id].has_slices;
    }
    perfetto->cores = schedule.cores;
    free(schedule.threads);
    free(schedule.running);
    record_list_free(&perfetto->switches);
}
