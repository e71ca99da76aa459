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
