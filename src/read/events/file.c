/* file.c - the files of thread events that `laneview record` writes, as one of the formats. */
#include <inttypes.h>

#include "base/text.h"
#include "read/events/timeline.h"
#include "read/reader.h"

enum { MAGIC_BYTES = sizeof EVENT_FILE_MAGIC - 1, MOST_TEXT_BYTES = 8192 };

static bool sniff(const char *bytes, size_t size) {
    return size >= MAGIC_BYTES && !memcmp(bytes, EVENT_FILE_MAGIC, MAGIC_BYTES);
}

static void read_part(struct load *load, struct event_timeline *timeline, struct source *source) {
    struct input_errors errors = input_errors_in(&load->builder, source->name, "byte");
    struct thread_event event;
    size_t size;
    source_skip(source, MAGIC_BYTES);
    for (const char *bytes; !load->builder.stopped &&
                            (bytes = source_peek(source, sizeof event + MOST_TEXT_BYTES, &size), size);) {
        memcpy(&event, bytes, sizeof event);
        if (size < sizeof event || event.size > min_size(size - sizeof event, MOST_TEXT_BYTES) ||
            (source->offset == MAGIC_BYTES) != (event.type == ON_HOST)) {
            input_error_add(&errors, source->offset, "the file is cut or damaged from here on");
            break;
        }
        const char *problem = event_timeline_add(timeline, &event, bytes + sizeof event);
        if (problem) input_error_add(&errors, source->offset, problem);
        source_take(source, sizeof event + event.size);
    }
    input_errors_end(&errors);
}

static bool read_parts(struct load *load) {
    struct builder *builder = &load->builder;
    struct event_timeline *timeline = event_timeline_begin(builder);
    if (!timeline) return OUT_OF_MEMORY(&load->error);
    vec_each (input, &load->inputs) {
        struct source *source = load_open(load, input);
        if (source) read_part(load, timeline, source);
        if (!source) load_demote_error(load);
        load_close(load, source);
    }
    unsigned lacks = event_timeline_end(timeline);
    if (lacks & HOST_HAS_LIBRARY && lacks & HOST_HAS_SWITCHES && !builder->trace->lanes.count)
        return FAIL(
            &load->error,
            "nothing was recorded: %s is static or setuid, so it takes no library, and perf events are not allowed here. "
            "Link it dynamically, or set kernel.perf_event_paranoid to 2",
            builder->trace->about.title);
    if (lacks & HOST_HAS_LIBRARY)
        builder_note(
            builder,
            "the program is static or setuid, so what its threads wait for is not known; a dynamically linked one shows that");
    else if (lacks & HOST_HAS_SWITCHES)
        builder_note(
            builder,
            "without perf events, time off a core is placed only between samples, and static programs are missing; "
            "kernel.perf_event_paranoid=2 allows them, and in a container CAP_PERFMON");
    return builder->trace->lanes.count || FAIL(&load->error, "%s has no events", builder->trace->about.title);
}

static bool claims_name(const char *name) {
    return text_starts(name, "rank-") && !strcmp(path_extension(name), "events");
}

const struct format RECORDED_EVENTS = {
    .name = "record", .sniff = sniff, .read = read_parts, .claims_name = claims_name, .several = true};
