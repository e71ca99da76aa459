#include "read/chrome/files.h"

#include "read/chrome/order.h"
#include "read/chrome/outliers.h"
#include "read/chrome/producers/kineto.h"
#include "read/chrome/producers/producers.h"
#include "read/chrome/spans.h"

static void close_open_spans(struct chrome *chrome, struct span good) {
    vec_each (open, &chrome->open_spans) {
        if (!span_holds(good, open->start_ns)) continue;
        int64_t record[MAX_FIELDS] = {open->start_ns, good.end_ns - open->start_ns, open->kind,
                                      ORIGIN_UNFINISHED, open->args};
        builder_add(chrome->builder, open->lane, record);
        chrome->unclosed++;
    }
    vec_free(&chrome->open_spans);
}

/* Bases count only where both files have one, or where the other's stamps are dates themselves. */
static bool place_beside(struct chrome_file *file, const struct chrome_file *other) {
    int128 plain_ns = other->offset_ns + file->origin_ns - other->origin_ns;
    int128 choices[] = {plain_ns + file->base_ns - other->base_ns, plain_ns};
    for (size_t i = 0; i < (file->has_base && other->has_base ? 1 : 2); i++) {
        int128 start_ns = choices[i] + file->span.start_ns - other->offset_ns - other->span.start_ns;
        if (start_ns < -MAX_TIME_NS / 2 || start_ns > MAX_TIME_NS / 2 || choices[i] < -MAX_OFFSET_NS ||
            choices[i] > MAX_OFFSET_NS)
            continue;
        file->offset_ns = (int64_t)choices[i];
        return true;
    }
    return false;
}

static void place(struct chrome *chrome, struct chrome_file *file) {
    const struct chrome_file *first = NULL;
    for (const struct chrome_file *other = chrome->files.at; other < file; other++) {
        if (!span_exists(other->span)) continue;
        if (place_beside(file, other)) return;
        if (!first) first = other;
    }
    file->offset_ns =
        first ? first->span.start_ns + first->offset_ns - file->span.start_ns : -file->span.start_ns;
    if (first)
        builder_warn(chrome->builder,
                     "%s: its times are years from those of %s, so the two are shown as if they began together",
                     file->name, first->name);
}

void chrome_end_file(struct chrome *chrome) {
    struct builder *builder = chrome->builder;
    const struct chrome_progress *progress = &chrome->progress;
    struct chrome_file file = {progress->errors.file,
                               .rank = progress->rank,
                               .world_size = max64(progress->world_size, 0),
                               .ranks = 1,
                               .base_ns = progress->base_ns,
                               .has_base = progress->has_base,
                               .first_group = chrome->first.group};
    size_t first_thread = chrome->first.thread;
    int64_t outliers;
    struct epoch good = outliers_set_apart(chrome, first_thread, &outliers);
    file.span = good.span;
    file.origin_ns = good.origin_ns;
    if (!builder_check(builder, vec_push(&chrome->files, file))) return;
    for (size_t id = first_thread; id < chrome->threads.count; id++)
        chrome_finish_thread(chrome, &chrome->threads.at[id], outliers);
    close_open_spans(chrome, file.span);
    if (outliers) {
        builder_confine(builder, file.first_group, file.span);
        builder_warn(builder,
                     "%s: events whose ts is 0 or of another clock, far from the other %s, were left out: %s",
                     file.name, format_count(good.count).text, format_count(outliers).text);
    }
    if (chrome->raw_backslashes)
        builder_note(builder, "%s: its writer does not escape backslashes, so names are taken as written",
                     file.name);
    chrome_number_processes(chrome);
    producers_end_file(chrome);
    chrome_order_lanes(chrome);
    each_thread_of_file(thread, chrome) {
        record_list_free(&thread->events);
        /* One whose spans were all outliers is no thread that could have worked. */
        if (thread->lane != NO_ID && !chrome->exported &&
            !builder_lane_so_far(builder, thread->lane, &(struct interval){0}))
            builder->trace->lanes.at[thread->lane].helper = true;
    }
    if (span_exists(file.span) && !builder->share) place(chrome, &vec_last(&chrome->files));
    chrome->exported_files += chrome->exported;
    chrome->exported = chrome->raw_backslashes = chrome->correlated = false;
    chrome->epochs.count = chrome->epochs.last = 0;
    memset(chrome->recent, 0, sizeof chrome->recent);
    for (chrome->file++; --chrome->open_files; chrome->file++)
        builder_check(builder, vec_push(&chrome->files, (struct chrome_file){file.name, NO_TIME, .rank = -1}));
    chrome_apply_offsets(chrome, chrome->first.process);
}

void chrome_meet_files(struct chrome *chrome, size_t first) {
    struct builder *builder = chrome->builder;
    if (!builder->share) return;
    if (first)
        memmove(chrome->files.at, chrome->files.at + first,
                (chrome->files.count -= first) * sizeof *chrome->files.at);
    SHARE_WITH_ALL(builder, &chrome->files);
    chrome->processes_before = (uint32_t)share_sum_before(builder, (int64_t)chrome->processes.count);
    if (builder->stopped) chrome->files.count = 0;
    for (uint32_t id = 0; id < chrome->processes.count; id++)
        chrome_label_process(chrome, id);
    for (size_t i = 0; i < chrome->files.count; i++) {
        chrome->files.at[i].name = chrome->load->inputs.at[i].path;
        share_position(builder, STAGE_FILES, 2 * (int64_t)i + 1);
        if (span_exists(chrome->files.at[i].span)) place(chrome, &chrome->files.at[i]);
    }
}

void chrome_apply_offsets(struct chrome *chrome, size_t first_process) {
    struct builder *builder = chrome->builder;
    uint32_t covered = NO_ID;
    for (size_t id = first_process; id < chrome->processes.count; id++) {
        const struct chrome_process *process = &chrome->processes.at[id];
        if (process->group == NO_ID || process->file >= chrome->files.count) continue;
        const struct chrome_file *file = &chrome->files.at[process->file];
        struct group *group = &builder->trace->groups.at[process->group];
        group->clock_ns = group->offset_ns = file->offset_ns;
        kineto_label(chrome, process);
        if (covered == process->file || !span_exists(file->span)) continue;
        builder_cover(builder, process->group, file->span.start_ns);
        builder_cover(builder, process->group, file->span.end_ns);
        covered = process->file;
    }
}
