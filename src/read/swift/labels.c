#include "read/swift/labels.h"

#include <limits.h>

#include "base/assets.h"
#include "base/text.h"
#include "read/io/lines.h"
#include "read/watch.h"

static const char *const TABLES[] = {"type", "subtype"};

/* Releases are written "0.9.0" or "2025.10-2026.04". */
static bool covers(struct slice releases, const char *release) {
    char first[32], *last;
    snprintf(first, sizeof first, "%.*s", (int)releases.size, releases.at);
    if (!strcmp(first, release)) return true;
    if ((last = strchr(first, '-'))) *last++ = '\0';
    return last && strlen(release) == strlen(last) && strcmp(first, release) <= 0 && strcmp(release, last) <= 0;
}

/* The line of the built-in table for a release; the last one for NULL. */
static struct slice built_in(const char *release, int table) {
    struct slice text = slice_of(asset_swift_task_names_txt), line, fields[2], found = {0};
    while (slice_next_line(&text, &line))
        if (slice_split(line, fields, 2) > 2 && slice_is(fields[1], TABLES[table]) &&
            (!release || covers(fields[0], release + (*release == 'v'))))
            found = line;
    return found;
}

bool release_exists(const char *name) {
    return built_in(name, LABEL_TYPE).at;
}

void release_names(char *buffer, size_t size) {
    struct slice text = slice_of(asset_swift_task_names_txt), line, fields[2];
    *buffer = '\0';
    while (slice_next_line(&text, &line))
        if (slice_split(line, fields, 2) > 2 && slice_is(fields[1], "type"))
            text_append(buffer, size, "%s%.*s", *buffer ? ", " : "", (int)fields[0].size, fields[0].at);
}

static const char *const ENDINGS[] = {"", ".gz", ".zst"};

static void name_beside(char path[PATH_MAX], const char *dump_path, size_t table, size_t ending) {
    snprintf(path, PATH_MAX, "%.*stask_labels_task_%ss.txt%s", (int)(path_name(dump_path) - dump_path),
             dump_path, TABLES[table], ENDINGS[ending]);
}

uint64_t labels_signature(const char *dump_path) {
    char path[PATH_MAX];
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT_OF(TABLES) * COUNT_OF(ENDINGS); i++) {
        name_beside(path, dump_path, i % COUNT_OF(TABLES), i / COUNT_OF(TABLES));
        sum += watch_signature(&(const char *){path}, 1);
    }
    return sum;
}

static bool read_beside(const char **names, struct load *load, const char *dump_path, int table) {
    char path[PATH_MAX];
    struct error ignored;
    struct lines lines = {0};
    for (size_t i = 0; i < COUNT_OF(ENDINGS) && !lines.source; i++) {
        name_beside(path, dump_path, (size_t)table, i);
        lines.source = source_open(path, &ignored);
    }
    struct input_errors errors = input_errors_in(&load->builder, path, "line");
    bool any = false;
    for (struct slice line, fields[2]; lines.source && lines.source->regular && lines_next(&lines, &line);) {
        size_t count = slice_split(line, fields, 2);
        uint64_t number;
        if (!count || *fields[0].at == '#') continue;
        bool good = count == 2 && slice_unsigned(fields[0], &number) && number < MAX_LABELS;
        if (good)
            names[number] = builder_text(&load->builder, "%.*s", (int)fields[1].size, fields[1].at);
        else
            input_error_add(&errors, lines.number, "expected a number and a name");
        any |= good;
    }
    input_errors_end(&errors);
    if (any) builder_file(&load->builder, path);
    load_close(load, lines.source);
    return any;
}

bool labels_find(struct labels *labels, struct load *load, const char *dump_path) {
    const char *release = load->options->release;
    struct slice guessed = {0};
    for (int table = LABEL_TYPE; table <= LABEL_SUBTYPE; table++) {
        if (!release && read_beside(labels->names[table], load, dump_path, table)) continue;
        struct slice line = built_in(release, table), fields[2 + MAX_LABELS];
        if (!line.at) return FAIL(&load->error, "SWIFT release %s is not known", release);
        for (size_t i = 2, count = slice_split(line, fields, COUNT_OF(fields)); i < count; i++)
            labels->names[table][i - 2] =
                builder_text(&load->builder, "%.*s", (int)fields[i].size, fields[i].at);
        if (!release) guessed = fields[0];
    }
    if ((labels->guessed = guessed.at))
        builder_warn(
            &load->builder,
            "%s: the task_labels files are not beside it, so its task names are a guess (SWIFT %.*s); --swift-release chooses another release",
            dump_path, (int)guessed.size, guessed.at);
    return true;
}
