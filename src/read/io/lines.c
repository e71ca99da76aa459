#include "read/io/lines.h"

#include "base/bounds.h"
#include "base/text.h"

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
    if (!size || (!end && size <= MAX_LINE_BYTES && (lines->source->stopped || lines->source->growing)))
        return false;
    lines->number++;
    if (end) size = (size_t)(end - bytes);
    if (size > MAX_LINE_BYTES) {
        lines_skip_rest(lines->source);
        lines->taken = 0;
        static const char PADDED[1 + TEXT_PADDING] = OVERLONG_LINE;
        *line = slice_of(PADDED);
        return true;
    }
    lines->unterminated = !end;
    source_take(lines->source, lines->taken = size + (end != NULL));
    *line = slice_without_mark((struct slice){bytes, size - (size && bytes[size - 1] == '\r')});
    return true;
}

void lines_undo(struct lines *lines) {
    lines->source->taken -= lines->taken;
    lines->source->offset -= (int64_t)lines->taken;
    lines->number--;
    lines->unterminated = false;
}

bool lines_take_many(struct lines *lines, char_vec *text, size_t size) {
    struct source *source = lines->source;
    for (text->count = 0;;) {
        if (!vec_reserve(text, text->count + size + 2 + TEXT_PADDING)) return false;
        char *fresh = text->at + text->count;
        size_t got = source_read(source, fresh, size);
        const char *first = memchr(fresh, '\n', got), *last = memrchr(fresh, '\n', got);
        text->count += got;
        if ((first ? (size_t)(first - text->at) : text->count) > MAX_LINE_BYTES) {
            source_unread(source, fresh, got);
            lines_skip_rest(source);
            memcpy(text->at, OVERLONG_LINE "\n", text->count = 2);
        } else if (last) {
            text->count = (size_t)(last + 1 - text->at);
            source_unread(source, last + 1, (size_t)(fresh + got - last - 1));
        } else if (got) {
            continue;
        } else if (!text->count || source->stopped || source->growing) {
            if (text->count) source_unread(source, text->at, text->count);
            text->count = 0;
        } else {
            text->at[text->count++] = '\n';
            lines->unterminated = true;
        }
        memset(text->at + text->count, 0, TEXT_PADDING);
        return true;
    }
}
