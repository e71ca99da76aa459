/* perf.c - perf.data, as one of the formats. Its records become thread events, as the recorder's do. */
#include <inttypes.h>
#include <zstd.h>

#include "base/bytes.h"
#include "base/text.h"
#include "read/events/timeline.h"
#include "read/perf/header.h"
#include "read/perf/queue.h"

/* The records that perf itself adds. */
enum {
    RECORD_ATTRIBUTES = 64,
    RECORD_TRACING = 66,
    RECORD_ROUND = 68,
    RECORD_HARDWARE_TRACE = 71,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED_2 = 83
};
enum { HEAD_BYTES = sizeof(struct perf_event_header), LONGEST_RECORD_BYTES = 1 << 16 };

struct perf_file {
    struct builder *builder;
    struct source *source;
    struct input_errors errors;
    struct perf_header header;
    struct record_queue queue;
    struct stack_table stacks;
    char_vec events; /* with their texts, until the stacks have their names */
    ZSTD_DStream *decoder;
    char_vec unpacked;
    int64_t unpacked_bytes, other_samples;
};

static void keep_event(void *context, const struct thread_event *event, const char *text) {
    struct perf_file *file = context;
    builder_check(file->builder, vec_reserve(&file->events, file->events.count + sizeof *event + event->size) &&
                                     vec_append(&file->events, (const char *)event, sizeof *event) &&
                                     vec_append(&file->events, text, event->size));
}

static void take_record(void *context, struct slice record) {
    struct perf_file *file = context;
    const struct perf_event_attr *event = perf_header_event_of(&file->header, record),
                                 *first = file->header.events.at;
    /* A processor with two sorts of cores has the same event twice. */
    if (load32(record.at) == PERF_RECORD_SAMPLE &&
        (event->type != first->type || (uint32_t)event->config != (uint32_t)first->config))
        file->other_samples++;
    else if (!perf_record_take(event, record, 0, &file->stacks, (struct event_sink){keep_event, file}))
        input_error_add(&file->errors, file->source->offset,
                        "a record shortly before is too short for its type");
}

static void add_record(struct perf_file *file, struct slice record) {
    uint32_t type = load32(record.at);
    const struct perf_event_attr *event =
        type < RECORD_ATTRIBUTES ? perf_header_event_of(&file->header, record) : NULL;
    bool ok = true;
    if (event) ok = record_queue_add(&file->queue, perf_record_time(event, record), record);
    if (type == RECORD_ROUND) ok = record_queue_flush(&file->queue, false, take_record, file);
    if (type == RECORD_ATTRIBUTES && record.size >= 2 * HEAD_BYTES) {
        struct slice body = slice_from(record, HEAD_BYTES);
        size_t size = min_size(load32(body.at + sizeof(uint32_t)), body.size);
        ok = perf_header_add_event(&file->header, (struct slice){body.at, size}, slice_from(body, size));
    }
    builder_check(file->builder, ok && !file->stacks.failed);
}

/* The size of the record that the bytes begin with; 0 if that is not all there. */
static size_t whole_record(const char *bytes, size_t size) {
    size_t stated = size < HEAD_BYTES ? 0 : load32(bytes + sizeof(uint32_t)) >> 16;
    return stated >= HEAD_BYTES && stated <= size ? stated : 0;
}

/* All such records are one stream, and what they hold may go on from one to the next. Returns what is wrong, or
 * NULL. */
static const char *unpack(struct perf_file *file, struct slice packed) {
    ZSTD_inBuffer in = {packed.at, packed.size, 0};
    char_vec *bytes = &file->unpacked;
    if (!file->decoder) file->decoder = ZSTD_createDStream();
    for (bool full = true;
         (full || in.pos < in.size) &&
         builder_check(file->builder, file->decoder && vec_reserve(bytes, 2 * LONGEST_RECORD_BYTES));) {
        ZSTD_outBuffer out = {bytes->at, bytes->capacity, bytes->count};
        if (ZSTD_isError(ZSTD_decompressStream(file->decoder, &out, &in)) ||
            bytes->count > LONGEST_RECORD_BYTES)
            return "its compressed records are damaged from here on";
        file->unpacked_bytes += (int64_t)(out.pos - bytes->count);
        full = out.pos == out.size;
        size_t taken = 0;
        for (size_t size; (size = whole_record(bytes->at + taken, out.pos - taken)); taken += size)
            add_record(file, (struct slice){bytes->at + taken, size});
        memmove(bytes->at, bytes->at + taken, bytes->count = out.pos - taken);
        /* Copies of stacks are mostly alike, so they pack far better than other input. */
        if (file->unpacked_bytes / MAX_GROWTH / 20 > file->source->offset + FREE_GROWTH_BYTES / MAX_GROWTH)
            return "it unpacks to more than 4,000 times its size, the limit";
    }
    return NULL;
}

static void read_records(struct perf_file *file) {
    struct source *source = file->source;
    const char *problem = NULL;
    while (!problem && source->offset < file->header.data_end && !file->builder->stopped) {
        struct slice record;
        record.at = source_peek(source, LONGEST_RECORD_BYTES, &record.size);
        if (!record.size && file->header.is_stream) return;
        uint32_t type = (record.size = whole_record(record.at, record.size)) ? load32(record.at) : 0;
        uint64_t first_field = record.size >= 2 * HEAD_BYTES ? load64(record.at + HEAD_BYTES) : 0;
        if (!record.size)
            problem = "the file is cut or damaged from here on";
        else if (type == RECORD_COMPRESSED)
            problem = unpack(file, slice_from(record, HEAD_BYTES));
        else if (type == RECORD_COMPRESSED_2 && first_field)
            problem = unpack(file, (struct slice){record.at + 2 * HEAD_BYTES,
                                                  min_size(first_field, record.size - 2 * HEAD_BYTES)});
        else
            add_record(file, record);
        if (problem) break;
        source_take(source, record.size);
        if (type == RECORD_TRACING || type == RECORD_HARDWARE_TRACE)
            source_skip(source, type == RECORD_TRACING ? (uint32_t)first_field : first_field);
    }
    if (problem && !source->stopped && !file->builder->growing)
        input_error_add(&file->errors, source->offset, problem);
}

static void define(void *timeline, const struct thread_event *event, const char *text) {
    event_timeline_add(timeline, event, text);
}

static void warn_of_modules(const struct perf_file *file) {
    const struct module *first = NULL;
    size_t count = 0;
    vec_each (module, &file->stacks.modules)
        if (module->tried && !module->elf && *module->path == '/' && !count++) first = module;
    if (first)
        builder_warn(
            file->builder,
            "%s: %s%s is missing or has been built anew, so its functions have no names, and stacks may end there",
            file->source->name, path_name(first->path),
            count > 1 ? label_printf(" (and %zu more)", count - 1).text : "");
}

static void make_trace(struct perf_file *file) {
    struct builder *builder = file->builder;
    struct event_timeline *timeline = event_timeline_begin(builder);
    struct thread_event event = {.type = ON_HOST};
    if (!timeline) return;
    vec_each (attributes, &file->header.events)
        event.flags |= attributes->context_switch ? HOST_HAS_SWITCHES : 0;
    event_timeline_add(timeline, &event, "");
    builder_check(builder, stacks_name(&file->stacks, (struct event_sink){define, timeline}));
    for (size_t at = 0; at < file->events.count && !builder->stopped; at += sizeof event + event.size) {
        memcpy(&event, file->events.at + at, sizeof event);
        const char *problem = event_timeline_add(timeline, &event, file->events.at + at + sizeof event);
        if (problem) input_error_add(&file->errors, file->source->offset, problem);
    }
    if (event_timeline_end(timeline) & HOST_HAS_SWITCHES)
        builder_note(
            builder,
            "it has samples alone; `perf record --switch-events` adds when threads were blocked, and `laneview record` what for");
    if (file->other_samples)
        builder_note(builder, "samples of other events than the first were left out: %s",
                     format_count(file->other_samples).text);
    warn_of_modules(file);
}

static bool read_file(struct load *load) {
    struct perf_file file = {&load->builder, load_open(load, load->inputs.at)};
    bool read = file.source && perf_header_read(&file.header, load, file.source, &file.stacks);
    if (read) {
        file.errors = input_errors_in(file.builder, file.source->name, "byte");
        read_records(&file);
        builder_check(file.builder, record_queue_flush(&file.queue, true, take_record, &file));
        make_trace(&file);
        input_errors_end(&file.errors);
        read = file.builder->trace->lanes.count ||
               FAIL(&load->error, "%s has no samples with a thread and a time", file.source->name);
    }
    load_close(load, file.source);
    perf_header_free(&file.header);
    record_queue_free(&file.queue);
    stack_table_free(&file.stacks);
    vec_free(&file.events);
    vec_free(&file.unpacked);
    ZSTD_freeDStream(file.decoder);
    return read;
}

static bool sniff(const char *bytes, size_t size) {
    return slice_starts((struct slice){bytes, size}, PERF_MAGIC);
}

const struct format PERF = {.name = "perf", .sniff = sniff, .read = read_file, .yields = true};
