#include "read/lines.h"

#include "base/bounds.h"
#include "base/text.h"

static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static struct slice without_mark(struct slice slice) {
    return slice_from(slice, slice_starts(slice, "\xEF\xBB\xBF") ? 3 : 0);
}

struct slice slice_after(struct slice slice, const char *text) {
    const char *found = slice.size ? memmem(slice.at, slice.size, text, strlen(text)) : NULL;
    return found ? slice_from(slice, (size_t)(found - slice.at) + strlen(text)) : (struct slice){0};
}

struct slice slice_trim(struct slice slice) {
    slice = without_mark(slice);
    while (slice.size && is_blank(slice.at[slice.size - 1]))
        slice.size--;
    while (slice.size && is_blank(*slice.at))
        slice = slice_from(slice, 1);
    return slice;
}

size_t slice_split(struct slice line, struct slice *fields, size_t room) {
    size_t count = 0;
    for (const char *at = line.at, *end = at + line.size; at < end; at++) {
        const char *start = at;
        while (at < end && !is_blank(*at))
            at++;
        if (at > start && count++ < room) fields[count - 1] = (struct slice){start, (size_t)(at - start)};
    }
    return count;
}

bool slice_unsigned(struct slice field, uint64_t *value) {
    uint64_t sum = 0;
    for (size_t i = 0; i < field.size; i++)
        if (!is_digit(field.at[i]) || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, field.at[i] - '0', &sum))
            return false;
    *value = sum;
    return field.size;
}

bool slice_integer(struct slice field, int64_t *value) {
    bool negative = field.size && *field.at == '-';
    uint64_t magnitude;
    if (!field.size || !slice_unsigned(slice_from(field, negative), &magnitude) || magnitude > INT64_MAX)
        return false;
    *value = negative ? -(int64_t)magnitude : (int64_t)magnitude;
    return true;
}

bool slice_next_line(struct slice *text, struct slice *line) {
    if (!text->size) return false;
    const char *end = memchr(text->at, '\n', text->size);
    size_t size = end ? (size_t)(end - text->at) + 1 : text->size;
    *line = slice_trim((struct slice){text->at, size});
    *text = slice_from(*text, size);
    return true;
}

bool first_lines_have(const char *bytes, size_t size, bool (*test)(struct slice line)) {
    enum { FEW = 8 };
    struct slice text = {bytes, size}, line;
    for (int seen = 0; seen < FEW && slice_next_line(&text, &line); seen += line.size > 0)
        if (line.size && test(line)) return true;
    return false;
}

void lines_skip_rest(struct source *source) {
    for (size_t size = 1; size;) {
        const char *bytes = source_peek(source, 1, &size), *end = memchr(bytes, '\n', size);
        source_take(source, end ? (size_t)(end - bytes) + 1 : size);
        if (end) return;
    }
}

bool lines_next(struct lines *lines, struct slice *line) {
    const char *bytes, *end;
    size_t size = 0, searched;
    do {
        searched = size;
        bytes = source_peek(lines->source, searched + 1, &size);
        end = memchr(bytes + searched, '\n', size - searched);
    } while (!end && size > searched && size <= MAX_LINE_BYTES);
    if (!size || (!end && lines->source->stopped)) return false;
    lines->number++;
    if (end) size = (size_t)(end - bytes);
    if (size > MAX_LINE_BYTES) {
        lines_skip_rest(lines->source);
        lines->taken = 0;
        static const char PADDED[1 + SOURCE_PADDING] = OVERLONG_LINE;
        *line = slice_of(PADDED);
        return true;
    }
    lines->unterminated = !end;
    source_take(lines->source, lines->taken = size + (end != NULL));
    *line = without_mark((struct slice){bytes, size - (size && bytes[size - 1] == '\r')});
    return true;
}

void lines_undo(struct lines *lines) {
    lines->source->taken -= lines->taken;
    lines->source->offset -= (int64_t)lines->taken;
    lines->number--;
    lines->unterminated = false;
}
