/* openmp.c - the waits of OpenMP's runtimes, which poll: GCC's through its entry points, and LLVM's through
 * OMPT. */
#include <stdlib.h>

#include "preload/calls.h"
#include "preload/tasks.h"

#define IMPLICIT_BARRIER "OpenMP implicit barrier"

struct region {
    body_function body;
    void *data;
    uint32_t master;
    int64_t start_ns;
};

static THREAD_LOCAL const struct region *own_region;
static char unnamed_critical, only_team;

/* A worker waits from the end of one region's body to the start of the next; a master, to the end of the
 * region. */
static void run_body(void *context) {
    const struct region *region = context, *outer = own_region;
    if (writer.tid != region->master) team_wait_end(object_at(&region->start_ns, false));
    own_region = region;
    region->body(region->data);
    own_region = outer;
    team_wait_begin((struct team_wait){IMPLICIT_BARRIER, region});
}

static struct region *begin_region(struct region *region, body_function body, void *data) {
    *region = (struct region){body, data, writer.tid, now_ns()};
    if (thread_is_recorded()) mark_waker(object_at(&region->start_ns, false), region->start_ns);
    return region;
}

#define ADDRESS_OF(function) __extension__(const void *)(function)
#define USER (own_region ? ADDRESS_OF(own_region->body) : __builtin_return_address(0))

/* All that begin a region take its body and data, and up to six further words. */
typedef void region_function(body_function body, void *data, long a, long b, long c, long d, long e, long f);
#define REGION(name)                                                                                           \
    EXPORTED region_function name;                                                                             \
    void name(body_function body, void *data, long a, long b, long c, long d, long e, long f) {                \
        struct region region;                                                                                  \
        RUNTIME(region_function *, #name, ADDRESS_OF(body))                                                    \
        (run_body, begin_region(&region, body, data), a, b, c, d, e, f);                                       \
        team_wait_end(0);                                                                                      \
    }

REGION(GOMP_parallel)
REGION(GOMP_parallel_sections)
REGION(GOMP_parallel_loop_static)
REGION(GOMP_parallel_loop_dynamic)
REGION(GOMP_parallel_loop_guided)
REGION(GOMP_parallel_loop_runtime)
REGION(GOMP_parallel_loop_nonmonotonic_dynamic)
REGION(GOMP_parallel_loop_nonmonotonic_guided)
REGION(GOMP_parallel_loop_nonmonotonic_runtime)
REGION(GOMP_parallel_loop_maybe_nonmonotonic_runtime)

#define BARRIER(name, object)                                                                                  \
    EXPORTED void name(void);                                                                                  \
    void name(void) {                                                                                          \
        bool nested = team_is_awaited();                                                                       \
        if (own_region) team_wait_begin((struct team_wait){#name, object});                                    \
        RUNTIME(any_function, #name, USER)();                                                                  \
        if (!nested) team_wait_end(0);                                                                         \
    }

BARRIER(GOMP_barrier, own_region)
BARRIER(GOMP_loop_end, own_region)
BARRIER(GOMP_sections_end, own_region)
BARRIER(GOMP_taskwait, NULL)
BARRIER(GOMP_taskgroup_end, NULL)

/* These take a task's body and data, and up to nine further words. Unless the flags of a loop say nogroup, it
 * waits for its tasks. */
enum { TASKS_UNGROUPED = 1 << 11 };
typedef void task_function(body_function body, void *data, long a, long b, long c, long flags, long e, long f,
                           long g, long h, long i);
#define TASKS(name, waits)                                                                                     \
    EXPORTED task_function name;                                                                               \
    void name(body_function body, void *data, long a, long b, long c, long flags, long e, long f, long g,      \
              long h, long i) {                                                                                \
        task_note_progress();                                                                                  \
        if (own_region && (waits)) team_wait_begin((struct team_wait){"OpenMP taskgroup"});                    \
        RUNTIME(task_function *, #name, ADDRESS_OF(body))                                                      \
        (task_body_for(body), data, a, b, c, flags, e, f, g, h, i);                                            \
        team_wait_end(0);                                                                                      \
    }

TASKS(GOMP_task, false)
TASKS(GOMP_taskloop, !(flags & TASKS_UNGROUPED))
TASKS(GOMP_taskloop_ull, !(flags & TASKS_UNGROUPED))

/* Whether schedule(runtime) deals out chunks as threads ask: it is dynamic (2) or guided (3), in the low bits.
 */
static bool runtime_schedule_deals(void) {
    unsigned schedule = 0;
    int chunk;
    RUNTIME(void (*)(unsigned *, int *), "omp_get_schedule", USER)(&schedule, &chunk);
    return (schedule & 0xFF) == 2 || (schedule & 0xFF) == 3;
}

/* All that give a thread its next chunk take up to eight words, and return whether there was one. */
typedef unsigned char take_function(long a, long b, long c, long d, long e, long f, long g, long h);
#define TAKES(name, deals)                                                                                     \
    EXPORTED take_function name;                                                                               \
    unsigned char name(long a, long b, long c, long d, long e, long f, long g, long h) {                       \
        unsigned char got_one = RUNTIME(take_function *, #name, USER)(a, b, c, d, e, f, g, h);                 \
        if (deals) call_note_take(got_one);                                                                    \
        return got_one;                                                                                        \
    }
#define LOOP(schedule, deals)                                                                                  \
    TAKES(GOMP_loop_##schedule##_start, deals)                                                                 \
    TAKES(GOMP_loop_##schedule##_next, deals)                                                                  \
    TAKES(GOMP_loop_ull_##schedule##_start, deals)                                                             \
    TAKES(GOMP_loop_ull_##schedule##_next, deals)

LOOP(dynamic, true)
LOOP(guided, true)
LOOP(nonmonotonic_dynamic, true)
LOOP(nonmonotonic_guided, true)
LOOP(runtime, runtime_schedule_deals())
LOOP(nonmonotonic_runtime, runtime_schedule_deals())
LOOP(maybe_nonmonotonic_runtime, runtime_schedule_deals())

typedef int dispatch_function(void *place, int thread, void *last, void *from, void *to, void *stride);
#define DISPATCHES(name)                                                                                       \
    EXPORTED dispatch_function name;                                                                           \
    int name(void *place, int thread, void *last, void *from, void *to, void *stride) {                        \
        int got_one = RUNTIME(dispatch_function *, #name, place)(place, thread, last, from, to, stride);       \
        call_note_take(got_one);                                                                               \
        return got_one;                                                                                        \
    }

/* NOLINTBEGIN(bugprone-reserved-identifier): LLVM's names */
DISPATCHES(__kmpc_dispatch_next_4)
DISPATCHES(__kmpc_dispatch_next_4u)
DISPATCHES(__kmpc_dispatch_next_8)
DISPATCHES(__kmpc_dispatch_next_8u)
/* NOLINTEND(bugprone-reserved-identifier) */

static THREAD_LOCAL bool waits_for_lock;

static void begin_taking(const char *name, const void *lock) {
    waits_for_lock = thread_is_recorded() && call_begin(name, CALL_LOCK, object_at(lock, false));
}

static void end_taking(const void *lock) {
    if (waits_for_lock) lock_note_taken(object_at(lock, false), call_end((struct call_outcome){0}));
    waits_for_lock = false;
}

static void release(const void *lock) {
    if (thread_is_recorded()) lock_note_release(object_at(lock, false));
}

typedef void critical_function(void *lock);
#define CRITICAL(start, end, lock)                                                                             \
    EXPORTED critical_function start, end;                                                                     \
    void start(void *named) {                                                                                  \
        begin_taking(#start, lock);                                                                            \
        RUNTIME(critical_function *, #start, USER)(named);                                                     \
        end_taking(lock);                                                                                      \
    }                                                                                                          \
    void end(void *named) {                                                                                    \
        release(lock);                                                                                         \
        RUNTIME(critical_function *, #end, USER)(named);                                                       \
    }

CRITICAL(GOMP_critical_start, GOMP_critical_end, &unnamed_critical)
CRITICAL(GOMP_critical_name_start, GOMP_critical_name_end, named)

/* These numbers and the callbacks' first parameters are those of the OpenMP 5 standard. */
enum {
    ON_PARALLEL_BEGIN = 3,
    ON_TASK_CREATE = 5,
    ON_TASK_SCHEDULE = 6,
    ON_SYNC_REGION_WAIT = 16,
    ON_MUTEX_RELEASED = 17,
    ON_MUTEX_ACQUIRE = 26,
    ON_MUTEX_ACQUIRED = 27
};
enum {
    SCOPE_BEGIN = 1,
    TASK_YIELDS = 2,
    TASK_IS_SWITCHED = 7,
    REGION_EXPLICIT_BARRIER = 3,
    REGION_TASKWAIT = 5,
    REGION_TASKGROUP = 6,
    MUTEX_TEST = 2,
    MUTEX_TEST_NESTED = 4
};

static void on_parallel_begin(void) {
    if (thread_is_recorded()) mark_waker(object_at(&only_team, false), now_ns());
}

static const struct team_wait WAITS[] = {
    {IMPLICIT_BARRIER, &only_team}, {"OpenMP barrier", &only_team}, {"OpenMP taskwait"}};

static void on_wait(int region, int endpoint) {
    if (endpoint == SCOPE_BEGIN)
        team_wait_begin(
            WAITS[region == REGION_TASKWAIT || region == REGION_TASKGROUP ? 2
                                                                          : region == REGION_EXPLICIT_BARRIER]);
    else
        team_wait_end(0);
}

/* A task's word keeps the name of the wait that it was in when its thread went on to another. */
static void on_task_schedule(const char **prior, int status, const char **next) {
    if (status != TASK_YIELDS && status != TASK_IS_SWITCHED) task_note_progress();
    if (!prior || !next) return;
    if (team_is_awaited()) *prior = task_begin().name;
    for (size_t i = 0; i < sizeof WAITS / sizeof *WAITS; i++)
        if (*next == WAITS[i].name) *next = NULL, team_wait_begin(WAITS[i]);
}

static void on_acquire(int sort, unsigned hint, unsigned implementation, const void *lock) {
    (void)hint, (void)implementation;
    if (sort != MUTEX_TEST && sort != MUTEX_TEST_NESTED) begin_taking("OpenMP acquire mutex", lock);
}

static void on_acquired(int sort, const void *lock) {
    (void)sort;
    end_taking(lock);
}

static void on_released(int sort, const void *lock) {
    (void)sort;
    release(lock);
}

static int begin_tool(any_function (*look_up)(const char *name)) {
    int (*set)(int, any_function) = (int (*)(int, any_function))look_up("ompt_set_callback");
    set(ON_PARALLEL_BEGIN, on_parallel_begin);
    set(ON_TASK_CREATE, task_note_progress);
    set(ON_TASK_SCHEDULE, (any_function)on_task_schedule);
    set(ON_SYNC_REGION_WAIT, (any_function)on_wait);
    set(ON_MUTEX_ACQUIRE, (any_function)on_acquire);
    set(ON_MUTEX_ACQUIRED, (any_function)on_acquired);
    set(ON_MUTEX_RELEASED, (any_function)on_released);
    return 1;
}

static void end_tool(void) {
}

/* A runtime takes one tool, and the user's own comes first. */
EXPORTED void *ompt_start_tool(unsigned version, const char *runtime);
void *ompt_start_tool(unsigned version, const char *runtime) {
    __typeof__(&ompt_start_tool) next = REAL(ompt_start_tool);
    void *users = next ? next(version, runtime) : NULL;
    if (users) return users;
    static struct {
        int (*begin)(any_function (*)(const char *));
        void (*end)(void);
        uint64_t data;
    } tool = {begin_tool, end_tool};
    return shared && !getenv("OMP_TOOL_LIBRARIES") ? &tool : NULL;
}
