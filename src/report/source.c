/* source.c - a function's source lines beside their shares of a cause. */
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "report/reports.h"

enum {
    LINES_AROUND = 3,
    LINES_WITHOUT_SAMPLES = 30,
    LINE_BYTES = 400,
    TAB_COLUMNS = 4,
    MOST_FILE_BYTES = 64 << 20
};

/* The path is the trace's, so it may name a pipe or a device. NULL unless it is a plain file. */
static FILE *open_plain(const char *path, struct stat *status) {
    if (stat(path, status) || !S_ISREG(status->st_mode) || status->st_size > MOST_FILE_BYTES) return NULL;
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "r");
    if (!file && descriptor >= 0) close(descriptor);
    return file;
}

/* How many files of that name lie highest under the folder; the path is that of one of them. */
static int search(char *folder, const char *name, char path[PATH_MAX]) {
    enum { DEEPEST = 5, MOST_ENTRIES = 50000 };
    FTS *tree =
        fts_open((char *[]){folder, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    int count = 0, level = DEEPEST;
    FTSENT *entry;
    for (int left = MOST_ENTRIES; tree && left && (entry = fts_read(tree)); left--) {
        if (entry->fts_level && (entry->fts_level >= level || *entry->fts_name == '.'))
            fts_set(tree, entry, FTS_SKIP);
        if (entry->fts_level > level || strcmp(entry->fts_name, name) || entry->fts_info == FTS_D ||
            entry->fts_info == FTS_DP)
            continue;
        count = entry->fts_level < level ? 1 : count + 1;
        level = entry->fts_level;
        snprintf(path, PATH_MAX, "%s", entry->fts_path);
    }
    if (tree) fts_close(tree);
    return count;
}

/* A recording keeps no folders, so its files must be searched for. */
static FILE *open_source(struct report *report, const char *recorded, const char *input) {
    struct stat source, trace;
    char path[PATH_MAX], folder[PATH_MAX];
    const char *name = path_name(recorded);
    snprintf(path, sizeof path, "%s", recorded);
    snprintf(folder, sizeof folder, "%.*s.", (int)(path_name(input) - input), input);
    int count = name != recorded && !stat(path, &source) ? 1 : search(folder, name, path);
    if (!count && strcmp(folder, ".")) count = search((char[]){"."}, name, path);
    FILE *file = count == 1 ? open_plain(path, &source) : NULL;
    if (!file)
        report_say(report, "%s %s. Put a copy beside the trace to see its lines.", name,
                   count > 1 ? "is the name of several files" : "is not here");
    else
        report_say(report, "The lines are those of %s%s.", path,
                   !stat(input, &trace) && source.st_mtime > trace.st_mtime
                       ? ", which is newer than the trace, so they may have moved"
                       : "");
    return file;
}

/* Tabs become blanks, and what is too long is cut. False at the end of the file. */
static bool read_line(FILE *file, char text[LINE_BYTES]) {
    size_t size = 0;
    int next;
    while ((next = getc(file)) != EOF && next != '\n')
        for (size_t count = next == '\t' ? TAB_COLUMNS - size % TAB_COLUMNS : next != '\r';
             count && size + 1 < LINE_BYTES; count--)
            text[size++] = (char)(next == '\t' ? ' ' : next);
    text[size] = '\0';
    return size || next != EOF;
}

void report_source(struct report *report, const struct kind *function, const struct source_lines *lines,
                   const char *input) {
    static const char *const HEADINGS[] = {[LINES_OF_SAMPLES] = "of its samples",
                                           [LINES_OF_WAITS] = "of its waiting",
                                           [LINES_UNDER_LOCK] = "of its time under the lock"};
    if (!function->file || !function->line) return;
    const struct line_time *times = lines->times.at;
    size_t count = lines->times.count;
    int64_t total_ns = 0, first = function->line, last = first + LINES_WITHOUT_SAMPLES;
    for (size_t i = 0; i < count; i++)
        total_ns = sum64(total_ns, times[i].ns);
    if (count) first = min64(first, times->line), last = times[count - 1].line + LINES_AROUND;
    FILE *file = open_source(report, function->file, input);
    const struct field fields[] = {{"line", "line"},
                                   {"text", file ? path_name(function->file) : NULL},
                                   {"share", count ? HEADINGS[lines->basis] : NULL}};
    REPORT_TABLE(report, "rows", "", fields);
    char text[LINE_BYTES] = "";
    size_t next = 0;
    for (int64_t line = 1;
         file ? line <= last && read_line(file, text) : next < count && (line = times[next].line); line++) {
        int64_t own_ns = next < count && times[next].line == line ? times[next++].ns : 0;
        if (line >= first)
            REPORT_ROW(report, v_number(line), v_text(text),
                       v_only_if(own_ns, v_percent((double)own_ns / (double)max64(total_ns, 1), 1)));
    }
    report_table_end(report);
    if (file) fclose(file);
}
