#include "read/events/timeline.h"

#include <inttypes.h>

#include "read/events/frames.h"
#include "read/events/lives.h"
#include "read/events/messages.h"
#include "read/events/states.h"
#include "read/events/waits.h"

#define LONGEST_PERIOD_NS INT64_C(10000000000)

struct event_timeline *event_timeline_begin(struct builder *builder) {
    struct event_timeline *timeline = allocate(1, sizeof *timeline);
    if (builder_check(builder, timeline)) timeline->builder = builder;
    return timeline;
}

static void end_part(struct event_timeline *timeline) {
    for (size_t id = timeline->first_thread; id < timeline->threads.count; id++)
        if (!timeline->threads.at[id].ended)
            lives_end_threads(timeline, timeline->threads.at[id].process, timeline->now_ns, NULL);
    timeline->first_thread = timeline->threads.count;
    dict_free(&timeline->pids);
    dict_free(&timeline->tids);
    dict_free(&timeline->call_names);
    dict_free(&timeline->variables);
    vec_free(&timeline->variable_names);
    vec_free(&timeline->process_ids);
    vec_free(&timeline->thread_ids);
    vec_free(&timeline->functions);
    vec_free(&timeline->defined_frames);
    vec_free(&timeline->part_frames);
    vec_free(&timeline->stacks);
}

/* Hosts are brought together by their wall clocks. */
static void begin_part(struct event_timeline *timeline, const struct thread_event *event, const char *text) {
    struct builder *builder = timeline->builder;
    end_part(timeline);
    for (timeline->host = 0;
         timeline->host < timeline->hosts.count && timeline->hosts.at[timeline->host].id != event->object;)
        timeline->host++;
    if (timeline->host == timeline->hosts.count)
        builder_check(builder, vec_push(&timeline->hosts,
                                        (struct event_host){event->object, .wall_ahead_ns = event->other_ns,
                                                            .allowed_cores = event->amount}));
    if (!timeline->parts++ && event->size)
        builder->trace->about.title = builder_text(builder, "%.*s", (int)event->size, text);
    timeline->has = event->flags;
    timeline->outlived |= (event->flags & HOST_WAS_OUTLIVED) != 0;
    timeline->lacks |= ~timeline->has;
    timeline->now_ns = -MAX_TIME_NS / 2;
    timeline->least_spacing_ns = LONGEST_PERIOD_NS;
}

/* INT64_MIN for a time of 0, or one that is years away. */
static int64_t trace_time(struct event_timeline *timeline, int64_t time_ns) {
    int64_t wall_ns = (int64_t)((uint64_t)time_ns + (uint64_t)timeline->hosts.at[timeline->host].wall_ahead_ns);
    if (time_ns && !timeline->has_origin) timeline->origin_ns = wall_ns, timeline->has_origin = true;
    int64_t since_ns = (int64_t)((uint64_t)wall_ns - (uint64_t)timeline->origin_ns);
    return time_ns && since_ns > -MAX_TIME_NS / 4 && since_ns < MAX_TIME_NS / 4 ? since_ns : INT64_MIN;
}

/* Samples that count events are taken to stand for the least time that has lain between two. */
static int64_t weight_of(struct event_timeline *timeline, const struct event_thread *thread,
                         const struct thread_event *event) {
    if (event->amount > 0) return min64(event->amount, LONGEST_PERIOD_NS);
    if (thread->sampled && event->time_ns > thread->last_ns)
        timeline->least_spacing_ns = min64(timeline->least_spacing_ns, event->time_ns - thread->last_ns);
    return timeline->least_spacing_ns == LONGEST_PERIOD_NS ? 2 : timeline->least_spacing_ns;
}

static void take_process(struct event_timeline *timeline, struct event_thread *thread,
                         const struct thread_event *event) {
    struct event_host *host = &timeline->hosts.at[timeline->host];
    if (event->size) lives_end_threads(timeline, thread->process, event->time_ns, thread);
    host->core_mask |= event->object;
    host->most_cores = max64(host->most_cores, min64(event->amount, MAX_LANES));
}

/* The wait for a child is ended by that child's last thread. */
static void reap_child(struct event_timeline *timeline, const struct event_thread *thread,
                       struct thread_event *event) {
    const struct event_thread *child =
        event->amount > 0 ? thread_with_tid(timeline, (uint32_t)event->amount) : NULL;
    if (child && child->process != thread->process &&
        (child = lives_end_threads(timeline, child->process, event->time_ns, NULL))) {
        event->other_tid = child->tid;
        event->other_ns = min64(child->last_ns, event->time_ns);
    }
}

static void take(struct event_timeline *timeline, struct event_thread *thread, struct thread_event *event) {
    struct event_process *process = &timeline->processes.at[thread->process];
    if (event->type == ON_LEAVE || event->type == ON_CLOCK) reap_child(timeline, thread, event);
    switch (event->type) {
    case ON_SAMPLE: waits_take_sample(timeline, thread, event); return;
    case ON_ENTER: waits_enter(timeline, thread, event); return;
    case ON_LEAVE: waits_leave(timeline, thread, event); return;
    case ON_RELEASE: waits_release(timeline, thread, event); return;
    case ON_NAME: return;
    case ON_TAKE:
        builder_edge(timeline->builder, edge_on_object(EDGE_TAKE, thread->pairer.lane, event->time_ns, 0));
        return;
    case ON_PROCESS: take_process(timeline, thread, event); break;
    case ON_EXIT:
        process->exit_ns = event->time_ns;
        if (process->parent != NO_ID)
            timeline->processes.at[process->parent].exited_child =
                (uint32_t)(thread - timeline->threads.at) + 1;
        break;
    case ON_RANK:
        process->rank = clamp64(event->rank, 0, MAX_RANKS - 1);
        timeline->has_ranks = true;
        return;
    default:
        if (event->type < ON_SEND) break;
        mpi_events_take(timeline, thread, event);
        return;
    }
    bool by_kernel = event->flags & EVENT_BY_KERNEL;
    if (!by_kernel || (event->type != ON_THREAD && event->type != ON_PROCESS))
        states_take(timeline, thread, event, INT64_MIN);
    if (event->type == ON_END && (by_kernel || !(timeline->has & HOST_HAS_SWITCHES)))
        lives_end_thread(timeline, thread, event->time_ns);
}

const char *event_timeline_add(struct event_timeline *timeline, const struct thread_event *given,
                               const char *text) {
    struct thread_event event = *given;
    if (event.type == ON_HOST) begin_part(timeline, &event, text);
    if (timeline->builder->stopped || event.type == ON_HOST) return NULL;
    if (!timeline->parts || event.type > ON_TAKE) return "the event is of no known type";
    if (event.type == ON_VARIABLE) return waits_name_object(timeline, &event, text), NULL;
    if (event.type < ON_PROCESS) return frames_define(timeline, &event, text);
    if (event.type == ON_LOST || event.type == ON_THINNED) {
        *(event.type == ON_LOST ? &timeline->lost : &timeline->thinned) += clamp64(event.amount, 0, UINT32_MAX);
        timeline->thinned_ns += event.type == ON_LOST ? 0 : clamp64(event.other_ns, 0, LONGEST_PERIOD_NS);
        return NULL;
    }
    if ((event.type == ON_SAMPLE || event.type == ON_ENTER) && event.stack >= timeline->stacks.count)
        return "the event's stack is not defined";
    struct event_thread *thread = lives_find(timeline, &event);
    if (thread && (event.type == ON_PROCESS || event.type == ON_NAME))
        lives_name(timeline, thread, &event, text);
    if (!thread || !event.time_ns) return NULL;
    if ((event.time_ns = trace_time(timeline, event.time_ns)) == INT64_MIN)
        return "the event lies years from the others";
    if (thread->pairer.lane != NO_ID) event.time_ns = max64(event.time_ns, thread->last_ns);
    if (event.type < ON_RANK) event.other_ns = min64(trace_time(timeline, event.other_ns), event.time_ns);
    if (event.type == ON_SAMPLE) event.amount = weight_of(timeline, thread, &event);
    if (!lives_begin(timeline, thread, &event)) return NULL;
    timeline->now_ns = max64(timeline->now_ns, thread->last_ns = event.time_ns);
    take(timeline, thread, &event);
    return NULL;
}

static void count_cores(struct event_timeline *timeline) {
    int64_t cores = 0;
    vec_each (host, &timeline->hosts) {
        int64_t own = max64(host->most_cores, __builtin_popcountll(host->core_mask));
        cores += host->allowed_cores > 0 ? min64(own, host->allowed_cores) : own;
    }
    vec_each (group, &timeline->builder->trace->groups)
        group->cores = cores;
}

static void tell_what_is_missing(const struct event_timeline *timeline) {
    struct builder *builder = timeline->builder;
    if (timeline->outlived)
        builder_note(builder, "some processes outlived the command, and are cut off at its end");
    if (timeline->thinned)
        builder_note(builder, "waits that were too short and too many to record one by one: %s, which took %s",
                     format_count(timeline->thinned).text, format_duration(timeline->thinned_ns).text);
    if (timeline->lost)
        builder_warn(builder, "%s: events came faster than they could be taken; lost: %s",
                     builder->trace->about.title, format_count(timeline->lost).text);
    builder->trace->about.incomplete |= timeline->lost > 0;
}

unsigned event_timeline_end(struct event_timeline *timeline) {
    struct trace *trace = timeline->builder->trace;
    unsigned lacks = timeline->lacks;
    end_part(timeline);
    mpi_events_match(timeline);
    lives_label(timeline);
    count_cores(timeline);
    tell_what_is_missing(timeline);
    trace->clocks = timeline->hosts.count > 1 ? CLOCKS_CORRECTED : CLOCKS_SHARED;
    trace->threads_come_and_go = true;
    void *arrays[] = {timeline->frames.at,  timeline->depths.at, timeline->hosts.at, timeline->processes.at,
                      timeline->threads.at, timeline->spares.at, timeline->locks.at, timeline->path.at};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    dict_free(&timeline->spare_ids);
    dict_free(&timeline->lock_ids);
    free(timeline);
    return lacks;
}
