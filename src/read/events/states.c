#include "read/events/states.h"

static void add_state(struct event_timeline *timeline, const struct event_thread *thread,
                      struct thread_state state) {
    if (span_ns(state.span) > 0) builder_state(timeline->builder, thread->pairer.lane, state);
}

static void add_plain(struct event_timeline *timeline, const struct event_thread *thread, int64_t start_ns,
                      int64_t end_ns, enum state_type type) {
    add_state(timeline, thread, (struct thread_state){{start_ns, end_ns}, type, NO_ID});
}

/* From its waking on, a thread only waits for a core. */
static void add_sleep(struct event_timeline *timeline, const struct event_thread *thread, struct span span,
                      int64_t woken_ns) {
    if (woken_ns == INT64_MIN) woken_ns = span.end_ns;
    woken_ns = clamp64(woken_ns, span.start_ns, span.end_ns);
    add_plain(timeline, thread, span.start_ns, woken_ns, STATE_BLOCKED);
    add_plain(timeline, thread, woken_ns, span.end_ns, STATE_RUNNABLE);
}

static void note_sleep(struct event_timeline *timeline, struct event_thread *thread, struct span span) {
    thread->call.slept = true;
    if (!thread->call.sort && span_ns(span) >= LEAST_BLOCKED_NS)
        builder_check(timeline->builder, vec_push(&thread->sleeps, span));
}

static void finish_sleep(struct event_timeline *timeline, struct event_thread *thread, int64_t woken_ns) {
    if (span_exists(thread->last_sleep)) add_sleep(timeline, thread, thread->last_sleep, woken_ns);
    thread->last_sleep = NO_TIME;
}

static void change(struct event_timeline *timeline, struct event_thread *thread, int64_t time_ns,
                   enum state_type type, uint32_t core) {
    struct thread_state *state = &thread->state;
    state->span.end_ns = time_ns;
    finish_sleep(timeline, thread, INT64_MIN);
    if (state->type == STATE_BLOCKED)
        note_sleep(timeline, thread, thread->last_sleep = state->span);
    else
        add_state(timeline, thread, *state);
    *state = (struct thread_state){{time_ns}, type, core};
}

/* Where in the stretch the thread was off its core is not known: in a call it is put at the end, and else in
 * the middle. */
static void take_clock(struct event_timeline *timeline, struct event_thread *thread,
                       const struct thread_event *event, int64_t woken_ns) {
    struct span all = {thread->clock_ns, event->time_ns};
    int64_t cpu_ns = clamp64(event->cpu_ns - thread->cpu_ns, 0, span_ns(all)), off_ns = span_ns(all) - cpu_ns;
    bool slept = event->flags & EVENT_SLEPT, in_call = thread->call.sort && slept;
    thread->clock_ns = event->time_ns;
    thread->cpu_ns = event->cpu_ns;
    int64_t start_ns = in_call ? max64(all.end_ns - off_ns, thread->call.start_ns) : all.start_ns + cpu_ns / 2;
    struct span off = {start_ns, in_call ? all.end_ns : start_ns + off_ns};
    if (slept) note_sleep(timeline, thread, off);
    if (slept && !in_call && event->flags & EVENT_PREEMPTED) {
        add_state(timeline, thread, (struct thread_state){all, STATE_UNKNOWN, NO_ID, cpu_ns});
        return;
    }
    add_state(timeline, thread,
              (struct thread_state){{all.start_ns, off.start_ns},
                                    span_ns(off) < off_ns ? STATE_UNKNOWN : STATE_RUNNING,
                                    NO_ID,
                                    cpu_ns});
    add_sleep(timeline, thread, off, slept ? woken_ns : off.start_ns);
    add_plain(timeline, thread, off.end_ns, all.end_ns, STATE_RUNNING);
}

void states_take(struct event_timeline *timeline, struct event_thread *thread, const struct thread_event *event,
                 int64_t woken_ns) {
    if (!(timeline->has & HOST_HAS_SWITCHES)) {
        if (event->cpu_ns >= 0) take_clock(timeline, thread, event, woken_ns);
    } else if (event->type == ON_SWITCH_OUT) {
        change(timeline, thread, event->time_ns,
               event->flags & EVENT_PREEMPTED ? STATE_RUNNABLE : STATE_BLOCKED, NO_ID);
    } else if (event->type == ON_SWITCH_IN || thread->state.type != STATE_RUNNING) {
        change(timeline, thread, event->time_ns, STATE_RUNNING,
               event->type == ON_SWITCH_IN && event->amount >= 0 && event->amount < NO_ID
                   ? (uint32_t)event->amount
                   : NO_ID);
    }
    if (event->type == ON_LEAVE) finish_sleep(timeline, thread, woken_ns);
}

/* A thread that was in a call when its process ended, and that has not been sampled since, was asleep. */
void states_end(struct event_timeline *timeline, struct event_thread *thread, int64_t time_ns) {
    enum { FEW_PERIODS_NS = 30000000 };
    if (timeline->has & HOST_HAS_SWITCHES) {
        change(timeline, thread, time_ns, STATE_UNKNOWN, NO_ID);
        finish_sleep(timeline, thread, INT64_MIN);
    } else if (timeline->has & HOST_HAS_LIBRARY) {
        bool asleep = time_ns - thread->clock_ns > FEW_PERIODS_NS ||
                      (thread->call.sort && thread->call.sort != CALL_OPENMP && thread->call.sort != CALL_MPI);
        add_plain(timeline, thread, thread->clock_ns, time_ns, asleep ? STATE_BLOCKED : STATE_UNKNOWN);
        if (asleep) note_sleep(timeline, thread, (struct span){thread->clock_ns, time_ns});
    }
}
