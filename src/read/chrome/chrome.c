/* chrome.c - Chrome trace JSON: reading its files, and what is settled when all events have been read. */
#include <inttypes.h>

#include "base/text.h"
#include "base/units.h"
#include "read/chrome/deferred.h"
#include "read/chrome/events.h"
#include "read/chrome/files.h"
#include "read/chrome/parts.h"
#include "read/chrome/producers/cycles.h"
#include "read/chrome/producers/devices.h"
#include "read/chrome/producers/kineto.h"
#include "read/io/lines.h"

static void add_up_shares(struct chrome *chrome) {
    int64_t *counts[] = {&chrome->windows, &chrome->skipped, &chrome->instants, &chrome->stray_ends,
                         &chrome->unclosed};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        *counts[i] = share_sum(chrome->builder, *counts[i]);
}

static void conclude(struct chrome *chrome) {
    struct builder *builder = chrome->builder;
    const char *title = builder->trace->about.title;

    chrome->exported_files = share_sum(builder, chrome->exported_files);
    if (!builder->stopped) chrome_join_deferred(chrome);
    share_position(builder, STAGE_MARK_LANES, 0);
    add_up_shares(chrome);
    unmatched_end(&chrome->unmatched);
    builder->trace->threads_come_and_go = !chrome->exported_files;
    /* A group is shown by its lanes, so one with counters alone needs one. */
    bool_vec has_lane = {0};
    vec_each (lane, &builder->trace->lanes)
        builder_check(builder, flag_set(&has_lane, lane->group));
    for (uint32_t id = 0; id < chrome->processes.count; id++)
        if (chrome->processes.at[id].group != NO_ID && !flag_at(&has_lane, chrome->processes.at[id].group))
            chrome_mark_lane(chrome, id);
    vec_free(&has_lane);
    share_position(builder, STAGE_END, 0);
    share_number_lanes(builder);
    chrome_apply_offsets(chrome, 0);
    kineto_conclude(chrome);
    builder_fact(builder, "instants", "%" PRId64, chrome->instants);
    builder_fact(builder, "stray_ends", "%" PRId64, chrome->stray_ends);
    builder_fact(builder, "unclosed_begins", "%" PRId64, chrome->unclosed);
    builder->open_ended |= chrome->unclosed > 0;
    if (chrome->stray_ends)
        builder_warn(builder, "%s: ends with nothing to close were ignored: %s", title,
                     format_count(chrome->stray_ends).text);
    if (chrome->unclosed)
        builder_warn_of_end(
            builder, "%s: begins that were never closed run to the end of the trace, marked unfinished: %s",
            title, format_count(chrome->unclosed).text);
    if (chrome->windows)
        builder_note(builder, "the profiler's own window is left out, since it is no part of the program");
    if (chrome->skipped)
        builder_warn(builder, "%s: events of a type (ph) that laneview does not show were skipped: %s", title,
                     format_count(chrome->skipped).text);
}

static void free_state(struct chrome *chrome) {
    dict_free(&chrome->process_ids);
    dict_free(&chrome->thread_ids);
    dict_free(&chrome->series_ids);
    dict_free(&chrome->counter_ids);
    dict_free(&chrome->deferred_keys);
    vec_free(&chrome->processes);

    vec_free(&chrome->counters);
    vec_free(&chrome->deferred);
    vec_free(&chrome->files);
    vec_free(&chrome->owners);
    vec_free(&chrome->meanings);
    vec_free(&chrome->divided);
    vec_free(&chrome->open_spans);
    vec_free(&chrome->calls);
    vec_free(&chrome->requests);
    vec_free(&chrome->exchanges);
    vec_free(&chrome->forward);
    vec_free(&chrome->backward);
    vec_free(&chrome->device_waits);
    vec_free(&chrome->kernels);
    vec_free(&chrome->window_stamps);
    vec_free(&chrome->holes);
    vec_free(&chrome->profile_parts);
    vec_free(&chrome->profile_texts);
    dict_free(&chrome->family_ids);
    dict_free(&chrome->owner_ids);
    vec_each (thread, &chrome->threads) {
        record_list_free(&thread->events);
        vec_free(&thread->work);
        vec_free(&thread->awaited);
    }
    vec_free(&chrome->threads);
}

static void keep_chrome(struct checkpoint *checkpoint, void *state) {
    struct chrome *chrome = state;
    KEEP(checkpoint, chrome->file);
    KEEP(checkpoint, chrome->first);
    KEEP(checkpoint, chrome->progress);
    KEEP(checkpoint, chrome->has_events);
    KEEP(checkpoint, chrome->exported_files);
    KEEP(checkpoint, chrome->stray_ends);
    KEEP(checkpoint, chrome->unclosed);
    KEEP_VEC(checkpoint, &chrome->files);
    chrome->progress.errors.builder = chrome->builder;
    KEEP(checkpoint, chrome->epochs);
    KEEP(checkpoint, chrome->exported);
    KEEP(checkpoint, chrome->raw_backslashes);
    KEEP(checkpoint, chrome->correlated);
    KEEP(checkpoint, chrome->windows);
    KEEP(checkpoint, chrome->skipped);
    KEEP(checkpoint, chrome->instants);
    struct dict *dicts[] = {&chrome->owner_ids,  &chrome->process_ids, &chrome->thread_ids,
                            &chrome->series_ids, &chrome->counter_ids, &chrome->deferred_keys,
                            &chrome->family_ids};
    for (size_t i = 0; i < COUNT_OF(dicts); i++)
        checkpoint_keep_dict(checkpoint, dicts[i]);
    device_note_vec *notes[] = {&chrome->calls, &chrome->forward, &chrome->backward, &chrome->requests,
                                &chrome->exchanges};
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        KEEP_VEC(checkpoint, notes[i]);
    KEEP_VEC(checkpoint, &chrome->owners);
    KEEP_VEC(checkpoint, &chrome->meanings);
    KEEP_VEC(checkpoint, &chrome->divided);
    KEEP_VEC(checkpoint, &chrome->processes);
    KEEP_VEC(checkpoint, &chrome->counters);
    KEEP_VEC(checkpoint, &chrome->deferred);
    KEEP_VEC(checkpoint, &chrome->open_spans);
    KEEP_VEC(checkpoint, &chrome->device_waits);
    KEEP_VEC(checkpoint, &chrome->kernels);
    KEEP_VEC(checkpoint, &chrome->window_stamps);
    KEEP_VEC(checkpoint, &chrome->holes);
    KEEP_VEC(checkpoint, &chrome->profile_parts);
    KEEP_VEC(checkpoint, &chrome->profile_texts);
    KEEP(checkpoint, chrome->cycle_process);
    KEEP(checkpoint, chrome->open_files);
    KEEP_VEC(checkpoint, &chrome->threads);
    vec_each (thread, &chrome->threads) {
        KEEP_VEC(checkpoint, &thread->pairer.open);
        KEEP_VEC(checkpoint, &thread->pairer.twins);
        KEEP_VEC(checkpoint, &thread->work);
        KEEP_VEC(checkpoint, &thread->awaited);
        checkpoint_keep_records(checkpoint, &thread->events);
        thread->chrome = chrome;
        thread->pairer.builder = chrome->builder;
    }
}

/* A file is ended only when the next turns out not to continue it. */
static void begin_file(struct chrome *chrome, struct cycle cycle) {
    if (chrome->open_files && cycle_continues(chrome, cycle))
        devices_end_cycle(chrome, (struct span){-MAX_TIME_NS, MAX_TIME_NS});
    else if (chrome->open_files)
        chrome_end_file(chrome);
    if (!chrome->open_files++)
        chrome->first = (struct chrome_start){chrome->threads.count, chrome->processes.count,
                                              (uint32_t)chrome->builder->trace->groups.count};
    chrome->cycle_process = cycle.process;
}

/* A followed file that is compressed cannot be taken up midway. So the last has a checkpoint before it, and one
 * after it unless it is still being written. */
static void read_file(struct chrome *chrome, size_t index, struct cycle cycle) {
    struct load *load = chrome->load;
    struct input *input = &load->inputs.at[index];
    struct chrome_progress *progress = &chrome->progress;
    bool resumes = input->resume_offset, last = input == &vec_last(&load->inputs);
    if (last && !resumes && index) load_checkpoint(load, NULL, keep_chrome, chrome);
    if (!resumes) begin_file(chrome, cycle);
    share_position(chrome->builder, STAGE_FILES, 2 * (int64_t)index);
    struct source *source = load_open(load, input);
    if (!resumes)
        *progress = (struct chrome_progress){
            input_errors_in(chrome->builder, source ? source->name : "", "byte"), .rank = -1};
    bool read =
             source &&
             (chrome_stream(load, source, progress,
                            &(struct chrome_visitor){chrome_visit, chrome_read_parts, keep_chrome, chrome}) ||
              FAIL(&load->error, "%s is %s", source->name,
                   progress->stranger
                       ? progress->stranger
                       : "JSON but not a trace: it is no array of events, and has no traceEvents")),
         complete = read && source->decoder && progress->place == OUTSIDE;
    if (!read && load->inputs.count > 1) load_demote_error(load);
    chrome->has_events |= read;
    load_close(load, source);
    if (last && complete) load_checkpoint(load, NULL, keep_chrome, chrome);
}

/* The first of those that this loader or a later one reads. The cycles of one process stay together. */
static size_t first_file_of(const struct load *load, const cycle_vec *cycles, unsigned loader) {
    int64_t total_bytes = 0, before_bytes = 0;
    vec_each (input, &load->inputs)
        total_bytes += input->size + 1;
    size_t first = 0;
    while (first < load->inputs.count && share_loader_by_weight(&load->builder, load->inputs.at[first].size,
                                                                before_bytes, total_bytes) < loader)
        before_bytes += load->inputs.at[first++].size + 1;
    while (first && first < cycles->count && cycles->at[first].process &&
           cycles->at[first].process == cycles->at[first - 1].process)
        first++;
    return first;
}

static bool read_files(struct load *load) {
    struct builder *builder = &load->builder;
    struct chrome chrome = {.load = load, .builder = builder, .unmatched.builder = builder};
    cycle_vec cycles = {0};
    bool resumed = load_resume(load, keep_chrome, &chrome);
    cycles_find(load, &cycles);
    size_t first = first_file_of(load, &cycles, share_loader(builder)),
           end = first_file_of(load, &cycles, share_loader(builder) + 1);
    if (!resumed) chrome.file = (uint32_t)first;
    if (cycles.count != load->inputs.count ||
        !builder_check(builder, vec_reserve(&chrome.files, end + 1) && vec_extend(&chrome.files, first)))
        first = end = 0;
    for (size_t i = first; i < end; i++)
        if (load->inputs.at[i].resume_offset != INPUT_READ) read_file(&chrome, i, cycles.at[i]);
    if (chrome.open_files) chrome_end_file(&chrome);
    vec_free(&cycles);
    chrome_meet_files(&chrome, first);
    conclude(&chrome);
    free_state(&chrome);
    bool any = share_any(builder, chrome.has_events);
    if (share_any(builder, builder->trace->lanes.count)) return true;
    return any && FAIL(&load->error, "%s is a JSON trace with no events that can be shown",
                       load->builder.trace->about.title);
}

static bool opens_json(struct slice line) {
    const char *next = json_skip(line.at + 1);
    return (*line.at == '[' && (*next == '{' || *next == ']' || !*next)) || (*line.at == '{' && *next == '"');
}

/* The text may follow a title line. */
static bool sniff(const char *bytes, size_t size) {
    struct slice text = {bytes, size}, line;
    for (int seen = 0; seen < 3 && slice_next_line(&text, &line); seen += line.size > 0)
        if (line.size && opens_json(line)) return true;
    return false;
}

static bool is_surely_one(const char *bytes) {
    return strstr(bytes, "\"traceEvents\"") || strstr(bytes, "\"schemaVersion\"") || strstr(bytes, "\"ph\"");
}

/* JAX leaves a copy of its trace for Perfetto beside it. */
static const char *original_of(const char *name) {
    return text_starts(name, "perfetto_trace.json") ? ".trace.json" : NULL;
}

static bool claims_name(const char *name) {
    return strstr(name, ".json");
}

const struct format CHROME = {.name = "chrome",
                              .sniff = sniff,
                              .read = read_files,
                              .claims_name = claims_name,
                              .is_surely_one = is_surely_one,
                              .original_of = original_of,
                              .several = true,
                              .shares = true,
                              .yields = true};
