/* chrome.c - Chrome trace JSON: reading its files, and what is settled when all events have been read. */
#include <inttypes.h>

#include "base/text.h"
#include "base/units.h"
#include "read/chrome/events.h"
#include "read/chrome/late.h"
#include "read/chrome/spans.h"
#include "read/io/lines.h"

/* uftrace files a thread's name under a process that has the thread's id. */
static void borrow_names(struct chrome *chrome, size_t first_thread) {
    for (size_t id = first_thread; id < chrome->threads.count; id++) {
        struct chrome_thread *thread = &chrome->threads.at[id];
        if (thread->name || thread->lane == NO_ID) continue;
        char key[CHROME_KEY_BYTES];
        uint32_t other = dict_find(&chrome->thread_ids, key,
                                   chrome_key(key, chrome->file, slice_of(thread->tid), slice_of(thread->tid)));
        if (other >= chrome->threads.count || chrome->threads.at[other].lane != NO_ID) continue;
        thread->name = chrome->threads.at[other].name;
        chrome_label(chrome, (uint32_t)id);
    }
}

/* clang gives each of its sums a thread of its own, which is no thread that could have worked. */
static void excuse_totals(struct chrome *chrome) {
    struct builder *builder = chrome->builder;
    for (uint32_t id = 0; id < builder->trace->lanes.count; id++) {
        struct interval only;
        if (builder_lane_so_far(builder, id, &only) == 1 &&
            text_starts(builder->trace->kinds.at[only.kind].name, "Total ") &&
            only.span.start_ns == -chrome->origin_ns)
            builder->trace->lanes.at[id].helper = true;
    }
}

static void conclude(struct chrome *chrome) {
    struct builder *builder = chrome->builder;
    const char *title = builder->trace->about.title;
    vec_each (thread, &chrome->threads)
        chrome_finish_thread(chrome, thread);
    if (!builder->stopped) chrome_join_late(chrome);
    unmatched_end(&chrome->unmatched);
    excuse_totals(chrome);
    /* A group is shown by its lanes, so one with counters alone needs one. */
    bool_vec has_lane = {0};
    vec_each (lane, &builder->trace->lanes)
        builder_check(builder, flag_set(&has_lane, lane->group));
    for (uint32_t id = 0; id < chrome->processes.count; id++)
        if (chrome->processes.at[id].group != NO_ID && !flag_at(&has_lane, chrome->processes.at[id].group))
            chrome_mark_lane(chrome, id);
    vec_free(&has_lane);
    if (builder->trace->groups.count && span_exists(chrome->span)) {
        builder_cover(builder, 0, chrome->span.start_ns);
        builder_cover(builder, 0, chrome->span.end_ns);
    }
    builder_fact(builder, "instants", "%" PRId64, chrome->instants);
    builder_fact(builder, "stray_ends", "%" PRId64, chrome->stray_ends);
    builder_fact(builder, "unclosed_begins", "%" PRId64, chrome->unclosed);
    if (chrome->stray_ends)
        builder_warn(builder, "%s: ends with nothing to close were ignored: %s", title,
                     format_count(chrome->stray_ends).text);
    if (chrome->unclosed)
        builder_warn(builder,
                     "%s: begins that were never closed run to the end of the trace, marked unfinished: %s",
                     title, format_count(chrome->unclosed).text);
    if (chrome->skipped)
        builder_warn(builder, "%s: events of a type (ph) that laneview does not show were skipped: %s", title,
                     format_count(chrome->skipped).text);
    if (chrome->bound)
        builder_warn(builder, "%s: flows given by bind_id are not drawn; spans that have one: %s", title,
                     format_count(chrome->bound).text);
    if (chrome->args_dropped)
        builder_note(builder, "args are kept up to 32 MiB in all; spans without theirs: %s",
                     format_count(chrome->args_dropped).text);
}

static bool read_files(struct load *load) {
    struct chrome chrome = {.builder = &load->builder, .span = NO_TIME, .unmatched.builder = &load->builder};
    bool any = false;
    vec_each (input, &load->inputs) {
        size_t first_thread = chrome.threads.count;
        struct source *source = load_open(load, input);
        bool read =
            source &&
            (chrome_stream(chrome.builder, source, chrome_visit, &chrome) ||
             FAIL(&load->error, "%s is JSON but not a trace: it is no array of events, and has no traceEvents",
                  source->name));
        if (!read && load->inputs.count > 1) load_demote_error(load);
        any |= read;
        load_close(load, source);
        borrow_names(&chrome, first_thread);
        memset(chrome.recent, 0, sizeof chrome.recent);
        chrome.file++;
    }
    conclude(&chrome);
    dict_free(&chrome.process_ids);
    dict_free(&chrome.thread_ids);
    dict_free(&chrome.series_ids);
    dict_free(&chrome.counter_ids);
    dict_free(&chrome.late_keys);
    vec_free(&chrome.processes);
    vec_free(&chrome.threads);
    vec_free(&chrome.counters);
    vec_free(&chrome.late);
    if (load->builder.trace->lanes.count) return true;
    return any && FAIL(&load->error, "%s is not a trace: it has no event that can be shown",
                       load->builder.trace->about.title);
}

static bool opens_json(struct slice line) {
    const char *next = json_skip(line.at + 1);
    return (*line.at == '[' && (*next == '{' || *next == ']')) || (*line.at == '{' && *next == '"');
}

/* The text may follow a title line. */
static bool sniff(const char *bytes, size_t size) {
    struct slice text = {bytes, size}, line;
    for (int seen = 0; seen < 3 && slice_next_line(&text, &line); seen += line.size > 0)
        if (line.size && opens_json(line)) return true;
    return false;
}

static bool claims_name(const char *name) {
    return strstr(name, ".json");
}

const struct format CHROME = {.name = "chrome",
                              .sniff = sniff,
                              .read = read_files,
                              .claims_name = claims_name,
                              .several = true,
                              .yields = true};
