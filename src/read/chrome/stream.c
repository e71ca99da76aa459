#include "read/chrome/stream.h"

#include <inttypes.h>

#include "base/units.h"
#include "read/io/lines.h"

static const char TOO_LONG[] = "the event is longer than the limit of 16 MiB";

struct stream {
    struct source *source;
    struct chrome_progress *progress;
    const struct chrome_visitor *visitor;
    int64_t parts_from,
        delay_bytes; /* the offset at which to try all cores again, and by how much to put that off */
    bool cut_inside;
};

/* Goes on to the next likely start of an event: a brace after a line end, or after "},". */
static void recover(struct stream *stream, size_t passed, const char *cause) {
    input_error_add(&stream->progress->errors, stream->source->offset, cause);
    source_take(stream->source, passed);
    stream->progress->place = IN_EVENTS;
    char previous[2] = {0};
    for (size_t size = 1; size;) {
        const char *bytes = source_peek(stream->source, 1, &size);
        for (size_t i = 0; i < size; i++) {
            if (bytes[i] == '{' && (previous[1] == '\n' || (previous[0] == '}' && previous[1] == ','))) {
                source_take(stream->source, i);
                return;
            }
            if (bytes[i] == ' ' || bytes[i] == '\t' || bytes[i] == '\r') continue;
            previous[0] = previous[1];
            previous[1] = bytes[i];
        }
        source_take(stream->source, size);
    }
}

/* Asks for more text than `size`, in steps that keep a long event from being scanned over and over. */
static const char *more_text(struct stream *stream, size_t *size) {
    size_t had = *size;
    const char *bytes = source_peek(stream->source, had < 65536 ? had + 1 : had * 2, size);
    if (*size > had) return bytes;
    stream->cut_inside = true;
    source_take(stream->source, had);
    return NULL;
}

static void read_event(struct stream *stream, const char *bytes, size_t size) {
    enum { NEARBY_BYTES = 4096 };
    for (; bytes; bytes = more_text(stream, &size)) {
        struct chrome_event event;
        const char *end = bytes;
        bool commas = false;
        bool ok = chrome_parse_event(&end, &event, &commas);
        size_t length = (size_t)(end - bytes);
        if (ok) {
            const char *problem =
                length > MAX_EVENT_BYTES ? TOO_LONG : stream->visitor->visit(stream->visitor->context, &event);
            if (problem) input_error_add(&stream->progress->errors, stream->source->offset, problem);
            stream->progress->events++;
            stream->progress->with_commas += commas;
            source_take(stream->source, length);
            return;
        }
        if (length < size || size > MAX_EVENT_BYTES) {
            recover(stream, length < NEARBY_BYTES ? 1 : length,
                    length < size ? "the event is not valid JSON" : TOO_LONG);
            return;
        }
    }
}

/* Passes over a member's value, which may be larger than memory. */
static void pass_value(struct source *source) {
    size_t depth = 0;
    bool quoted = false, escaped = false;
    for (size_t size = 1; size; source_take(source, size)) {
        const char *bytes = source_peek(source, 1, &size);
        for (size_t i = 0; i < size; i++) {
            char c = bytes[i];
            if (!quoted && !depth && (c == ',' || c == '}' || c == ']')) {
                source_take(source, i);
                return;
            }
            if (!quoted) depth += c == '{' || c == '[' ? 1 : c == '}' || c == ']' ? SIZE_MAX : 0;
            quoted ^= c == '"' && !escaped;
            escaped = quoted && c == '\\' && !escaped;
        }
    }
}

/* PyTorch gives it in nanoseconds, and clang in microseconds. */
static void read_base(struct stream *stream, struct slice key) {
    enum { LONGEST = 64 };
    bool micro = slice_is(key, "beginningOfTime");
    if (!micro && !slice_is(key, "baseTimeNanoseconds")) return;
    size_t size;
    struct slice value;
    const char *at = source_peek(stream->source, LONGEST, &size);
    if (json_key(&at, &key) && json_value(&at, &value) &&
        json_number(value, micro ? 3 : 0, &stream->progress->base_ns))
        stream->progress->has_base = true;
}

static void read_rank(struct stream *stream) {
    enum { LONGEST = 1024 };
    size_t size;
    struct slice key;
    int64_t rank;
    const char *at = source_peek(stream->source, LONGEST, &size);
    if (json_key(&at, &key) && json_number(json_member((struct slice){at, 1}, "rank"), 0, &rank) && rank >= 0 &&
        rank < INT32_MAX)
        stream->progress->rank = rank;
    json_number(json_member((struct slice){at, 1}, "world_size"), 0, &stream->progress->world_size);
}

static void read_member(struct stream *stream, const char *bytes, size_t size) {
    for (; bytes; bytes = more_text(stream, &size)) {
        const char *at = bytes;
        struct slice key;
        bool good = json_key(&at, &key);
        if (at == bytes + size && size <= MAX_EVENT_BYTES) continue;
        if (!good) {
            recover(stream, 1, "expected a key of the trace's object");
            return;
        }
        bool wanted = slice_is(key, "traceEvents"), events = wanted && *at == '[', inner = wanted && *at == '{';
        size_t passed = (size_t)(at - bytes) + (events || inner);
        if (slice_is(key, "rocprofiler-sdk-tool"))
            stream->progress->stranger =
                "rocprofv3's own JSON, which laneview does not read; record with --output-format rocpd";
        if (slice_is(key, "distributedInfo"))
            read_rank(stream);
        else
            read_base(stream, key);
        source_take(stream->source, passed);
        if (events) stream->progress->place = IN_EVENTS;
        if (!events && !inner) pass_value(stream->source);
        stream->progress->objects += inner;
        stream->progress->found |= events;
        return;
    }
}

static void step(struct stream *stream, const char *bytes, size_t size) {
    char next = *bytes;
    if (stream->progress->place == IN_EVENTS && next == '{' && stream->source->offset >= stream->parts_from) {
        int64_t before = stream->source->offset;
        stream->visitor->read_parts(stream->visitor->context, stream->source);
        stream->delay_bytes =
            stream->source->offset - before > (1 << 22) ? 1 : min64(4 * stream->delay_bytes + 4096, 1 << 26);
        stream->parts_from = stream->source->offset + stream->delay_bytes;
    } else if (stream->progress->place == IN_EVENTS && next == '{') {
        read_event(stream, bytes, size);
    } else if (stream->progress->place == IN_EVENTS && next != ']') {
        recover(stream, 1, "expected an event");
    } else if (stream->progress->place == IN_OBJECT && next != '}') {
        read_member(stream, bytes, size);
    } else if (stream->progress->place != OUTSIDE) {
        stream->progress->objects -= stream->progress->place == IN_OBJECT;
        stream->progress->place = stream->progress->objects ? IN_OBJECT : OUTSIDE;
        source_take(stream->source, 1);
    } else if (next == '[' || next == '{') {
        stream->progress->objects = next == '{';
        stream->progress->found |= !stream->progress->objects;
        stream->progress->place = stream->progress->objects ? IN_OBJECT : IN_EVENTS;
        source_take(stream->source, 1);
    } else {
        int64_t offset = stream->source->offset;
        source_skip_mark(stream->source);
        if (stream->source->offset > offset) return;
        input_error_add(&stream->progress->errors, offset, "this line is outside the JSON");
        lines_skip_rest(stream->source);
    }
}

bool chrome_stream(struct load *load, struct source *source, struct chrome_progress *progress,
                   const struct chrome_visitor *visitor) {
    struct builder *builder = &load->builder;
    struct stream stream = {source, progress, visitor};
    for (size_t size; !builder->stopped;) {
        const char *bytes = source_peek(source, 1, &size);
        /* With nothing left, the last step may have been cut off. */
        if (size && progress->place == IN_EVENTS && load_checkpoint_due(load, source))
            load_checkpoint(load, source, visitor->keep, visitor->context);
        if (!size) break;
        size_t spare = (size_t)(json_skip(bytes) - bytes);
        source_take(source, spare);
        if (spare < size) step(&stream, bytes + spare, size - spare);
    }
    input_errors_end(&progress->errors);
    builder->trace->about.incomplete |= stream.cut_inside || progress->objects;
    builder->open_ended |= progress->place != OUTSIDE;
    if (progress->with_commas)
        builder_note(builder, "%s: commas inside numbers were read as decimal points; events that have one: %s",
                     source->name, format_count(progress->with_commas).text);
    if (progress->place != OUTSIDE && !source->stopped && !builder->stopped)
        builder_warn_of_end(builder, "%s: byte %" PRId64 ": the JSON is cut short after %s whole events%s",
                            source->name, source->offset, format_count(progress->events).text,
                            stream.cut_inside ? "; the unfinished one was left out" : "");
    return progress->found || progress->events;
}
