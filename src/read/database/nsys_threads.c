/* nsys_threads.c - what the system says of threads: their calls of libc, their states and their names. These
 * tables also list hundreds of others, which get no lane. */
#include <inttypes.h>

#include "read/database/nsys_tables.h"

enum { START, END, TID, NAME };

static uint32_t known_lane(struct nsys *nsys, int64_t global_tid) {
    return run_known_thread(nsys->run, nsys_process(nsys, global_tid), nsys_tid(global_tid));
}

static void add_system_call(void *context, struct database_row row) {
    struct nsys *nsys = context;
    struct span span;
    if (run_span(nsys->run, row.values[START], row.values[END], &span))
        nsys_add_host(nsys, row.values[TID], span, nsys_named(nsys, row.values[NAME], USE_SYSTEM_CALL),
                      (int64_t[MAX_FIELDS])HOST_RECORD, 0);
}

/* What lies outside the program's own events is the profiler's start and end. */
static void add_overhead(void *context, struct database_row row) {
    struct nsys *nsys = context;
    struct span span;
    if (flag_at(&nsys->active, known_lane(nsys, row.values[TID])) &&
        run_span(nsys->run, row.values[START], row.values[END], &span) &&
        span.start_ns >= nsys->run->span.start_ns && span.end_ns <= nsys->run->span.end_ns)
        nsys_add_host(nsys, row.values[TID], span, nsys_named(nsys, row.values[NAME], USE_OVERHEAD),
                      (int64_t[MAX_FIELDS])HOST_RECORD, 0);
}

struct switches {
    struct nsys *nsys;
    int64_t tid;
    struct thread_state state; /* since the thread's last switch */
};

/* A thread that leaves its core is taken to be blocked, unless its state says that it could run. */
static void add_switch(void *context, struct database_row row) {
    enum { CPU = END, ENTERS = TID + 1, STATE, COULD_RUN = 1 };
    struct switches *switches = context;
    struct nsys *nsys = switches->nsys;
    struct thread_state *state = &switches->state;
    const int64_t *values = row.values;
    struct span now;
    uint32_t lane = known_lane(nsys, values[TID]);
    if (lane == NO_ID || !run_span(nsys->run, values[START], values[START], &now)) return;
    state->span = span_clip((struct span){state->span.start_ns, now.start_ns}, nsys->run->span);
    if (switches->tid == values[TID] && span_ns(state->span) > 0) builder_state(nsys->builder, lane, *state);
    switches->tid = values[TID];
    *state = (struct thread_state){now,
                                   values[ENTERS] > 0           ? STATE_RUNNING
                                   : values[STATE] == COULD_RUN ? STATE_RUNNABLE
                                                                : STATE_BLOCKED,
                                   values[ENTERS] > 0 && values[CPU] >= 0 ? (uint32_t)values[CPU] : NO_ID};
}

static void name_thread(void *context, struct database_row row) {
    struct nsys *nsys = context;
    uint32_t lane = known_lane(nsys, row.values[0]);
    struct slice name = lane == NO_ID ? (struct slice){NULL} : nsys_string(nsys, row.values[1]);
    if (name.size)
        nsys->builder->trace->lanes.at[lane].name =
            builder_text(nsys->builder, "thread %" PRId64 " (%.100s)", nsys_tid(row.values[0]), name.at);
}

static void name_process(void *context, struct database_row row) {
    struct nsys *nsys = context;
    uint32_t id = nsys_process(nsys, row.values[0]);
    struct run_process *process = id == NO_ID ? NULL : &nsys->run->processes.at[id];
    if (process && row.text.size && (process->group || process->has_devices))
        process->name = builder_detail(nsys->builder, slice_program(row.text));
}

void nsys_read_threads(struct nsys *nsys) {
    struct trace *trace = nsys->builder->trace;
    size_t before = trace->lanes.count;
    bool any_active = nsys->active.count;
    NSYS_SCAN(nsys, "OSRT_API", false, add_system_call, nsys,
              "SELECT start, \"end\", globalTid, nameId FROM \"%w\"");
    for (size_t lane = before; any_active && lane < trace->lanes.count; lane++)
        trace->lanes.at[lane].helper = true;
    if (!span_exists(nsys->run->span)) return;
    NSYS_SCAN(nsys, "PROFILER_OVERHEAD", false, add_overhead, nsys,
              "SELECT start, \"end\", globalTid, nameId FROM \"%w\"");
    NSYS_SCAN(nsys, "CUPTI_ACTIVITY_KIND_OVERHEAD", false, add_overhead, nsys,
              "SELECT start, \"end\", globalTid, nameId FROM \"%w\"");
    struct switches switches = {nsys, SQL_NULL};
    NSYS_SCAN(nsys, "SCHED_EVENTS", false, add_switch, &switches,
              "SELECT start, cpu, globalTid, isSchedIn, %s FROM \"%w\" ORDER BY 3, 1",
              OPTIONAL(nsys, "threadState"));
    NSYS_SCAN(nsys, "ThreadNames", false, name_thread, nsys, "SELECT globalTid, nameId FROM \"%w\"");
    NSYS_SCAN(nsys, "PROCESSES", true, name_process, nsys, "SELECT globalPid, name FROM \"%w\"");
}
