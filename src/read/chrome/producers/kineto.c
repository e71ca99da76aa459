#include "read/chrome/producers/kineto.h"

#include <inttypes.h>

#include "base/text.h"
#include "read/chrome/producers/autograd.h"
#include "read/chrome/producers/collectives.h"
#include "read/chrome/producers/cycles.h"
#include "read/chrome/producers/devices.h"
#include "read/chrome/producers/gloo.h"
#include "read/chrome/producers/merged.h"

enum { MOST_DEVICES = 1024 }; /* of a rank, to be put in order */

bool kineto_is_window(const struct chrome_event *event) {
    return (slice_is(event->cat, "\"Trace\"") &&
            (slice_after(event->pid, "Spans\"").at || slice_is(event->pid, "\"Traces\""))) ||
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

/* Leaves out the flows that came before the first such number. */
static void drop_repeats(struct chrome *chrome) {
    size_t first_thread = chrome->first.thread;
    bool numbered = chrome->forward.count + chrome->backward.count;
    if (!chrome->deferred.count || (!chrome->correlated && !numbered)) return;
    size_t kept = FIRST_WHERE(i, 0, chrome->deferred.count, chrome->deferred.at[i].thread >= first_thread);
    for (const struct chrome_deferred *event = chrome->deferred.at + kept;
         event < chrome->deferred.at + chrome->deferred.count; event++)
        if (!strchr("stf", event->phase) ||
            !kineto_repeats(slice_of(trace_name(chrome->builder->trace, event->category)), chrome->correlated,
                            numbered))
            chrome->deferred.at[kept++] = *event;
    chrome->deferred.count = kept;
}

/* Other writers have labels too, but only PyTorch has "CPU" beside them. */
static void find_places(struct chrome *chrome) {
    bool has_host = false;
    each_process_of_file(process, chrome) has_host |= process->place != NULL;
    each_process_of_file(process, chrome) if (!process->place && process->label &&
                                              (has_host || text_starts(process->label, "GPU ")))
        process->place = process->label,
        process->label = NULL;
}

/* The process for the streams of that one; NO_ID when out of memory. */
static uint32_t device_process(struct chrome *chrome, uint32_t host) {
    struct chrome_process device = chrome->processes.at[host];
    uint32_t id =
        chrome_id(chrome, &chrome->process_ids, chrome->file, slice_of(device.pid), slice_of("device"));
    if (id != chrome->processes.count) return id;
    device.place = device.label;
    device.label = NULL;
    device.group = device.mark_lane = NO_ID;
    return builder_check(chrome->builder, vec_push(&chrome->processes, device)) ? id : NO_ID;
}

/* Kineto labels its own pid CPU, and pids 0 to 15 as GPUs. In a container, its own is often one of those. Its
 * streams then get a process of their own. */
static void separate_devices(struct chrome *chrome) {
    struct trace *trace = chrome->builder->trace;
    each_thread_of_file(thread, chrome) {
        bool of_device = thread->lane == NO_ID ? thread->notes : trace->lanes.at[thread->lane].stream;
        if (!of_device || !chrome->processes.at[thread->process].place ||
            !chrome->processes.at[thread->process].label)
            continue;
        uint32_t process = device_process(chrome, thread->process),
                 group = process == NO_ID ? NO_ID : chrome_group(chrome, process);
        if (group == NO_ID) return;
        thread->process = process;
        if (thread->lane != NO_ID) trace->lanes.at[thread->lane].group = group;
        if (thread->notes) trace->lanes.at[thread->notes - 1].group = group;
    }
}

void kineto_end_file(struct chrome *chrome) {
    find_places(chrome);
    drop_repeats(chrome);
    separate_devices(chrome);
    merged_end_file(chrome);
    devices_end_cycle(chrome, vec_last(&chrome->files).span);
    autograd_end_file(chrome);
    gloo_end_file(chrome, chrome->first.thread);
    cycles_end_file(chrome);
}

void kineto_label(struct chrome *chrome, const struct chrome_process *process) {
    int64_t rank = process->rank;
    if (!process->place && rank < 0) return;
    struct group *group = &chrome->builder->trace->groups.at[process->group];
    const char *place = process->place ? process->place : process->name ? process->name : process->pid;
    const char *name = rank < 0 ? place : builder_text(chrome->builder, "rank %" PRId64 " %s", rank, place);
    int64_t device = 0;
    if (process->place && strchr(place, ' ') &&
        parse_integer(strchr(place, ' ') + 1, 0, MOST_DEVICES - 3, &device))
        device++;
    group->name = name;
    group->rank = rank;
    group->order =
        MOST_DEVICES * (rank < 0 ? process->file : rank) + (process->place ? device : MOST_DEVICES - 1);
}

/* How many ranks the files hold; 0 unless each has its own. */
static int64_t count_ranks(struct chrome *chrome, int64_t *files) {
    struct dict ranks = {0};
    int64_t count = 0;
    vec_each (file, &chrome->files) {
        count += file->ranks;
        *files += file->ranks > 0;
        if (file->ranks && (file->rank >= 0 || file->ranks > 1))
            builder_check(chrome->builder, dict_add(&ranks, &file->rank, sizeof file->rank) != NO_ID);
    }
    if (ranks.count != *files) count = 0;
    dict_free(&ranks);
    return count;
}

void kineto_conclude(struct chrome *chrome) {
    struct trace *trace = chrome->builder->trace;
    bool labelled = false;
    int64_t files = 0, ranks = count_ranks(chrome, &files);
    vec_each (process, &chrome->processes)
        labelled |= process->place != NULL;
    labelled = share_any(chrome->builder, labelled);
    if (labelled)
        trace->unrecorded_hint =
            "Python code may have run there: name it with record_function, or profile with with_stack=True";
    vec_each (lane, &trace->lanes) {
        struct slice name = slice_trim(slice_of(lane->name));
        if (lane->stream) lane->name = builder_text(chrome->builder, "%.*s", (int)name.size, name.at);
        lane->named &= ranks < 2 || !labelled;
    }
    collectives_match(chrome);
    if (!ranks) return;
    if (files > 1) trace->clocks = CLOCKS_CORRECTED;
    trace->absent_ranks = max64(chrome->files.at[0].world_size - ranks, 0);
    if (trace->absent_ranks)
        builder_note(
            chrome->builder,
            "the job has %s ranks, of which %s are not here; a wait for one of those counts as communication",
            format_count(chrome->files.at[0].world_size).text, format_count(trace->absent_ranks).text);
}
