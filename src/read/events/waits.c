#include "read/events/waits.h"

#include <inttypes.h>

#include "read/events/bars.h"
#include "read/events/frames.h"
#include "read/events/states.h"

enum { UNCONTENDED_NS = 20000 };

/* Those before that time were in no recorded call. They stand in what the stacks before and after have in
 * common. */
static void show_sleeps(struct event_timeline *timeline, struct event_thread *thread, int64_t until_ns,
                        uint32_t next) {
    if (!thread->sleeps.count) return;
    uint32_t around =
        frame_in_common(timeline, thread->held.stack == NO_ID ? thread->open_frame : thread->held.stack, next);
    vec_each (sleep, &thread->sleeps) {
        if (min64(sleep->end_ns, until_ns) - sleep->start_ns < LEAST_BLOCKED_NS) continue;
        bars_finish_work(timeline, thread, sleep->start_ns, NO_ID);
        bars_show_wait(timeline, thread, frame_named(timeline, around, "(blocked)", PART_IO),
                       min64(sleep->end_ns, until_ns), 0);
    }
    thread->sleeps.count = 0;
}

void waits_name_object(struct event_timeline *timeline, const struct thread_event *event, const char *text) {
    uint32_t *name =
        dict_value(&timeline->variables, &timeline->variable_names, &event->object, sizeof event->object);
    if (builder_check(timeline->builder, name))
        *name = builder_name(timeline->builder, text, strnlen(text, event->size)) + 1;
}

static struct label describe_descriptor(uint64_t id) {
    return id & SOCKET_ID ? label_printf("socket from port %u to %u", (uint16_t)(id >> 16), (uint16_t)id)
           : id >> 32     ? label_printf("descriptor %u", (uint32_t)id)
                          : label_printf("pipe %" PRIu64, id);
}

static uint32_t name_object(struct event_timeline *timeline, enum call_sort sort, uint64_t object) {
    if (!object || sort == CALL_JOIN || sort == CALL_OPENMP) return 0;
    uint32_t variable = dict_find(&timeline->variables, &object, sizeof object);
    if (variable != NO_ID) return timeline->variable_names.at[variable];
    const char *what = sort == CALL_LOCK ? "lock" : sort == CALL_BARRIER ? "barrier" : "object";
    struct label name = call_may_work(sort) ? describe_descriptor(object >> 1)
                                            : label_printf("%s at 0x%" PRIx64, what, object_address(object));
    return builder_name(timeline->builder, name.text, strlen(name.text)) + 1;
}

void waits_take_sample(struct event_timeline *timeline, struct event_thread *thread,
                       const struct thread_event *event) {
    struct sample sample = {event->time_ns, event->amount, frame_of_stack(timeline, event->stack)};
    enum call_sort sort = thread->call.sort;
    states_take(timeline, thread, event, INT64_MIN);
    thread->sampled = true;
    if (sample.stack == NO_ID) return;
    if (call_may_work(sort)) {
        builder_check(timeline->builder, vec_push(&thread->call_samples, sample));
        return;
    }
    if (sort) sample.stack = thread->call.frame;
    builder_sample(timeline->builder, thread->pairer.lane, sample);
    if (sort) return;
    show_sleeps(timeline, thread, event->time_ns, sample.stack);
    bars_add_sample(timeline, thread, sample);
}

/* Returns whether it was a wait. */
static bool end_call(struct event_timeline *timeline, struct event_thread *thread, int64_t time_ns,
                     bool waited) {
    struct thread_call *call = &thread->call;
    waited = waited && (call->slept || !call_may_work(call->sort));
    vec_each (sample, &thread->call_samples) {
        if (waited) sample->stack = call->frame;
        builder_sample(timeline->builder, thread->pairer.lane, *sample);
        if (!waited) bars_add_sample(timeline, thread, *sample);
    }
    thread->call_samples.count = 0;
    if (waited) bars_finish_work(timeline, thread, call->start_ns, call->frame);
    if (waited)
        bars_show_wait(timeline, thread, call->frame, time_ns, name_object(timeline, call->sort, call->object));
    call->sort = CALL_NONE;
    return waited;
}

/* One that is told of afterwards has slept, unless it is of a sort that may poll. */
void waits_enter(struct event_timeline *timeline, struct event_thread *thread,
                 const struct thread_event *event) {
    int64_t start_ns =
        event->cpu_ns < 0 ? clamp64(event->other_ns, thread->drawn_ns, event->time_ns) : event->time_ns;
    states_take(timeline, thread, event, INT64_MIN);
    if (thread->call.sort) end_call(timeline, thread, start_ns, true);
    show_sleeps(timeline, thread, start_ns, frame_of_stack(timeline, event->stack));
    if (thread->held.stack != NO_ID) start_ns = max64(start_ns, thread->held.time_ns);
    thread->call = (struct thread_call){
        event->sort && event->sort < CALL_SORTS ? event->sort : CALL_POLL, max64(start_ns, thread->drawn_ns),
        frame_of_stack(timeline, event->stack), event->object, event->cpu_ns < 0};
}

static struct lock_history *history_of(struct event_timeline *timeline, uint64_t object) {
    uint64_t key[] = {object, (uint64_t)timeline->parts};
    size_t known = timeline->locks.count;
    struct lock_history *lock = dict_value(&timeline->lock_ids, &timeline->locks, key, sizeof key);
    if (builder_check(timeline->builder, lock) && timeline->locks.count > known)
        *lock = (struct lock_history){NO_ID, INT64_MIN, INT64_MIN};
    return lock;
}

static void take_lock(struct event_timeline *timeline, uint32_t lane, uint64_t object, int64_t time_ns,
                      bool inferred) {
    struct lock_history *lock = history_of(timeline, object);
    struct edge edge = edge_on_object(EDGE_ACQUIRE, lane, time_ns, (int64_t)object);
    if (!lock || (lock->holder == lane && (inferred || lock->taken_ns == time_ns))) return;
    edge.inferred = inferred;
    builder_edge(timeline->builder, edge);
    lock->holder = lane;
    lock->taken_ns = time_ns;
}

/* If its taking was not seen, it has been held at least since somebody began to wait. */
static void release_lock(struct event_timeline *timeline, uint32_t lane, uint64_t object, struct span held,
                         bool inferred) {
    struct lock_history *lock = history_of(timeline, object);
    if (!lock || lock->released_ns >= held.end_ns) return;
    take_lock(timeline, lane, object, min64(max64(held.start_ns, lock->released_ns), held.end_ns - 1),
              inferred);
    builder_edge(timeline->builder, edge_on_object(EDGE_RELEASE, lane, held.end_ns, (int64_t)object));
    if ((lock = history_of(timeline, object))) *lock = (struct lock_history){NO_ID, INT64_MIN, held.end_ns};
}

/* What runs under a lock is another function than what comes after, so no sample stands for both. */
void waits_release(struct event_timeline *timeline, struct event_thread *thread,
                   const struct thread_event *event) {
    if (event->other_ns == INT64_MIN) return;
    release_lock(timeline, thread->pairer.lane, event->object, (struct span){event->other_ns, event->time_ns},
                 false);
    if (thread->call.sort || thread->sleeps.count || event->time_ns - event->other_ns < LEAST_BLOCKED_NS)
        return;
    bars_finish_work(timeline, thread, event->time_ns, thread->last_wait);
    thread->has_released = true;
}

struct waking {
    const struct event_thread *thread; /* NULL if none is known */
    int64_t time_ns;
    bool inferred;
};

/* The other end of a pipe marks it as its own call begins, which may be earlier and go on. A process that ends
 * marks nothing, though it closes its pipes and signals to its parent. */
static struct waking find_waking(const struct event_timeline *timeline, const struct event_thread *thread,
                                 const struct thread_event *event) {
    const struct thread_call *call = &thread->call;
    const struct event_thread *waker =
        event->other_tid && event->other_ns != INT64_MIN ? thread_with_tid(timeline, event->other_tid) : NULL;
    if (waker && (waker == thread || waker->pairer.lane == NO_ID)) waker = NULL;
    if (waker && (event->other_ns > call->start_ns || call->sort == CALL_JOIN || call->sort == CALL_CHILD))
        return (struct waking){waker, event->other_ns};
    if (!call_may_work(call->sort) || event->flags & EVENT_FAILED) return (struct waking){NULL};
    uint32_t child = call->sort == CALL_POLL ? timeline->processes.at[thread->process].exited_child : 0;
    const struct event_thread *enders[] = {waker, child ? &timeline->threads.at[child - 1] : NULL};
    for (size_t i = 0; i < COUNT_OF(enders); i++)
        if (enders[i] && timeline->processes.at[enders[i]->process].exit_ns > call->start_ns)
            return (struct waking){enders[i], min64(enders[i]->last_ns, event->time_ns), true};
    return (struct waking){waker, event->other_ns};
}

/* An edge from a thread to itself says that nobody has ended its wait. */
void waits_leave(struct event_timeline *timeline, struct event_thread *thread,
                 const struct thread_event *event) {
    struct thread_call call = thread->call;
    struct waking waking = find_waking(timeline, thread, event);
    const struct event_thread *waker = waking.thread;
    bool failed = event->flags & EVENT_FAILED;
    states_take(timeline, thread, event,
                waker && !waking.inferred && waking.time_ns > call.start_ns ? waking.time_ns : INT64_MIN);
    if (!call.sort) return;
    if (call_may_work(call.sort)) thread->call.object = event->object;
    uint32_t lane = thread->pairer.lane;
    bool for_task = call.sort == CALL_OPENMP && event->flags & EVENT_FOR_TASK && call.frame != NO_ID;
    if (for_task)
        thread->call.frame = frame_named(timeline, timeline->frames.at[call.frame].caller,
                                         "OpenMP wait for a task", PART_CONDITION_WAIT);
    if (call.sort == CALL_OPENMP && (for_task || thread->runs_task))
        builder_edge(timeline->builder, edge_on_object(EDGE_TAKE, lane, call.start_ns, 0));
    if (call.sort == CALL_OPENMP) thread->runs_task = for_task;
    if (!end_call(timeline, thread, event->time_ns,
                  call.sort != CALL_LOCK || waker || event->time_ns - call.start_ns >= UNCONTENDED_NS))
        return;
    if (call.sort == CALL_BARRIER || (call.sort == CALL_OPENMP && !for_task))
        builder_edge(timeline->builder, edge_on_object(EDGE_OBJECT, lane, call.start_ns, (int64_t)call.object));
    if (call.sort == CALL_LOCK && !failed) {
        if (waker)
            release_lock(timeline, waker->pairer.lane, call.object,
                         (struct span){call.start_ns, event->other_ns}, true);
        take_lock(timeline, lane, call.object, event->time_ns, false);
    } else if (waker) {
        bool joins = call.sort == CALL_JOIN || call.sort == CALL_CHILD;
        struct edge edge = edge_between(joins ? EDGE_WAITED : EDGE_WAKE, waker->pairer.lane,
                                        joins ? waking.time_ns : max64(waking.time_ns, call.start_ns + 1), lane,
                                        event->time_ns);
        edge.object = call.sort == CALL_CHILD ? ANY_CHILD : (int64_t)event->object;
        edge.inferred = waking.inferred;
        builder_edge(timeline->builder, edge);
    } else if (failed || call.sort == CALL_SLEEP || call.sort == CALL_FILE) {
        builder_edge(timeline->builder, edge_between(EDGE_WAKE, lane, call.start_ns, lane, event->time_ns));
    }
}

void waits_end_thread(struct event_timeline *timeline, struct event_thread *thread, int64_t time_ns) {
    states_end(timeline, thread, time_ns);
    if (thread->call.sort) end_call(timeline, thread, time_ns, true);
    show_sleeps(timeline, thread, time_ns, NO_ID);
    bars_finish_work(timeline, thread, time_ns, NO_ID);
    bars_show(timeline, thread, NO_ID, time_ns);
    pairer_finish(&thread->pairer, time_ns);
    vec_free(&thread->open_kinds);
    vec_free(&thread->sleeps);
    vec_free(&thread->call_samples);
}
