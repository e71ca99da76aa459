#include "read/chrome/stream.h"

#include <inttypes.h>

#include "base/units.h"
#include "read/io/lines.h"

static const char TOO_LONG[] = "the event is longer than the limit of 16 MiB";

struct stream {
    struct source *source;
    struct complaints complaints;
    enum { OUTSIDE, IN_OBJECT, IN_EVENTS } place;
    int64_t objects; /* that are open around this place */
    bool found, cut_inside;
    int64_t events, with_commas;
    struct chrome_visitor *visitor;
};

#define KEY(a, b, c, d) ((uint32_t)(a) | (uint32_t)(b) << 8 | (uint32_t)(c) << 16 | (uint32_t)(d) << 24)

static inline struct slice *field_for(struct chrome_event *event, struct slice key) {
    if (key.size - 1 >= 4) return NULL;
    switch (load_le32(key.at) & UINT32_MAX >> (32 - 8 * key.size)) {
    case KEY('p', 'h', 0, 0): return &event->ph;
    case KEY('t', 's', 0, 0): return &event->ts;
    case KEY('i', 'd', 0, 0): return &event->id;
    case KEY('c', 'a', 't', 0): return &event->cat;
    case KEY('d', 'u', 'r', 0): return &event->dur;
    case KEY('p', 'i', 'd', 0): return &event->pid;
    case KEY('t', 'i', 'd', 0): return &event->tid;
    case KEY('n', 'a', 'm', 'e'): return &event->name;
    case KEY('a', 'r', 'g', 's'): return &event->args;
    default: return NULL;
    }
}

/* Finds a known key that its value follows at once. Its branches are predicted, so the next member need not
 * wait for a scan of this one. */
static inline struct slice *known_key(const char **at, struct chrome_event *event) {
    const char *key = *at + 1;
    struct slice *field;
    if (**at != '"') return NULL;
#pragma GCC unroll 3
    for (size_t size = 2; size <= 4; size++) {
        if (memcmp(key + size, "\":", 2) || !key[size - 1] ||
            !(field = field_for(event, (struct slice){key, size})))
            continue;
        *at = json_skip(key + size + 2);
        return field;
    }
    return NULL;
}

/* Moves past the object; on failure, to where it failed. */
static bool parse_event(const char **text, struct chrome_event *event, bool *commas) {
    static const struct chrome_event EMPTY;
    *event = EMPTY;
    const char *at = json_skip(*text + 1);
    for (struct slice key, value; *at != '}'; at = *at == ',' && at[1] == '"' ? at + 1 : json_skip(at)) {
        struct slice *field = known_key(&at, event);
        bool keyed = field;
        if (!keyed && (keyed = json_key(&at, &key)) && !(field = field_for(event, key))) {
            event->text.at = *text;
            event->bound |= slice_is(key, "bind_id");
        }
        if (!keyed || !json_value(&at, &value)) {
            *text = at;
            return false;
        }
        if (*at == ',' && at[1] != '"') *commas |= json_take_decimals(&at, &value);
        if (field) *field = value;
    }
    if (event->text.at) event->text.size = (size_t)(at + 1 - *text);
    *text = at + 1;
    return true;
}

/* Goes on to the next likely start of an event: a brace after a line end, or after "},". */
static void recover(struct stream *stream, size_t passed, const char *cause) {
    complain(&stream->complaints, stream->source->offset, cause);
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
        bool whole = parse_event(&end, &event, &commas);
        size_t length = (size_t)(end - bytes);
        if (whole) {
            const char *problem =
                length > MAX_EVENT_BYTES ? TOO_LONG : stream->visitor->visit(stream->visitor->context, &event);
            if (problem) complain(&stream->complaints, stream->source->offset, problem);
            stream->events++;
            stream->with_commas += commas;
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
    if (stream->place == IN_EVENTS && next == '{') {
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
        complain(&stream->complaints, offset, "this line is outside the JSON");
        lines_skip_rest(stream->source);
    }
}

bool chrome_stream(struct builder *builder, struct source *source, struct chrome_visitor *visitor) {
    struct stream stream = {
        .source = source, .complaints = complaints_in(builder, source->name, "byte"), .visitor = visitor};
    for (size_t size; !builder->stopped;) {
        const char *bytes = source_peek(source, 1, &size);
        if (!size) break;
        size_t spare = (size_t)(json_skip(bytes) - bytes);
        source_take(source, spare);
        if (spare < size) step(&stream, bytes + spare, size - spare);
    }
    complaints_end(&stream.complaints);
    builder->trace->about.incomplete |= stream.cut_inside || stream.objects;
    if (stream.with_commas)
        builder_note(builder, "%s: commas inside numbers were read as decimal points; events that have one: %s",
                     source->name, format_count(stream.with_commas).text);
    if (stream.place != OUTSIDE && !source->stopped && !builder->stopped)
        builder_warn(builder, "%s: byte %" PRId64 ": the JSON is cut short after %s whole events%s",
                     source->name, source->offset, format_count(stream.events).text,
                     stream.cut_inside ? "; the unfinished one was left out" : "");
    return stream.found || stream.events;
}
