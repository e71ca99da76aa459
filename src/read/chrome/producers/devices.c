#include "read/chrome/producers/devices.h"

#include "read/chrome/producers/collectives.h"
#include "read/chrome/producers/kineto.h"
#include "read/chrome/producers/merged.h"
#include "read/launches.h"

static bool number_in(struct slice args, const char *name, int64_t *number) {
    return json_number(json_member(args, name), 0, number);
}

/* The thread of the same device that has that number; NO_ID if it has none, or one that stands for all. */
static uint32_t stream_in(struct chrome *chrome, const struct chrome_event *event, const char *name) {
    struct slice id = json_member(event->args, name);
    return !id.at || slice_is(id, "-1") || slice_is(id, "4294967295") ? NO_ID
                                                                      : chrome_thread(chrome, event->pid, id);
}

static void note_wait(struct chrome *chrome, uint32_t thread, const struct chrome_event *event,
                      struct device_note note) {
    struct slice sort = json_unquote(event->name);
    bool of_event = slice_is(sort, "Event Sync") || slice_is(sort, "Stream Wait Event");
    struct device_wait wait = {
        .number = note.number,
        .before = note.number,
        .awaited = stream_in(chrome, event, of_event ? "wait_on_stream" : "stream"),
        .waiter = slice_is(sort, "Stream Wait Event") ? stream_in(chrome, event, "stream") : NO_ID};
    if (wait.awaited == NO_ID ||
        (of_event && !number_in(event->args, "wait_on_cuda_event_record_corr_id", &wait.before)))
        return;
    wait.before = merged_number(chrome, thread, wait.before);
    builder_check(chrome->builder, vec_push(&chrome->device_waits, wait));
}

void devices_note(struct chrome *chrome, uint32_t thread, uint32_t lane, const struct chrome_event *event,
                  struct interval interval) {
    const struct lane *own = &chrome->builder->trace->lanes.at[lane];
    struct device_note note = {.span = interval.span, .lane = lane, .kind = interval.kind};
    bool called = kineto_is_call(event->cat);
    if (own->stream) collectives_note(chrome, lane, event->args, interval);
    if ((!own->stream && !called) || !number_in(event->args, "correlation", &note.number)) return;
    chrome->correlated = true;
    if (note.number) note.number = merged_number(chrome, thread, note.number);
    if (slice_is(event->cat, "\"cuda_sync\""))
        note_wait(chrome, thread, event, note);
    else if (!kineto_is_record(event->cat))
        builder_check(chrome->builder,
                      vec_push(own->stream ? &chrome->threads.at[thread].work : &chrome->calls, note));
}

static int compare_notes(const void *a, const void *b) {
    const struct device_note *first = a, *second = b;
    return first->number != second->number ? compare64(first->number, second->number)
                                           : compare64(first->span.end_ns, second->span.end_ns);
}

static int compare_waits(const void *a, const void *b) {
    return compare64(((const struct device_wait *)a)->number, ((const struct device_wait *)b)->number);
}

/* The index of the first with that number or a later one. */
static size_t note_from(const device_note_vec *notes, int64_t number) {
    return FIRST_WHERE(i, 0, notes->count, notes->at[i].number >= number);
}

static const struct device_note *call_of(const struct chrome *chrome, int64_t number) {
    size_t index = note_from(&chrome->calls, number);
    return index < chrome->calls.count && chrome->calls.at[index].number == number ? &chrome->calls.at[index]
                                                                                   : NULL;
}

/* The last to end of all that had to be done before the stream could take work of that number. */
static const struct device_note *awaited_work(const struct chrome_thread *stream, int64_t number) {
    size_t own = note_from(&stream->work, number), other = note_from(&stream->awaited, number);
    const struct device_note *last = own ? &stream->work.at[own - 1] : NULL;
    return other && (!last || stream->awaited.at[other - 1].span.end_ns > last->span.end_ns)
               ? &stream->awaited.at[other - 1]
               : last;
}

static void add_wait(struct chrome *chrome, struct device_wait wait) {
    const struct device_note *found = awaited_work(&chrome->threads.at[wait.awaited], wait.before),
                             *call = call_of(chrome, wait.number);
    if (!found) return;
    struct device_note work = *found;
    if (wait.waiter == NO_ID) {
        /* Asking whether an event has happened leaves the same record as waiting for it. */
        if (call && meaning_blocks(kind_meaning(chrome->builder->trace, call->kind)))
            builder_edge(chrome->builder,
                         edge_between(EDGE_SYNC, work.lane, work.span.end_ns, call->lane, call->span.end_ns));
        return;
    }
    struct chrome_thread *waiter = &chrome->threads.at[wait.waiter];
    size_t next = note_from(&waiter->work, wait.number);
    if (next < waiter->work.count && work.lane != waiter->lane)
        builder_edge(chrome->builder, edge_between(EDGE_EVENT, work.lane, work.span.end_ns, waiter->lane,
                                                   waiter->work.at[next].span.start_ns));
    work.number = wait.number;
    if (!waiter->awaited.count || vec_last(&waiter->awaited).span.end_ns < work.span.end_ns)
        builder_check(chrome->builder, vec_push(&waiter->awaited, work));
}

static int compare_starts(const void *a, const void *b) {
    return compare64(((const struct device_note *)a)->span.start_ns,
                     ((const struct device_note *)b)->span.start_ns);
}

/* Some drivers give the kernels of a graph no number. They go to the launch before them. */
static void number_replays(struct chrome *chrome, const device_note_vec *replays) {
    each_thread_of_file(thread, chrome) vec_each (work, &thread->work) {
        size_t before = work->number ? 0
                                     : FIRST_WHERE(i, 0, replays->count,
                                                   replays->at[i].span.start_ns > work->span.start_ns);
        if (before) work->number = replays->at[before - 1].number;
    }
}

/* Others record the kernels of a graph only once, or never. The device has then been at work between those that
 * come before and after. */
static void note_unseen_replays(struct chrome *chrome, const device_note_vec *replays) {
    const struct trace *trace = chrome->builder->trace;
    device_note_vec all = {0};
    int64_t unseen = 0;
    each_thread_of_file(thread, chrome)
        builder_check(chrome->builder, vec_append(&all, thread->work.at, thread->work.count));
    vec_sort(&all, compare_notes);
    vec_each (replay, replays) {
        size_t next = note_from(&all, replay->number);
        if (next == all.count || all.at[next].number == replay->number) continue;
        struct span span = {max64(replay->span.start_ns, next ? all.at[next - 1].span.end_ns : INT64_MIN),
                            all.at[next].span.start_ns};
        builder_check(chrome->builder,
                      vec_push(&chrome->holes, (struct hole){span, trace->lanes.at[all.at[next].lane].group}));
        unseen++;
    }
    if (unseen)
        builder_note(
            chrome->builder,
            "%s: launches of a graph have no recorded work, so the device's time after them is taken as unrecorded, though it is listed as idle: %s",
            chrome->progress.errors.file, format_count(unseen).text);
    vec_free(&all);
}

void devices_end_cycle(struct chrome *chrome, struct span good) {
    size_t first_thread = chrome->first.thread;
    device_note_vec replays = {0};
    device_notes_sort(&chrome->calls, good, compare_notes);
    vec_each (call, &chrome->calls)
        if (strstr(chrome->builder->trace->kinds.at[call->kind].name, "GraphLaunch"))
            builder_check(chrome->builder, vec_push(&replays, *call));
    vec_sort(&replays, compare_starts);
    if (replays.count) number_replays(chrome, &replays), note_unseen_replays(chrome, &replays);
    vec_free(&replays);
    for (size_t id = first_thread; id < chrome->threads.count; id++) {
        device_notes_sort(&chrome->threads.at[id].work, good, compare_notes);
        vec_each (work, &chrome->threads.at[id].work) {
            const struct device_note *call = call_of(chrome, work->number);
            if (call)
                launch_link(chrome->builder, call->lane, (struct interval){call->span, call->kind}, work->lane,
                            (struct interval){work->span, work->kind});
        }
    }
    vec_sort(&chrome->device_waits, compare_waits);
    vec_each (wait, &chrome->device_waits)
        add_wait(chrome, *wait);
    for (size_t id = first_thread; id < chrome->threads.count; id++) {
        vec_free(&chrome->threads.at[id].work);
        vec_free(&chrome->threads.at[id].awaited);
    }
    chrome->calls.count = chrome->device_waits.count = 0;
}
