#include "base/slice.h"

#include "base/text.h"

static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

struct slice slice_without_mark(struct slice slice) {
    return slice_from(slice, slice_starts(slice, "\xEF\xBB\xBF") ? 3 : 0);
}

struct slice slice_after(struct slice slice, const char *text) {
    const char *found = slice.size ? memmem(slice.at, slice.size, text, strlen(text)) : NULL;
    return found ? slice_from(slice, (size_t)(found - slice.at) + strlen(text)) : (struct slice){0};
}

struct slice slice_trim(struct slice slice) {
    slice = slice_without_mark(slice);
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

struct slice slice_take_field(struct slice *text, const char *separator) {
    struct slice field = *text;
    *text = slice_after(field, separator);
    if (text->at) field.size -= text->size + strlen(separator);
    return field;
}

struct slice slice_program(struct slice command) {
    struct slice program = slice_take_field(&command, " ");
    const char *slash = memrchr(program.at, '/', program.size);
    if (slash) program = slice_from(program, (size_t)(slash + 1 - program.at));
    return (struct slice){program.at, min_size(program.size, 100)};
}
