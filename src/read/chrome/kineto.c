#include "read/chrome/kineto.h"

#include <inttypes.h>

bool kineto_is_window(const struct chrome_event *event) {
    return (slice_is(event->cat, "\"Trace\"") && slice_is(event->pid, "\"Spans\"")) ||
           (!event->cat.at && (slice_is(event->name, "\"Iteration Start: PyTorch Profiler\"") ||
                               slice_is(event->name, "\"Record Window End\"")));
}

uint32_t kineto_lane(struct chrome *chrome, uint32_t id, struct slice category) {
    static const char *const ACTIVITIES[] = {"\"kernel\"", "\"gpu_memcpy\"", "\"gpu_memset\"",
                                             "\"Kernel\"", "\"Memcpy\"",     "\"Memset\""};
    struct builder *builder = chrome->builder;
    struct chrome_thread *thread = &chrome->threads.at[id];
    if (slice_is(category, "\"gpu_user_annotation\"") || slice_is(category, "\"cuda_sync\"")) {
        if (!thread->notes)
            thread->notes =
                1 + builder_lane(builder, chrome_group(chrome, thread->process),
                                 *thread->tid == '-' ? "device notes"
                                                     : builder_text(builder, "stream %s notes", thread->tid),
                                 INT64_MAX - 1, ROLE_SUMMARY, &CHROME_SPANS);
        return thread->notes - 1;
    }
    uint32_t lane = chrome_lane(chrome, id);
    /* Other recorders call things kernels too, but only a stream has nothing else. */
    if (lane == NO_ID || thread->hosts || thread->exported) return lane;
    bool active = false;
    for (size_t i = 0; i < COUNT_OF(ACTIVITIES); i++)
        active |= slice_is(category, ACTIVITIES[i]);
    thread->hosts = !active;
    builder->trace->lanes.at[lane].stream = active;
    return lane;
}

void kineto_correlate(struct chrome *chrome, uint32_t lane, const struct chrome_event *event, int64_t time_ns) {
    enum { FILE_SHIFT = 44 };
    const struct trace *trace = chrome->builder->trace;
    const struct lane *own = &trace->lanes.at[lane];
    bool concerned = own->stream || chrome->exported || slice_starts(event->cat, "\"cuda_") ||
                     slice_is(event->cat, "\"Runtime\"");
    int64_t id;
    if (!concerned || own->role != ROLE_THREAD || !json_number(json_member(event->args, "correlation"), 0, &id))
        return;
    /* An export has all ranks in one file. */
    uint64_t scope = chrome->exported ? (uint64_t)trace->groups.at[own->group].rank + MAX_LANES : chrome->file;
    builder_sync(chrome->builder, (struct sync){time_ns, scope << FILE_SHIFT ^ (uint64_t)id, lane,
                                                own->stream ? SYNC_RUN : SYNC_LAUNCH});
}

void kineto_label(struct chrome *chrome, const struct chrome_process *process) {
    if (!process->place) return;
    int64_t rank = chrome->files.at[process->file].rank;
    const char *name =
        rank < 0 ? process->place : builder_text(chrome->builder, "rank %" PRId64 " %s", rank, process->place);
    struct group *group = &chrome->builder->trace->groups.at[process->group];
    group->name = name;
    group->rank = rank;
    group->order = 2 * max64(rank, process->file * (int64_t)(rank < 0)) + (*process->place == 'G');
}
