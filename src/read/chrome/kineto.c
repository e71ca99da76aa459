#include "read/chrome/kineto.h"

#include <inttypes.h>

#include "base/text.h"
#include "read/chrome/collectives.h"

enum { MOST_DEVICES = 1024 }; /* of a rank, to be put in order */

bool kineto_is_window(const struct chrome_event *event) {
    return (slice_is(event->cat, "\"Trace\"") && slice_is(event->pid, "\"Spans\"")) ||
           (!event->cat.at && (slice_is(event->name, "\"Iteration Start: PyTorch Profiler\"") ||
                               slice_is(event->name, "\"Record Window End\"")));
}

bool kineto_is_activity(struct slice category) {
    static const char *const ACTIVITIES[] = {"\"kernel\"", "\"gpu_memcpy\"", "\"gpu_memset\"",
                                             "\"Kernel\"", "\"Memcpy\"",     "\"Memset\""};
    bool active = false;
    for (size_t i = 0; i < COUNT_OF(ACTIVITIES); i++)
        active |= slice_is(category, ACTIVITIES[i]);
    return active;
}

uint32_t kineto_lane(struct chrome *chrome, uint32_t id, struct slice category) {
    struct builder *builder = chrome->builder;
    struct chrome_thread *thread = &chrome->threads.at[id];
    if (slice_is(category, "\"gpu_user_annotation\"") || kineto_is_record(category)) {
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
    thread->hosts = !kineto_is_activity(category);
    builder->trace->lanes.at[lane].stream = !thread->hosts;
    return lane;
}

void kineto_drop_repeats(struct chrome *chrome, size_t first_thread) {
    bool numbered = chrome->forward.count + chrome->backward.count;
    if (!chrome->correlated && !numbered) return;
    size_t kept = FIRST_WHERE(i, 0, chrome->deferred.count, chrome->deferred.at[i].thread >= first_thread);
    for (const struct chrome_deferred *event = chrome->deferred.at + kept;
         event < chrome->deferred.at + chrome->deferred.count; event++)
        if (!strchr("stf", event->phase) ||
            !kineto_repeats(slice_of(trace_name(chrome->builder->trace, event->category)), chrome->correlated,
                            numbered))
            chrome->deferred.at[kept++] = *event;
    chrome->deferred.count = kept;
}

void kineto_take_label(struct chrome_process *process, const char *label) {
    bool is_host = process->place && !strcmp(process->place, "CPU");
    if (text_starts(label, "GPU ")) *(is_host ? &process->device : &process->place) = label;
    if (is_host || strcmp(label, "CPU")) return;
    process->device = process->place;
    process->place = label;
}

/* The process for the streams of that one; NO_ID when out of memory. */
static uint32_t device_process(struct chrome *chrome, uint32_t host) {
    struct chrome_process device = chrome->processes.at[host];
    uint32_t id =
        chrome_id(chrome, &chrome->process_ids, chrome->file, slice_of(device.pid), slice_of("device"));
    if (id != chrome->processes.count) return id;
    device.place = device.device;
    device.device = NULL;
    device.group = device.mark_lane = NO_ID;
    return builder_check(chrome->builder, vec_push(&chrome->processes, device)) ? id : NO_ID;
}

void kineto_separate_devices(struct chrome *chrome, size_t first_thread) {
    struct trace *trace = chrome->builder->trace;
    for (size_t id = first_thread; id < chrome->threads.count && !chrome->builder->stopped; id++) {
        struct chrome_thread *thread = &chrome->threads.at[id];
        bool of_device = thread->lane == NO_ID ? thread->notes : trace->lanes.at[thread->lane].stream;
        if (!of_device || !chrome->processes.at[thread->process].device) continue;
        uint32_t process = device_process(chrome, thread->process),
                 group = process == NO_ID ? NO_ID : chrome_group(chrome, process);
        if (group == NO_ID) return;
        thread->process = process;
        if (thread->lane != NO_ID) trace->lanes.at[thread->lane].group = group;
        if (thread->notes) trace->lanes.at[thread->notes - 1].group = group;
    }
}

void kineto_label(struct chrome *chrome, const struct chrome_process *process) {
    int64_t rank = chrome->files.at[process->file].rank;
    if (!process->place && rank < 0) return;
    struct group *group = &chrome->builder->trace->groups.at[process->group];
    const char *place = process->place ? process->place : process->name ? process->name : process->pid;
    const char *name = rank < 0 ? place : builder_text(chrome->builder, "rank %" PRId64 " %s", rank, place);
    int64_t device = 0;
    if (text_starts(place, "GPU ") && parse_integer(place + strlen("GPU "), 0, MOST_DEVICES - 3, &device))
        device++;
    group->name = name;
    group->rank = rank;
    group->order =
        MOST_DEVICES * (rank < 0 ? process->file : rank) + (process->place ? device : MOST_DEVICES - 1);
}

static bool ranks_differ(struct chrome *chrome) {
    struct dict ranks = {0};
    vec_each (file, &chrome->files)
        if (file->rank >= 0)
            builder_check(chrome->builder, dict_add(&ranks, &file->rank, sizeof file->rank) != NO_ID);
    bool differ = ranks.count == chrome->files.count;
    dict_free(&ranks);
    return differ;
}

void kineto_conclude(struct chrome *chrome) {
    struct trace *trace = chrome->builder->trace;
    bool labelled = false, ranked = ranks_differ(chrome);
    vec_each (process, &chrome->processes)
        labelled |= process->place != NULL;
    labelled = share_any(chrome->builder, labelled);
    if (labelled)
        trace->unrecorded_hint =
            "Python code may have run there: name it with record_function, or profile with with_stack=True";
    vec_each (lane, &trace->lanes) {
        struct slice name = slice_trim(slice_of(lane->name));
        if (lane->stream) lane->name = builder_text(chrome->builder, "%.*s", (int)name.size, name.at);
        lane->named &= !ranked || !labelled || chrome->files.count == 1;
    }
    collectives_match(chrome);
    if (!ranked || !chrome->files.count) return;
    if (chrome->files.count > 1) trace->clocks = CLOCKS_CORRECTED;
    trace->absent_ranks = max64(chrome->files.at[0].world_size - (int64_t)chrome->files.count, 0);
    if (trace->absent_ranks)
        builder_note(
            chrome->builder,
            "the job has %s ranks, of which %s are not here; a wait for one of those counts as communication",
            format_count(chrome->files.at[0].world_size).text, format_count(trace->absent_ranks).text);
}
