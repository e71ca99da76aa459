/* rows.c - finds devices and their streams by the table in assets/rows.tsv. */
#include <fnmatch.h>
#include <stdio.h>

#include "base/assets.h"
#include "read/chrome/producers/producers.h"

enum row_role { ROW_HOST, ROW_SUMMARY, ROW_UNKNOWN, ROW_OPERATIONS, ROW_STREAM, ROW_ROLES };

static bool field_matches(struct slice *line, const char *text) {
    char pattern[200];
    struct slice field = slice_take_field(line, "\t");
    snprintf(pattern, sizeof pattern, "%.*s", (int)field.size, field.at);
    return text && !fnmatch(pattern, label_printf("%s", text).text, FNM_EXTMATCH);
}

static enum row_role role_of(const struct chrome *chrome, const struct chrome_thread *thread) {
    const struct chrome_process *process = &chrome->processes.at[thread->process];
    static const char *const ROLES[ROW_ROLES] = {"host", "summary", "unknown", "operations", "stream"};
    if (thread->lane == NO_ID || thread->exported ||
        !(process->place || (process->name && strchr(process->name, '/'))))
        return ROW_HOST;
    for (struct slice text = slice_of(asset_rows_tsv), line; slice_next_line(&text, &line);) {
        if (!line.size || *line.at == '#') continue;
        struct slice by = slice_take_field(&line, "\t");
        if (!field_matches(&line, slice_is(by, "label")  ? process->place
                                  : slice_is(by, "name") ? process->name
                                                         : chrome_last_category(chrome, thread)) ||
            !field_matches(&line, thread->name ? thread->name : ""))
            continue;
        for (enum row_role role = 0; role < ROW_ROLES; role++)
            if (slice_is(line, ROLES[role])) return role;
    }
    return ROW_HOST;
}

void rows_end_file(struct chrome *chrome) {
    enum row_role *best = allocate(chrome->processes.count - chrome->first.process, sizeof *best);
    for (int pass = 0; pass < 2 && builder_check(chrome->builder, best); pass++)
        each_thread_of_file(thread, chrome) {
            enum row_role role = role_of(chrome, thread), *own = &best[thread->process - chrome->first.process];
            if (role > *own) *own = role;
            if (!pass || role == ROW_HOST) continue;
            struct lane *lane = &chrome->builder->trace->lanes.at[thread->lane];
            lane->stream = role == *own && role != ROW_SUMMARY;
            lane->role = lane->stream ? ROLE_THREAD : ROLE_SUMMARY;
        }
    free(best);
}
