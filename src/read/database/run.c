#include "read/database/run.h"

#include <inttypes.h>

#include "base/sort.h"
#include "read/launches.h"

enum { MOST_OVERLAPS = 64, MOST_DEVICES = 1024 };
enum key_sort { KEY_PROCESS, KEY_THREAD, KEY_STREAM, KEY_SHAPE };

static const struct schema HOST = {4,
                                   {{"args", COLUMN_MEMBERS},
                                    {"peer", COLUMN_OPTIONAL},
                                    {"tag", COLUMN_OPTIONAL},
                                    {"bytes", COLUMN_OPTIONAL}}};
static const struct schema WORK = {5,
                                   {{"full name", COLUMN_TEXT},
                                    {"bytes", COLUMN_OPTIONAL},
                                    {"stream", COLUMN_OPTIONAL},
                                    {"grid", COLUMN_TEXT},
                                    {"block", COLUMN_TEXT}}};

bool run_span(struct run *run, int64_t start, int64_t end, struct span *span) {
    *span = (struct span){sum64(start, run->epoch_ns), sum64(end, run->epoch_ns)};
    bool usable =
        start != SQL_NULL && end >= start && time_in_range(span->start_ns) && time_in_range(span->end_ns);
    run->database->skipped += !usable;
    return usable;
}

/* Rows mostly have the keys of those just before. The last word of a key is never 0. */
static uint32_t id_of(struct run *run, enum key_sort sort, struct dict *dict, const int64_t key[4]) {
    struct recent_key *recent =
        &run->recent[sort][((uint64_t)key[0] * 5 + (uint64_t)key[1] * 3 + (uint64_t)key[2]) %
                           COUNT_OF(run->recent[0])];
    if (!memcmp(recent->key, key, sizeof recent->key)) return recent->id;
    uint32_t id = dict_add(dict, key, sizeof recent->key);
    if (!builder_check(run->builder, id != NO_ID)) return NO_ID;
    memcpy(recent->key, key, sizeof recent->key);
    return recent->id = id;
}

uint32_t run_process(struct run *run, int64_t pid) {
    uint32_t id = id_of(run, KEY_PROCESS, &run->process_ids, (int64_t[4]){pid, 0, 0, run->part});
    if (id == run->processes.count)
        builder_check(run->builder, vec_push(&run->processes, (struct run_process){pid, -1}));
    return id < run->processes.count ? id : NO_ID;
}

static uint32_t host_group(struct run *run, uint32_t id) {
    struct run_process *process = &run->processes.at[id];
    if (!process->group)
        process->group = 1 + builder_group(run->builder, label_printf("process %" PRId64, process->pid).text,
                                           (int64_t)id * MOST_DEVICES, true);
    return process->group - 1;
}

uint32_t run_thread(struct run *run, uint32_t process, int64_t tid) {
    uint32_t id =
        process == NO_ID ? NO_ID : id_of(run, KEY_THREAD, &run->thread_ids, (int64_t[4]){process, tid, 0, 1});
    if (id == run->threads.count)
        builder_check(run->builder,
                      vec_push(&run->threads, 1 + builder_lane(run->builder, host_group(run, process),
                                                               label_printf("thread %" PRId64, tid).text, tid,
                                                               ROLE_THREAD, &HOST)));
    return id < run->threads.count ? run->threads.at[id] - 1 : NO_ID;
}

uint32_t run_known_thread(const struct run *run, uint32_t process, int64_t tid) {
    uint32_t id = dict_find(&run->thread_ids, (int64_t[4]){process, tid, 0, 1}, sizeof(int64_t[4]));
    return id < run->threads.count ? run->threads.at[id] - 1 : NO_ID;
}

uint32_t run_ranges(struct run *run, uint32_t process) {
    if (process == NO_ID) return NO_ID;
    if (!run->processes.at[process].ranges)
        run->processes.at[process].ranges =
            1 + builder_lane(run->builder, host_group(run, process), "ranges", INT64_MAX, ROLE_SUMMARY, &HOST);
    return run->processes.at[process].ranges - 1;
}

int64_t run_shape(struct run *run, const int64_t sizes[3]) {
    uint32_t id = sizes[0] == SQL_NULL
                      ? NO_ID
                      : id_of(run, KEY_SHAPE, &run->shape_ids, (int64_t[4]){sizes[0], sizes[1], sizes[2], 1});
    if (id == run->shapes.count) {
        struct label text =
            label_printf("%" PRId64 ",%" PRId64 ",%" PRId64, sizes[0], max64(sizes[1], 1), max64(sizes[2], 1));
        builder_check(run->builder,
                      vec_push(&run->shapes, 1 + builder_name(run->builder, text.text, strlen(text.text))));
    }
    return id < run->shapes.count ? run->shapes.at[id] : 0;
}

static struct interval interval_of(const int64_t *record) {
    return (struct interval){{record[FIELD_START], record[FIELD_START] + record[FIELD_DURATION]},
                             (uint32_t)record[FIELD_KIND]};
}

void run_add_host(struct run *run, uint32_t id, uint32_t lane, const int64_t *record, int64_t number) {
    if (lane == NO_ID || record[FIELD_KIND] == NO_ID) return;
    struct run_process *process = &run->processes.at[id];
    builder_add(run->builder, lane, record);
    run->span = span_union(run->span, interval_of(record).span);
    if (number <= 0) return;
    process->disordered |= process->calls.count && vec_last(&process->calls).number > (uint32_t)number;
    builder_check(run->builder, vec_push(&process->calls,
                                         (struct run_call){record[FIELD_START], (uint32_t)number,
                                                           (uint32_t)min64(record[FIELD_DURATION], UINT32_MAX),
                                                           lane, (uint32_t)record[FIELD_KIND]}));
}

/* Of a runtime's call and the driver's inside it, the outer comes first. */
static int compare_calls(const void *a, const void *b) {
    const struct run_call *first = a, *second = b;
    return first->number != second->number ? compare64(first->number, second->number)
                                           : compare64(first->start_ns, second->start_ns);
}

/* Work comes about in the order of its calls, so the search widens from the last one found. */
const struct run_call *run_call_of(struct run *run, uint32_t id, int64_t number) {
    struct run_process *process = &run->processes.at[id];
    if (process->disordered) vec_sort(&process->calls, compare_calls);
    process->disordered = false;
    const struct run_call *calls = process->calls.at;
    size_t count = process->calls.count, from = min_size(process->recent_call, count), to = from;
    for (size_t step = 1; from && calls[from - 1].number >= (uint32_t)number; step *= 4)
        from -= min_size(step, from);
    for (size_t step = 2; to < count && calls[to].number < (uint32_t)number; step *= 4)
        to = min_size(to + step, count);
    size_t found = process->recent_call = FIRST_WHERE(i, from, to, calls[i].number >= (uint32_t)number);
    return number > 0 && found < count && calls[found].number == (uint32_t)number ? &calls[found] : NULL;
}

static uint32_t device_group(struct run *run, struct run_place place) {
    int64_t key[] = {place.process, place.device};
    struct run_device *device = dict_value(&run->device_ids, &run->devices, key, sizeof key);
    if (!builder_check(run->builder, device)) return NO_ID;
    if (!device->group)
        *device =
            (struct run_device){place.process,
                                1 + builder_group(run->builder, label_printf("GPU %" PRId64, place.device).text,
                                                  (int64_t)place.process * MOST_DEVICES +
                                                      clamp64(place.device + 1, 1, MOST_DEVICES - 1),
                                                  true),
                                place.device};
    run->processes.at[place.process].has_devices = true;
    return device->group - 1;
}

static uint32_t add_stream_lane(struct run *run, struct run_place place, int64_t level) {
    struct label name = place.stream < 0 ? label_printf("%s", place.word)
                                         : label_printf("%s %" PRId64, place.word, place.stream);
    if (level > 1) name = label_printf("%.40s, beside %" PRId64, name.text, level - 1);
    uint32_t lane =
        builder_lane(run->builder, device_group(run, place), name.text, place.stream, ROLE_THREAD, &WORK);
    if (lane != NO_ID) run->builder->trace->lanes.at[lane].stream = true;
    return lane;
}

/* Only the last work of a lane is looked at, which is all that can be in the way if they come in order. */
void run_add_work(struct run *run, struct run_place place, const int64_t *record, int64_t number) {
    struct interval work = interval_of(record);
    struct run_stream *stream = NULL;
    if (place.process == NO_ID || work.kind == NO_ID) return;
    for (int64_t level = 1; level <= MOST_OVERLAPS && (!stream || (work.span.start_ns < stream->last.end_ns &&
                                                                   work.span.end_ns > stream->last.start_ns));
         level++) {
        uint32_t id = id_of(run, KEY_STREAM, &run->stream_ids,
                            (int64_t[4]){place.process, place.device, place.stream, level});
        if (id == run->streams.count)
            builder_check(
                run->builder,
                vec_push(&run->streams, (struct run_stream){1 + add_stream_lane(run, place, level), NO_TIME}));
        if (id >= run->streams.count || !run->streams.at[id].lane) return;
        stream = &run->streams.at[id];
    }
    stream->last = work.span;
    builder_add(run->builder, stream->lane - 1, record);
    run->span = span_union(run->span, work.span);
    const struct run_call *call = run_call_of(run, place.process, number);
    if (call)
        launch_link(run->builder, call->lane,
                    (struct interval){{call->start_ns, call->start_ns + call->length_ns}, call->kind},
                    stream->lane - 1, work);
}

uint32_t run_known_stream(const struct run *run, struct run_place place) {
    uint32_t id = dict_find(&run->stream_ids, (int64_t[4]){place.process, place.device, place.stream, 1},
                            sizeof(int64_t[4]));
    return id < run->streams.count ? run->streams.at[id].lane - 1 : NO_ID;
}

void run_end_part(struct run *run) {
    vec_each (process, &run->processes)
        vec_free(&process->calls);
}

/* A process and its devices need a rank, to be told from the others. So where the profiler knows of none, they
 * are counted. */
static void label_group(struct run *run, const struct run_process *process, uint32_t id, const char *place,
                        int64_t order, size_t count, int64_t number) {
    if (id == NO_ID) return;
    struct group *group = &run->builder->trace->groups.at[id];
    if (process->rank >= 0)
        group->name = builder_text(run->builder, "rank %" PRId64 " %s", process->rank, place);
    else if (count > 1)
        group->name = builder_text(run->builder, "%s %" PRId64 " %s", process->name ? process->name : "process",
                                   process->pid, place);
    else
        group->name = builder_text(run->builder, "%s", place);
    group->rank = count > 1 || process->rank >= 0 ? number : -1;
    group->number = process->pid;
    group->order = number * MOST_DEVICES + order;
}

void run_finish(struct run *run) {
    size_t count = 0;
    int64_t next = 0, *numbers = allocate(run->processes.count, sizeof *numbers);
    vec_each (process, &run->processes) {
        count += process->group || process->has_devices;
        next = max64(next, process->rank + 1);
    }
    for (size_t id = 0; builder_check(run->builder, numbers) && id < run->processes.count; id++) {
        const struct run_process *process = &run->processes.at[id];
        numbers[id] = process->rank >= 0 ? process->rank : process->group || process->has_devices ? next++ : -1;
        label_group(run, process, process->group - 1, "CPU", 0, count, numbers[id]);
    }
    for (size_t id = 0; numbers && id < run->devices.count; id++) {
        struct run_device device = run->devices.at[id];
        label_group(run, &run->processes.at[device.process], device.group - 1,
                    label_printf("GPU %" PRId64, device.number).text,
                    clamp64(device.number + 1, 1, MOST_DEVICES - 1), count, numbers[device.process]);
    }
    free(numbers);
    run_end_part(run);
    struct dict *dicts[] = {&run->process_ids, &run->thread_ids, &run->device_ids, &run->stream_ids,
                            &run->shape_ids};
    for (size_t i = 0; i < COUNT_OF(dicts); i++)
        dict_free(dicts[i]);
    void *arrays[] = {run->processes.at, run->threads.at, run->shapes.at, run->devices.at, run->streams.at};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}
