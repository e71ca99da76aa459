#include "stacks/perf_records.h"

#include <sys/mman.h>

#include "base/bounds.h"
#include "base/bytes.h"

/* Reading past the end gives zeros, and sets `cut`. */
struct fields {
    struct slice rest;
    bool cut;
};

static struct slice take_bytes(struct fields *fields, uint64_t count, size_t size) {
    fields->cut |= count > fields->rest.size / size;
    struct slice taken = {fields->rest.at, fields->cut ? 0 : count * size};
    fields->rest = slice_from(fields->rest, taken.size);
    return taken;
}

static uint64_t take_if(struct fields *fields, bool present) {
    struct slice word = take_bytes(fields, present, sizeof(uint64_t));
    return word.size ? load64(word.at) : 0;
}

static struct fields fields_of(struct slice record, struct perf_event_header *header) {
    memcpy(header, record.at, sizeof *header);
    return (struct fields){slice_from(record, sizeof *header), false};
}

struct origin {
    uint64_t address, id, period;
    uint32_t pid, tid;
    int64_t time_ns, core;
};

/* A sample begins with these; any other record ends with some of them. */
static struct origin take_origin(const struct perf_event_attr *attributes, struct fields *fields,
                                 bool of_sample) {
    const uint64_t TRAILING = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
                              PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
    uint64_t has = of_sample                   ? attributes->sample_type
                   : attributes->sample_id_all ? attributes->sample_type & TRAILING
                                               : 0;
    struct fields trailer = *fields, *from = of_sample ? fields : &trailer;
    if (!of_sample)
        take_bytes(from, from->rest.size - min_size(from->rest.size, (size_t)__builtin_popcountll(has) * 8), 1);
    struct origin origin = {.id = take_if(from, of_sample && has & PERF_SAMPLE_IDENTIFIER)};
    origin.address = take_if(from, has & PERF_SAMPLE_IP);
    uint64_t ids = take_if(from, has & PERF_SAMPLE_TID);
    origin.pid = (uint32_t)ids;
    origin.tid = (uint32_t)(ids >> 32);
    origin.time_ns = (int64_t)(take_if(from, has & PERF_SAMPLE_TIME) & INT64_MAX);
    take_if(from, has & PERF_SAMPLE_ADDR);
    origin.id |= take_if(from, has & PERF_SAMPLE_ID);
    take_if(from, has & PERF_SAMPLE_STREAM_ID);
    origin.core = has & PERF_SAMPLE_CPU ? (int64_t)(uint32_t)take_if(from, true) : -1;
    origin.period = take_if(from, has & PERF_SAMPLE_PERIOD);
    origin.id |= take_if(from, !of_sample && has & PERF_SAMPLE_IDENTIFIER);
    return origin;
}

static struct origin origin_of(const struct perf_event_attr *attributes, struct slice record) {
    struct perf_event_header header;
    struct fields fields = fields_of(record, &header);
    return take_origin(attributes, &fields, header.type == PERF_RECORD_SAMPLE);
}

int64_t perf_record_time(const struct perf_event_attr *attributes, struct slice record) {
    return origin_of(attributes, record).time_ns;
}

uint64_t perf_record_id(const struct perf_event_attr *attributes, struct slice record) {
    return origin_of(attributes, record).id;
}

static void skip_counts(const struct perf_event_attr *attributes, struct fields *fields) {
    enum { FORMAT_LOST = 16 };
    uint64_t format = attributes->read_format, count = format & PERF_FORMAT_GROUP ? take_if(fields, true) : 1;
    take_bytes(fields,
               (uint64_t)__builtin_popcountll(
                   format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)),
               8);
    take_bytes(fields, count, 8 + 8 * (size_t)__builtin_popcountll(format & (PERF_FORMAT_ID | FORMAT_LOST)));
}

/* False unless it has those of a 64-bit process. */
static bool take_registers(const struct perf_event_attr *attributes, struct fields *fields,
                           uint64_t *registers) {
    static const unsigned BITS[UNWIND_REGISTERS] = {8, 7, 6, 1};
    uint64_t mask = attributes->sample_regs_user,
             interface = take_if(fields, attributes->sample_type & PERF_SAMPLE_REGS_USER);
    struct slice values = take_bytes(fields, interface ? (uint64_t)__builtin_popcountll(mask) : 0, 8);
    if (interface != PERF_SAMPLE_REGS_ABI_64 || fields->cut || ~mask & PERF_UNWIND_REGISTERS) return false;
    for (size_t i = 0; i < UNWIND_REGISTERS; i++)
        registers[i] = load64(values.at + 8 * __builtin_popcountll(mask & ((1U << BITS[i]) - 1)));
    return true;
}

static void add_chain(struct stack_table *stacks, struct raw_stack *stack, uint32_t pid, struct slice chain) {
    bool of_user = false, returns = false;
    for (size_t at = 0; at < chain.size; at += 8) {
        uint64_t address = load64(chain.at + at);
        if (address >= (uint64_t)PERF_CONTEXT_MAX) of_user = address == (uint64_t)PERF_CONTEXT_USER;
        if (address >= (uint64_t)PERF_CONTEXT_MAX || !of_user) continue;
        if (!stack_add_address(stacks, stack, pid, address - returns)) return;
        returns = true;
    }
}

/* All of the kernel is one frame. */
static uint32_t take_stack(const struct perf_event_attr *attributes, struct fields *fields,
                           struct origin origin, bool in_kernel, struct stack_table *stacks) {
    enum { BRANCH_BYTES = 24, BRANCH_INDEX = 1 << 17 };
    uint64_t has = attributes->sample_type, registers[UNWIND_REGISTERS];
    if (has & PERF_SAMPLE_READ) skip_counts(attributes, fields);
    struct slice chain = take_bytes(fields, take_if(fields, has & PERF_SAMPLE_CALLCHAIN), 8),
                 raw_size = take_bytes(fields, (has & PERF_SAMPLE_RAW) != 0, sizeof(uint32_t));
    take_bytes(fields, raw_size.size ? load32(raw_size.at) : 0, 1);
    uint64_t branches = take_if(fields, has & PERF_SAMPLE_BRANCH_STACK);
    take_if(fields, has & PERF_SAMPLE_BRANCH_STACK && attributes->branch_sample_type & BRANCH_INDEX);
    take_bytes(fields, branches, BRANCH_BYTES);
    bool unwinds = take_registers(attributes, fields, registers);
    struct slice room = take_bytes(fields, take_if(fields, has & PERF_SAMPLE_STACK_USER), 1),
                 copy = {room.at, min_size(room.size, take_if(fields, room.size))};
    struct raw_stack stack = {0};
    if (in_kernel) stack_add_kernel(stacks, &stack);
    if (unwinds && copy.size)
        stack_add_unwound(stacks, &stack, origin.pid, registers, copy, copy.size == room.size);
    else
        add_chain(stacks, &stack, origin.pid, chain);
    if (!stack.count) stack_add_address(stacks, &stack, origin.pid, origin.address);
    return stack_table_add(stacks, &stack);
}

/* 0 if an event is counted and not time. */
static int64_t weight_ns(const struct perf_event_attr *attributes, struct origin origin) {
    bool timed = attributes->type == PERF_TYPE_SOFTWARE && attributes->config <= PERF_COUNT_SW_TASK_CLOCK;
    if (timed && origin.period) return (int64_t)(origin.period % MAX_TIME_NS);
    if (attributes->freq) return attributes->sample_freq ? (int64_t)(1000000000 / attributes->sample_freq) : 0;
    return timed ? (int64_t)(attributes->sample_period % MAX_TIME_NS) : 0;
}

static struct slice take_text(struct fields *fields) {
    size_t size = strnlen(fields->rest.at, fields->rest.size);
    fields->cut |= size == fields->rest.size;
    return (struct slice){fields->rest.at, size};
}

static void take_mapping(struct fields *fields, struct perf_event_header header, struct stack_table *stacks) {
    uint32_t pid = (uint32_t)take_if(fields, true);
    struct code_mapping mapping = {take_if(fields, true)};
    mapping.end = mapping.start + take_if(fields, true);
    mapping.offset = take_if(fields, true);
    take_bytes(fields, header.type == PERF_RECORD_MMAP2 ? 4 : 0, 8);
    struct slice path = take_text(fields);
    if (!fields->cut && !(header.misc & PERF_RECORD_MISC_MMAP_DATA) && pid != UINT32_MAX)
        stack_table_map(stacks, pid, mapping, path.at, false);
}

/* Of a thread's creation, end or name. */
static struct slice take_thread(struct fields *fields, struct perf_event_header header,
                                struct thread_event *event, struct stack_table *stacks) {
    uint64_t first = take_if(fields, true), second = take_if(fields, header.type != PERF_RECORD_COMM);
    event->pid = (uint32_t)first;
    event->tid = header.type == PERF_RECORD_COMM ? (uint32_t)(first >> 32) : (uint32_t)second;
    event->other_tid = (uint32_t)(second >> 32);
    event->other_ns = event->time_ns;
    bool forks = header.type == PERF_RECORD_FORK && event->pid != first >> 32,
         execs = header.type == PERF_RECORD_COMM && header.misc & PERF_RECORD_MISC_COMM_EXEC;
    event->type = forks || execs                    ? ON_PROCESS
                  : header.type == PERF_RECORD_COMM ? ON_NAME
                  : header.type == PERF_RECORD_FORK ? ON_THREAD
                                                    : ON_END;
    if (forks || execs) stack_table_inherit(stacks, event->pid, forks ? (uint32_t)(first >> 32) : 0);
    return header.type == PERF_RECORD_COMM ? take_text(fields) : (struct slice){0};
}

bool perf_record_take(const struct perf_event_attr *attributes, struct slice record, int64_t ahead_ns,
                      struct stack_table *stacks, struct event_sink sink) {
    struct perf_event_header header;
    struct fields fields = fields_of(record, &header);
    struct origin origin = take_origin(attributes, &fields, header.type == PERF_RECORD_SAMPLE);
    struct thread_event event = {
        origin.time_ns + ahead_ns, {NO_CLOCK}, .pid = origin.pid, .tid = origin.tid, .flags = EVENT_BY_KERNEL};
    struct slice text = {0};
    switch (header.type) {
    case PERF_RECORD_SAMPLE:
        event.type = ON_SAMPLE;
        event.amount = weight_ns(attributes, origin);
        event.stack =
            take_stack(attributes, &fields, origin,
                       (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL, stacks);
        break;
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        event.type = header.misc & PERF_RECORD_MISC_SWITCH_OUT ? ON_SWITCH_OUT : ON_SWITCH_IN;
        event.flags |= header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? EVENT_PREEMPTED : 0;
        event.amount = origin.core;
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
    case PERF_RECORD_COMM: text = take_thread(&fields, header, &event, stacks); break;
    case PERF_RECORD_LOST:
        take_if(&fields, true);
        event.type = ON_LOST;
        event.amount = (int64_t)(take_if(&fields, true) & UINT32_MAX);
        break;
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2: take_mapping(&fields, header, stacks); return !fields.cut;
    default: return true;
    }
    /* Thread 0 is a core's idling, and -1 one that has just ended. */
    if (!fields.cut && (event.type == ON_LOST || (event.tid && event.tid != UINT32_MAX)))
        event_sink_put(sink, event, text);
    return !fields.cut;
}
