#include "read/chrome/producers/cycles.h"

#include <zlib.h>

#include "builder/snapshot.h"
#include "read/chrome/producers/gaps.h"

enum { PEEKED_BYTES = 256 << 10 };

static struct cycle cycle_in(const char *at) {
    struct slice key, value;
    uLong sum = 0;
    int64_t rank = -1;
    bool of_kineto = false;
    for (at = json_skip(at + strcspn(at, "{[")), at += *at == '{';
         at = json_skip(at), json_key(&at, &key) && !slice_is(key, "traceEvents") && json_value(&at, &value);) {
        of_kineto |= slice_is(key, "schemaVersion");
        if (slice_is(key, "distributedInfo")) json_number(json_member(value, "rank"), 0, &rank);
        if (slice_is(key, "baseTimeNanoseconds") || slice_is(key, "host_name"))
            sum = crc32_z(sum, (const Bytef *)value.at, value.size);
    }
    struct chrome_event event;
    struct cycle cycle;
    for (at += *at == '[';
         of_kineto && *(at = json_skip(at)) == '{' && chrome_parse_event(&at, &event, &(bool){false});)
        if (slice_is(event.ph, "\"X\"") && event.pid.at && !slice_is(event.cat, "\"Trace\"") &&
            json_number(event.ts, 3, &cycle.stamp_ns) && cycle.stamp_ns)
            return cycle.process = (uint64_t)rank << 33 |
                                   crc32_z(sum, (const Bytef *)event.pid.at, event.pid.size) << 1 | 1,
                   cycle;
    return (struct cycle){0};
}

static struct cycle cycle_of(const struct input *input) {
    size_t size;
    struct source *source = input->source ? NULL : source_open(input->path, &(struct error){""});
    struct cycle cycle = source ? cycle_in(source_peek(source, PEEKED_BYTES, &size)) : (struct cycle){0};
    source_close(source);
    return cycle;
}

struct placed_input {
    size_t first, own; /* the places of its process's first input, and of itself */
    struct cycle cycle;
    struct input input;
};

static int compare_inputs(const void *a, const void *b) {
    const struct placed_input *first = a, *second = b;
    int order = compare64((int64_t)first->first, (int64_t)second->first);
    if (!order) order = compare64(first->cycle.stamp_ns, second->cycle.stamp_ns);
    return order ? order : compare64((int64_t)first->own, (int64_t)second->own);
}

static bool sort_inputs(struct load *load, cycle_vec *cycles) {
    struct dict processes = {0};
    VEC(size_t) firsts = {0}; /* 1 + */
    VEC(struct placed_input) placed = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < cycles->count; i++) {
        size_t *first = dict_value(&processes, &firsts, &cycles->at[i].process, sizeof(uint64_t));
        if (first && (!*first || !cycles->at[i].process)) *first = i + 1;
        ok = first && vec_push(&placed, (struct placed_input){*first, i, cycles->at[i], load->inputs.at[i]});
    }
    vec_sort(&placed, compare_inputs);
    for (size_t i = 0; ok && i < placed.count; i++)
        cycles->at[i] = placed.at[i].cycle, load->inputs.at[i] = placed.at[i].input;
    vec_free(&placed);
    vec_free(&firsts);
    dict_free(&processes);
    return ok;
}

/* Each loader looks at a part of them. */
void cycles_find(struct load *load, cycle_vec *cycles) {
    struct builder *builder = &load->builder;
    size_t count = load->inputs.count, loaders = share_loader_count(builder), own = share_loader(builder);
    for (size_t i = count * own / loaders; i < count * (own + 1) / loaders; i++)
        builder_check(builder, vec_push(cycles, (count > 1 || load->options->following) && load_progress(load)
                                                    ? cycle_of(&load->inputs.at[i])
                                                    : (struct cycle){0}));
    SHARE_WITH_ALL(builder, cycles);
    if (!builder->stopped && !load->options->following) builder_check(builder, sort_inputs(load, cycles));
}

bool cycle_continues(const struct chrome *chrome, struct cycle cycle) {
    bool later = cycle.process && cycle.process == chrome->cycle_process && chrome->window_stamps.count;
    vec_each (window, &chrome->window_stamps)
        later &= window->end_ns <= cycle.stamp_ns;
    return later;
}

void cycles_note_window(struct chrome *chrome, const struct chrome_event *event) {
    int64_t start_ns, length_ns;
    chrome->windows++;
    if (json_number(event->ts, 3, &start_ns) && json_number(event->dur, 3, &length_ns) && length_ns > 0)
        builder_check(chrome->builder,
                      vec_push(&chrome->window_stamps, (struct span){start_ns, sum64(start_ns, length_ns)}));
}

/* It is all the silence around its middle: a device may be at work after its window, and the profiler's own
 * start and end are no part of the program. */
static void add_pause(struct chrome *chrome, const struct trace *trace, struct span stamps) {
    const struct chrome_file *file = &vec_last(&chrome->files);
    if (stamps.start_ns - file->origin_ns < file->span.start_ns ||
        stamps.end_ns - file->origin_ns > file->span.end_ns)
        return;
    int64_t middle_ns = (int64_t)(stamps.start_ns - file->origin_ns) + span_ns(stamps) / 2;
    struct span pause = file->span;
    each_thread_of_file(thread, chrome) if (thread->lane < trace->lanes.count) pause =
        span_clip(pause, gap_around(trace, thread->lane, middle_ns));
    for (uint32_t group = chrome->first.group; group < trace->groups.count; group++)
        builder_check(chrome->builder, vec_push(&chrome->holes, (struct hole){pause, group}));
}

static int compare_holes(const void *a, const void *b) {
    const struct hole *first = a, *second = b;
    return first->group != second->group ? compare64(first->group, second->group)
                                         : compare64(first->span.start_ns, second->span.start_ns);
}

void cycles_end_file(struct chrome *chrome) {
    struct builder *builder = chrome->builder;
    span_vec *windows = &chrome->window_stamps;
    struct trace *trace = NULL;
    builder_check(builder, sort_pairs(windows->at, windows->count));
    for (size_t i = 1; i < windows->count && !builder->stopped; i++) {
        struct span pause = {windows->at[i - 1].end_ns, windows->at[i].start_ns};
        windows->at[i].end_ns = max64(windows->at[i].end_ns, pause.start_ns);
        if (pause.end_ns > pause.start_ns && (trace || (trace = builder_snapshot(builder, true))))
            add_pause(chrome, trace, pause);
    }
    trace_release(trace);
    vec_sort(&chrome->holes, compare_holes);
    vec_each (hole, &chrome->holes)
        builder_unrecorded(builder, hole->group, hole->span);
    chrome->holes.count = windows->count = 0;
}
