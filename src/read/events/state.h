/* state.h - the threads of a recording while its events are gone through, for the files of this folder. Times
 * are the trace's. Frames are the builder's stacks, and NO_ID is the empty one. */
#ifndef LANEVIEW_READ_EVENTS_STATE_H
#define LANEVIEW_READ_EVENTS_STATE_H

#include "builder/pairer.h"
#include "read/events/timeline.h"

enum { LEAST_BLOCKED_NS = 100000 }; /* that is shown as a wait of its own, outside any recorded call */

struct event_process {
    const char *name;
    uint32_t group;       /* NO_ID until a thread begins */
    uint32_t last_thread; /* NO_ID if it has none */
    uint32_t threads, last_to_end;
    int64_t exit_ns; /* when it said that it would end; or INT64_MIN */
    int64_t rank;    /* or -1 */
    bool ended;
    uint32_t parent;       /* a process, or NO_ID */
    uint32_t exited_child; /* 1 + the thread that has last ended one of its children; or 0 */
};

struct event_thread {
    uint32_t tid, process, earlier; /* the thread of its process before it, or NO_ID */
    const char *name;
    struct pairer pairer; /* has no lane until it begins */
    int64_t last_ns;
    bool ended, sampled;

    /* Its bars: see bars.h. */
    int64_t drawn_ns;
    id_vec open_kinds;
    uint32_t open_frame, last_wait;
    bool has_released;  /* a lock, since that wait */
    struct sample held; /* the latest, if its stack is not NO_ID; its bar is not finished */

    /* Its states: see states.h. */
    struct thread_state state; /* the present one, by the kernel's switches */
    struct span last_sleep;    /* which a waker may yet divide; or NO_TIME */
    int64_t clock_ns, cpu_ns;
    span_vec sleeps; /* outside any call, unless one is yet to be told of */

    /* The call that it is in: see waits.h. */
    struct thread_call {
        enum call_sort sort; /* CALL_NONE outside any */
        int64_t start_ns;
        uint32_t frame;
        uint64_t object;
        bool slept;
    } call;
    bool runs_task; /* one of OpenMP's, which it was given in a wait */
    VEC(struct sample) call_samples;
};

/* Time that samples stand for, and that was cut off from their bars. */
struct spare_time {
    struct spare {
        uint32_t frame;
        int64_t ns;
    } at[8];
    size_t first, count;
};

struct event_host {
    uint64_t id, core_mask;
    int64_t wall_ahead_ns, most_cores, allowed_cores;
};

struct event_timeline {
    struct builder *builder;
    VEC(struct stack_frame) frames; /* as the builder has them */
    id_vec depths;
    VEC(struct event_host) hosts;
    VEC(struct event_process) processes;
    VEC(struct event_thread) threads;
    struct mpi_events *mpi;
    struct dict spare_ids, lock_ids;
    VEC(struct spare_time) spares;
    VEC(struct lock_history {
        uint32_t holder;
        int64_t taken_ns;
        int64_t released_ns;
    })
    locks;
    id_vec path; /* scratch */
    int64_t lost, thinned, thinned_ns, parts;
    unsigned lacks; /* HOST_ flags that some part has not */
    bool outlived, has_origin, has_ranks;
    int64_t origin_ns;

    /* Of the present part: */
    size_t host, first_thread;
    unsigned has;
    int64_t now_ns, least_spacing_ns;
    struct dict pids, tids, call_names, variables;
    id_vec variable_names;
    id_vec process_ids, thread_ids; /* 1 + the latest with each */
    VEC(struct part_function {
        const char *name;
        const char *module;
        const char *file;
        uint32_t line;
        uint32_t kind;
        enum call_sort sort;
    })
    functions;
    id_vec part_frames, stacks;
    VEC(struct part_frame {
        uint32_t caller;
        uint32_t function;
        uint32_t line;
    })
    defined_frames;
};

/* The latest with that id, or NULL. */
static inline struct event_thread *thread_with_tid(const struct event_timeline *timeline, uint32_t tid) {
    uint32_t id = dict_find(&timeline->tids, &tid, sizeof tid);
    return id != NO_ID && timeline->thread_ids.at[id] ? &timeline->threads.at[timeline->thread_ids.at[id] - 1]
                                                      : NULL;
}

#endif
