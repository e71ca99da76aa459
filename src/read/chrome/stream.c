#include "read/chrome/stream.h"

#include <inttypes.h>

#include "base/units.h"
#include "read/io/lines.h"

static const char TOO_LONG[] = "the event is longer than the limit of 16 MiB";

struct stream {
    struct source *source;
    struct chrome_progress progress;
    int64_t parts_from, patience; /* the offset at which to try that again, and by how much to put it off */
    enum { OUTSIDE, IN_OBJECT, IN_EVENTS } place;
    int64_t objects; /* that are open around this place */
    bool found, cut_inside;

    struct chrome_visitor *visitor;
};

/* Goes on to the next likely start of an event: a brace after a line end, or after "},". */
static void recover(struct stream *stream, size_t passed, const char *cause) {
    input_error_add(&stream->progress.errors, stream->source->offset, cause);
    source_take(stream->source, passed);
    stream->place = IN_EVENTS;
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
            if (problem) input_error_add(&stream->progress.errors, stream->source->offset, problem);
            stream->progress.events++;
            stream->progress.with_commas += commas;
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
        json_number(value, micro ? 3 : 0, &stream->visitor->base_ns))
        stream->visitor->has_base = true;
}

static void read_rank(struct stream *stream) {
    enum { LONGEST = 1024 };
    size_t size;
    struct slice key;
    int64_t rank;
    const char *at = source_peek(stream->source, LONGEST, &size);
    if (json_key(&at, &key) && json_number(json_member((struct slice){at, 1}, "rank"), 0, &rank) && rank >= 0 &&
        rank < INT32_MAX)
        stream->visitor->rank = rank;
    json_number(json_member((struct slice){at, 1}, "world_size"), 0, &stream->visitor->world_size);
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
        if (slice_is(key, "distributedInfo"))
            read_rank(stream);
        else
            read_base(stream, key);
        source_take(stream->source, passed);
        if (events) stream->place = IN_EVENTS;
        if (!events && !inner) pass_value(stream->source);
        stream->objects += inner;
        stream->found |= events;
        return;
    }
}

static void step(struct stream *stream, const char *bytes, size_t size) {
    char next = *bytes;
    if (stream->place == IN_EVENTS && next == '{' && stream->source->offset >= stream->parts_from) {
        int64_t before = stream->source->offset;
        stream->visitor->parser(stream->visitor->context, stream->source, &stream->progress);
        stream->patience =
            stream->source->offset - before > (1 << 22) ? 1 : min64(4 * stream->patience + 4096, 1 << 26);
        stream->parts_from = stream->source->offset + stream->patience;
    } else if (stream->place == IN_EVENTS && next == '{') {
        read_event(stream, bytes, size);
    } else if (stream->place == IN_EVENTS && next != ']') {
        recover(stream, 1, "expected an event");
    } else if (stream->place == IN_OBJECT && next != '}') {
        read_member(stream, bytes, size);
    } else if (stream->place != OUTSIDE) {
        stream->objects -= stream->place == IN_OBJECT;
        stream->place = stream->objects ? IN_OBJECT : OUTSIDE;
        source_take(stream->source, 1);
    } else if (next == '[' || next == '{') {
        stream->objects = next == '{';
        stream->found |= !stream->objects;
        stream->place = stream->objects ? IN_OBJECT : IN_EVENTS;
        source_take(stream->source, 1);
    } else {
        int64_t offset = stream->source->offset;
        source_skip_mark(stream->source);
        if (stream->source->offset > offset) return;
        input_error_add(&stream->progress.errors, offset, "this line is outside the JSON");
        lines_skip_rest(stream->source);
    }
}

static void keep_stream(struct checkpoint *checkpoint, void *state) {
    struct stream *stream = state;
    checkpoint_keep_errors(checkpoint, &stream->progress.errors);
    KEEP(checkpoint, stream->progress.events);
    KEEP(checkpoint, stream->progress.with_commas);
    KEEP(checkpoint, stream->place);
    KEEP(checkpoint, stream->objects);
    KEEP(checkpoint, stream->found);
    KEEP(checkpoint, stream->visitor->rank);
    KEEP(checkpoint, stream->visitor->world_size);
    KEEP(checkpoint, stream->visitor->has_base);
    KEEP(checkpoint, stream->visitor->base_ns);
    stream->visitor->keep(checkpoint, stream->visitor->context);
}

bool chrome_stream(struct load *load, struct source *source, struct chrome_visitor *visitor) {
    struct builder *builder = &load->builder;
    struct stream stream = {.source = source,
                            .progress.errors = input_errors_in(builder, source->name, "byte"),
                            .visitor = visitor};
    load_resume(load, source, keep_stream, &stream);
    for (size_t size; !builder->stopped;) {
        const char *bytes = source_peek(source, 1, &size);
        /* With nothing left, the last step may have been cut off. */
        if (size && stream.place == IN_EVENTS && load_checkpoint_due(load, source))
            load_checkpoint(load, source, keep_stream, &stream);
        if (!size) break;
        size_t spare = (size_t)(json_skip(bytes) - bytes);
        source_take(source, spare);
        if (spare < size) step(&stream, bytes + spare, size - spare);
    }
    input_errors_end(&stream.progress.errors);
    builder->trace->about.incomplete |= stream.cut_inside || stream.objects;
    builder->open_ended |= stream.place != OUTSIDE;
    if (stream.progress.with_commas)
        builder_note(builder, "%s: commas inside numbers were read as decimal points; events that have one: %s",
                     source->name, format_count(stream.progress.with_commas).text);
    if (stream.place != OUTSIDE && !source->stopped && !builder->stopped)
        builder_warn_of_end(builder, "%s: byte %" PRId64 ": the JSON is cut short after %s whole events%s",
                            source->name, source->offset, format_count(stream.progress.events).text,
                            stream.cut_inside ? "; the unfinished one was left out" : "");
    return stream.found || stream.progress.events;
}
