#include "read/swift/report_ends.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/units.h"
#include "read/io/lines.h"
#include "read/swift/mpiuse.h"

enum { CHUNK = 16 };

/* Like mempcpy, but it reads and writes up to CHUNK bytes too many, which saves a branch on each size. */
static char *copy(char *into, struct slice text) {
    for (size_t i = 0; i < text.size; i += CHUNK)
        memcpy(into + i, text.at + i, CHUNK);
    return into + text.size;
}

static bool add_end(struct report_ends *report, struct slice text, const struct mpiuse_line *line) {
    const struct slice *fields = line->fields;
    struct slice parts[] = {fields[line->send ? MPIUSE_OTHER : MPIUSE_RANK],
                            fields[line->send ? MPIUSE_RANK : MPIUSE_OTHER], fields[MPIUSE_SUBTYPE_NAME],
                            fields[MPIUSE_TAG],
                            slice_from(fields[MPIUSE_SIZE], *fields[MPIUSE_SIZE].at == '-')};
    /* The key is made of parts of the line, so it is the shorter. */
    if (!vec_reserve(&report->bytes, report->bytes.count + end_size(text.size, text.size + CHUNK)) ||
        !vec_push(&report->shards[(line->send ? line->other : line->rank) % SHARDS], report->bytes.count))
        return false;
    struct end *end = end_at(report, report->bytes.count);
    *end = (struct end){.step = mpiuse_number(line, MPIUSE_STEP),
                        .stic = mpiuse_number(line, MPIUSE_STIC),
                        .line_size = (uint32_t)text.size,
                        .send = line->send,
                        .scanned = line->scanned};
    char *stop = copy(end->text, text);
#pragma GCC unroll 5
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        *stop = i ? '/' : '\0';
        stop = copy(stop + 1, parts[i]);
    }
    *stop = '\0';
    end->key_size = (uint32_t)(stop - key_of(end));
    report->bytes.count += end_size(end->line_size, end->key_size);
    return true;
}

void report_ends_read(struct report_ends *report) {
    struct lines lines = {.source = source_open(report->path, &report->error)};
    if (!lines.source) return;
    report->read = true;
    /* The ends take about as much as the file. Room that is never touched is free; growing would copy them. */
    (void)vec_reserve(&report->bytes, (size_t)lines.source->file_size);
    for (struct slice text; report->read && lines_next(&lines, &text);) {
        struct slice trimmed = is_digit(*text.at) ? text : slice_trim(text);
        struct mpiuse_line line;
        if (!trimmed.size || *trimmed.at == '#') continue;
        const char *problem = mpiuse_parse(text, &line);
        if (problem && report->bad++ < MOST_ERRORS) {
            report->errors[report->bad - 1].line = lines.number;
            report->errors[report->bad - 1].problem = problem;
        }
        report->good += !problem;
        if (!problem && lines.unterminated) report->unterminated_line = lines.number;
        if (problem || !mpiuse_is_message_end(line.send, line.posted)) continue;
        report->read = add_end(report, text, &line) || OUT_OF_MEMORY(&report->error);
    }
    error_set(&report->damage, "%s", lines.source->damage);
    source_close(lines.source);
}

void report_ends_warn(const struct report_ends *report) {
    const char *path = report->path;
    if (report_ends_foreign(report)) {
        if (report->bad)
            say("warning: %s is not an MPI-use report (line %" PRId64 ": %s); left out", path,
                report->errors[0].line, report->errors[0].problem);
        else
            say("warning: %s: %s; left out", path, report->damage.text);
        return;
    }
    for (int64_t i = 0; i < min64(report->bad, MOST_ERRORS); i++)
        say("warning: %s: line %" PRId64 ": %s; left out", path, report->errors[i].line,
            report->errors[i].problem);
    if (report->bad > MOST_ERRORS)
        say("warning: %s: %s lines were left out in all", path, format_count(report->bad).text);
    if (report->unterminated_line)
        say("warning: %s: line %" PRId64 " has no line end, so the file may be cut", path,
            report->unterminated_line);
    if (*report->damage.text) say("warning: %s: %s; anything after it is lost", path, report->damage.text);
}

void report_ends_free(struct report_ends *report) {
    vec_free(&report->bytes);
    for (size_t i = 0; i < SHARDS; i++)
        vec_free(&report->shards[i]);
}
