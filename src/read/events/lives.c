#include "read/events/lives.h"

#include <inttypes.h>

#include "read/events/waits.h"

static const struct schema SPANS = {
    3, {{"unfinished", COLUMN_FLAG}, {"waits on", COLUMN_CAUSE}, {"called at line", COLUMN_LINE}}};

/* Ids are used again once their owners have ended. */
static uint32_t find_process(struct event_timeline *timeline, const struct thread_event *event) {
    uint32_t *id = dict_value(&timeline->pids, &timeline->process_ids, &event->pid, sizeof event->pid);
    if (id && *id && !(timeline->processes.at[*id - 1].ended && event->type == ON_PROCESS)) return *id - 1;
    const struct event_thread *creator =
        event->type == ON_PROCESS ? thread_with_tid(timeline, event->other_tid) : NULL;
    struct event_process process = {creator ? timeline->processes.at[creator->process].name : NULL,
                                    NO_ID,
                                    NO_ID,
                                    0,
                                    NO_ID,
                                    INT64_MIN,
                                    -1,
                                    .parent = creator ? creator->process : NO_ID};
    return builder_check(timeline->builder, id && vec_push(&timeline->processes, process))
               ? (*id = (uint32_t)timeline->processes.count) - 1
               : NO_ID;
}

struct event_thread *lives_find(struct event_timeline *timeline, const struct thread_event *event) {
    struct event_thread *known = thread_with_tid(timeline, event->tid);
    if (known && !(known->ended && (event->type == ON_PROCESS || event->type == ON_THREAD)))
        return known->ended ? NULL : known;
    uint32_t process = find_process(timeline, event),
             *id = dict_value(&timeline->tids, &timeline->thread_ids, &event->tid, sizeof event->tid);
    if (process == NO_ID) return NULL;
    struct event_thread thread = {event->tid,
                                  process,
                                  timeline->processes.at[process].last_thread,
                                  .pairer = {timeline->builder, .lane = NO_ID},
                                  .open_frame = NO_ID,
                                  .last_wait = NO_ID,
                                  .held.stack = NO_ID,
                                  .last_sleep = NO_TIME};
    if (!builder_check(timeline->builder, id && vec_push(&timeline->threads, thread))) return NULL;
    timeline->processes.at[process].last_thread = (*id = (uint32_t)timeline->threads.count) - 1;
    return &vec_last(&timeline->threads);
}

/* Without the kernel's records, a new process is taken to have run since it was made, by the first thread of
 * its parent. */
bool lives_begin(struct event_timeline *timeline, struct event_thread *thread,
                 const struct thread_event *event) {
    struct builder *builder = timeline->builder;
    struct event_process *process = &timeline->processes.at[thread->process];
    if (thread->pairer.lane != NO_ID) return true;
    if (process->group == NO_ID) process->group = builder_group(builder, "", thread->process, true);
    const char *name =
        thread->tid == event->pid ? "main" : builder_text(builder, "thread %u", ++process->threads);
    if ((thread->pairer.lane =
             builder_lane(builder, process->group, name, thread->tid == event->pid ? 0 : process->threads,
                          ROLE_THREAD, &SPANS)) == NO_ID)
        return false;
    bool created = event->type == ON_PROCESS || event->type == ON_THREAD;
    int64_t start_ns = event->time_ns;
    if (created && event->other_ns != INT64_MIN) start_ns = event->other_ns;
    if (event->type == ON_SAMPLE) start_ns -= event->amount / 2;
    if (created && event->cpu_ns > 0)
        start_ns = min64(start_ns, event->time_ns - min64(event->cpu_ns, MAX_TIME_NS / 4));
    thread->drawn_ns = thread->clock_ns = thread->last_ns = start_ns;
    const struct event_thread *creator = created ? thread_with_tid(timeline, event->other_tid) : NULL;
    thread->state = (struct thread_state){
        {start_ns}, creator && event->flags & EVENT_BY_KERNEL ? STATE_RUNNABLE : STATE_RUNNING, NO_ID};
    if (!creator || creator == thread) return true;
    struct edge edge = edge_between(EDGE_CREATE, creator->pairer.lane, start_ns, thread->pairer.lane, start_ns);
    edge.inferred = event->other_ns == INT64_MIN;
    builder_edge(builder, edge);
    return true;
}

void lives_name(struct event_timeline *timeline, struct event_thread *thread, const struct thread_event *event,
                const char *text) {
    struct event_process *process = &timeline->processes.at[thread->process];
    const char *name = builder_text(timeline->builder, "%.*s", (int)event->size, text);
    if (!*name) return;
    if (event->type == ON_PROCESS || (event->tid == event->pid && !process->name))
        process->name = name;
    else if (event->tid != event->pid && (!process->name || strncmp(process->name, name, strlen(name))))
        thread->name = name;
}

void lives_end_thread(struct event_timeline *timeline, struct event_thread *thread, int64_t time_ns) {
    struct event_process *process = &timeline->processes.at[thread->process];
    if (thread->ended) return;
    thread->ended = true;
    if (thread->pairer.lane == NO_ID) return;
    waits_end_thread(timeline, thread, thread->last_ns = max64(time_ns, thread->last_ns));
    if (process->last_to_end == NO_ID || timeline->threads.at[process->last_to_end].last_ns <= thread->last_ns)
        process->last_to_end = (uint32_t)(thread - timeline->threads.at);
}

const struct event_thread *lives_end_threads(struct event_timeline *timeline, uint32_t process, int64_t time_ns,
                                             const struct event_thread *survivor) {
    struct event_process *own = &timeline->processes.at[process];
    if (own->exit_ns != INT64_MIN && !(timeline->has & HOST_HAS_SWITCHES)) time_ns = own->exit_ns;
    for (uint32_t id = own->last_thread; id != NO_ID; id = timeline->threads.at[id].earlier)
        if (&timeline->threads.at[id] != survivor)
            lives_end_thread(timeline, &timeline->threads.at[id], time_ns);
    own->last_thread = survivor ? (uint32_t)(survivor - timeline->threads.at) : NO_ID;
    if (survivor) timeline->threads.at[own->last_thread].earlier = NO_ID;
    own->ended = !survivor;
    return own->last_to_end == NO_ID ? NULL : &timeline->threads.at[own->last_to_end];
}

/* In a run of MPI, the launcher and the library's own threads are no part of the capacity. */
void lives_label(struct event_timeline *timeline) {
    struct builder *builder = timeline->builder;
    vec_each (process, &timeline->processes) {
        if (process->group == NO_ID) continue;
        const char *name = process->name ? process->name : "process";
        if (process->rank >= 0) name = builder_text(builder, "rank %" PRId64 ": %s", process->rank, name);
        struct group *group = &builder->trace->groups.at[process->group];
        group->name = name;
        group->collapsed = timeline->has_ranks && process->rank < 0;
        group->rank = process->rank;
        group->number = group->order =
            process->rank >= 0 ? process->rank : group->order + (timeline->has_ranks ? MAX_RANKS : 0);
    }
    vec_each (thread, &timeline->threads) {
        if (thread->pairer.lane == NO_ID) continue;
        struct lane *lane = &builder->trace->lanes.at[thread->pairer.lane];
        if (thread->name) lane->name = thread->name;
        lane->helper = timeline->has_ranks &&
                       (timeline->processes.at[thread->process].rank < 0 || (!thread->sampled && lane->order));
    }
}
