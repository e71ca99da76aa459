#include "record/collector.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>

#include "base/threads.h"
#include "base/units.h"
#include "stacks/variables.h"

enum { ROUNDS_BETWEEN_SWEEPS = 16 };

static void map_line(struct collector *collector, uint32_t pid, const char *line, bool fills) {
    struct code_mapping mapping = {0};
    char rights[5];
    int path = 0;
    if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %*s %n", &mapping.start, &mapping.end, rights,
               &mapping.offset, &path) == 4 &&
        path && strchr(rights, 'x'))
        stack_table_map(&collector->stacks, pid, mapping, line + path, fills);
}

/* The recorded program can write to the shared memory, so nothing there is trusted. */
static const char *text_of(const struct thread_event *event) {
    const char *text = (const char *)(event + 1);
    return event->size && !text[event->size - 1] ? text : "";
}

/* A library that was loaded later is listed when it is unloaded or the process ends. Until then, /proc has it.
 */
static void find_mappings(void *context, uint32_t pid) {
    struct collector *collector = context;
    if (collector->looked_up == pid) return;
    collector->looked_up = pid;
    bool listed = false;
    for (size_t i = collector->next + 1; i < collector->order.count; i++) {
        const struct thread_event *event = collector->records.at[collector->order.at[i].index].event;
        if (!event || event->pid != pid) continue;
        if (event->type == ON_UNMAPPED || event->type == ON_PROCESS) break;
        if (event->type == ON_MAPPING) map_line(collector, pid, text_of(event), listed = true);
    }
    FILE *file = listed ? NULL : fopen(label_printf("/proc/%u/maps", pid).text, "re");
    for (char line[PATH_MAX + 100]; file && fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        map_line(collector, pid, line, true);
    }
    if (file) fclose(file);
}

static uint32_t unwind(struct collector *collector, const struct thread_event *event, const char *payload) {
    struct stack_copy copy = {0};
    struct raw_stack stack = {0};
    size_t size = min_size(event->size, sizeof copy);
    memcpy(&copy, payload, size);
    stack_add_unwound(&collector->stacks, &stack, event->pid, (uint64_t[]){copy.pc, copy.sp, copy.bp, copy.bx},
                      (struct slice){payload + size, event->size - size}, event->flags & EVENT_TRUNCATED);
    if (event->type == ON_ENTER) stack_set_call(&collector->stacks, &stack, copy.call, event->sort);
    return stack_table_add(&collector->stacks, &stack);
}

static void name_object(struct collector *collector, const struct thread_event *event) {
    struct data_place place;
    char name[200];
    uint32_t known = collector->named_objects.count;
    if (!variable_locate(&collector->stacks, event->pid, object_address(event->object), &place)) return;
    uint32_t id = dict_add(&collector->named_objects, &event->object, sizeof event->object);
    collector->stacks.failed |= id == NO_ID;
    if (id == known && variable_name(place, name, sizeof name))
        event_sink_put(collector->sink, (struct thread_event){.type = ON_VARIABLE, .object = event->object},
                       slice_of(name));
}

static void take_event(struct collector *collector, const struct thread_event *shared) {
    struct thread_event event = *shared;
    bool forgets = event.type == ON_UNMAPPED || (event.type == ON_PROCESS && !collector->shared->by_kernel);
    collector->heard_library = true;
    if (forgets) stack_table_inherit(&collector->stacks, event.pid, collector->looked_up = 0);
    if (event.type == ON_MAPPING) map_line(collector, event.pid, text_of(shared), false);
    if (event.type == ON_SAMPLE || event.type == ON_ENTER)
        event.stack = unwind(collector, &event, (const char *)(shared + 1));
    if (event.type == ON_ENTER && event.sort <= CALL_BARRIER) name_object(collector, &event);
    if (event.type >= ON_PROCESS && event.type < ON_MAPPING && event.type != ON_VARIABLE)
        event_sink_put(collector->sink, event,
                       slice_of(event.type == ON_PROCESS || event.type == ON_NAME ? text_of(shared) : ""));
}

static bool add_record(struct collector *collector, int64_t time_ns, struct pending_record record) {
    return vec_push(&collector->order, (struct timed_index){time_ns, collector->records.count}) &&
           vec_push(&collector->records, record);
}

/* Later events wait for the next round, since what led to them may not have been seen in this one. */
static bool list_records(struct collector *collector, int64_t until_ns) {
    const struct shared_events *shared = collector->shared;
    size_t used = min_size(shared->used_chunks, CHUNKS);
    bool ok = vec_extend(&collector->taken_bytes, used);
    for (size_t i = 0; ok && i < collector->taken_bytes.count; i++) {
        uint32_t *taken = &collector->taken_bytes.at[i];
        for (size_t size = min_size(shared->heads[i].size, CHUNK_BYTES);
             ok && *taken + sizeof(struct thread_event) <= size;) {
            const struct thread_event *event = (const struct thread_event *)(shared->chunks[i] + *taken);
            if (event->time_ns > until_ns || event->size % 8 || event->size > size - *taken - sizeof *event)
                break;
            ok = add_record(collector, event->time_ns, (struct pending_record){event});
            *taken += (uint32_t)sizeof *event + event->size;
        }
    }
    vec_each (buffer, &collector->kernel->buffers)
        for (uint64_t end = kernel_end(buffer); ok && buffer->next < end;) {
            struct slice record = kernel_record(buffer, buffer->next, collector->room);
            int64_t time_ns =
                perf_record_time(&collector->kernel->attributes, record) + collector->kernel->ahead_ns;
            if (time_ns > until_ns) break;
            ok = add_record(collector, time_ns, (struct pending_record){NULL, buffer, buffer->next});
            buffer->next += record.size;
        }
    return ok && sort_pairs(collector->order.at, collector->order.count);
}

/* A process that is killed, or ends with threads running, leaves chunks behind. */
static void free_chunks(struct collector *collector) {
    bool sweeps = ++collector->rounds % ROUNDS_BETWEEN_SWEEPS == 0;
    for (size_t i = 0; i < collector->taken_bytes.count; i++) {
        struct chunk_head *head = &collector->shared->heads[i];
        unsigned state = head->state;
        bool done = state == CHUNK_FULL || (state == CHUNK_TAKEN && sweeps && head->size &&
                                            kill((pid_t)head->pid, 0) && errno == ESRCH);
        if (!done || collector->taken_bytes.at[i] < head->size) continue;
        head->size = collector->taken_bytes.at[i] = 0;
        head->state = CHUNK_FREE;
    }
}

bool collector_take(struct collector *collector) {
    collector->stacks.find_mappings = collector->shared->by_kernel ? NULL : find_mappings;
    collector->stacks.context = collector;
    collector->records.count = collector->order.count = collector->looked_up = 0;
    if (!list_records(collector, monotonic_ns())) return false;
    for (collector->next = 0; collector->next < collector->order.count; collector->next++) {
        const struct pending_record *record =
            &collector->records.at[collector->order.at[collector->next].index];
        if (record->event)
            take_event(collector, record->event);
        else
            perf_record_take(&collector->kernel->attributes,
                             kernel_record(record->buffer, record->position, collector->room),
                             collector->kernel->ahead_ns, &collector->stacks, collector->sink);
    }
    kernel_release(collector->kernel);
    free_chunks(collector);
    return !collector->stacks.failed;
}

void collector_free(struct collector *collector) {
    stack_table_free(&collector->stacks);
    dict_free(&collector->named_objects);
    vec_free(&collector->taken_bytes);
    vec_free(&collector->records);
    vec_free(&collector->order);
}
