#include "read/chrome/state.h"

#include "base/text.h"

static const char *const SALIENT[] = {"grid",       "block",           "bytes",         "Input Dims",
                                      "Input type", "Collective name", "In msg nelems", NULL};

const struct schema CHROME_SPANS = {2, {{"unfinished", COLUMN_FLAG}, {"args", COLUMN_MEMBERS}}, SALIENT};

size_t chrome_key(char key[CHROME_KEY_BYTES], uint32_t number, struct slice first, struct slice second) {
    size_t size = sizeof number;
    memcpy(key, &number, size);
    for (size_t i = 0; i < first.size && i < CHROME_ID_BYTES; i++)
        key[size++] = first.at[i];
    key[size++] = '\0';
    if (second.size) memcpy(key + size, second.at, min_size(second.size, CHROME_ID_BYTES));
    return size + min_size(second.size, CHROME_ID_BYTES);
}

uint32_t chrome_id(struct chrome *chrome, struct dict *dict, uint32_t number, struct slice first,
                   struct slice second) {
    char key[CHROME_KEY_BYTES];
    uint32_t id = dict_add(dict, key, chrome_key(key, number, first, second));
    if (id == NO_ID) builder_check(chrome->builder, false);
    return id;
}

struct slice chrome_decode(struct chrome *chrome, struct slice value, char *buffer, size_t size) {
    struct slice text = json_unquote(value);
    if (!text.size || !memchr(text.at, '\\', text.size)) return text;
    chrome->raw_backslashes |= json_has_raw_backslash(text);
    return chrome->raw_backslashes ? text : json_decode(text, buffer, size);
}

uint32_t chrome_name(struct chrome *chrome, struct slice value) {
    char buffer[MAX_NAME_BYTES + 8];
    struct slice text = value.at ? chrome_decode(chrome, value, buffer, sizeof buffer) : slice_of("");
    return builder_name(chrome->builder, text.at, text.size);
}

const char *chrome_text(struct chrome *chrome, struct slice value) {
    uint32_t name = chrome_name(chrome, value);
    return name == NO_ID ? "" : trace_name(chrome->builder->trace, name);
}

uint32_t chrome_thread(struct chrome *chrome, struct slice pid, struct slice tid) {
    pid = pid.at ? json_unquote(pid) : slice_of("0");
    tid = tid.at ? json_unquote(tid) : pid;
    uint32_t id = chrome_id(chrome, &chrome->thread_ids, chrome->file, pid, tid);
    if (id == NO_ID || id < chrome->threads.count) return id;
    uint32_t process = chrome_id(chrome, &chrome->process_ids, chrome->file, pid, slice_of(""));
    bool made =
        process != NO_ID &&
        (process < chrome->processes.count ||
         vec_push(&chrome->processes, (struct chrome_process){.pid = chrome_text(chrome, pid),
                                                              .rank = -1,
                                                              .group = NO_ID,
                                                              .file = chrome->file,
                                                              .mark_lane = NO_ID,
                                                              .by_id = process})) &&
        vec_push(&chrome->threads,
                 (struct chrome_thread){
                     .tid = chrome_text(chrome, tid), .process = process, .lane = NO_ID, .last_ns = INT64_MIN});
    return builder_check(chrome->builder, made) ? id : NO_ID;
}

uint32_t chrome_args(struct chrome *chrome, const struct chrome_event *event) {
    struct slice args = event->args;
    if (event->kept_args) return event->kept_args;
    return args.size <= 2 || *args.at != '{' ? 0 : builder_members(chrome->builder, args.at + 1, args.size - 2);
}

/* Ids that are numbers sort as numbers; the others follow. */
static int64_t order_of(const char *id, int64_t otherwise) {
    int64_t number;
    return parse_integer(id, -MAX_TIME_NS, MAX_TIME_NS, &number) ? number : otherwise;
}

static const char *label_of(struct builder *builder, const char *name, const char *word, const char *id) {
    return name && *name ? name : is_digit(id[*id == '-']) ? builder_text(builder, "%s %s", word, id) : id;
}

void chrome_label_process(struct chrome *chrome, uint32_t id) {
    const struct chrome_process *process = &chrome->processes.at[id];
    if (process->group == NO_ID) return;
    const char *name = label_of(chrome->builder, process->name, "process", process->pid);
    struct group *group = &chrome->builder->trace->groups.at[process->group];
    group->name = name;
    group->number = order_of(process->pid, (int64_t)chrome->processes_before + process->by_id);
    group->order = process->sorted ? process->sort_index : order_of(process->pid, MAX_TIME_NS + group->number);
}

void chrome_label(struct chrome *chrome, uint32_t id) {
    const struct chrome_thread *thread = &chrome->threads.at[id];
    chrome_label_process(chrome, thread->process);
    if (thread->lane == NO_ID || thread->further_row) return;
    const char *name = label_of(chrome->builder, thread->name, "thread", thread->tid);
    struct lane *lane = &chrome->builder->trace->lanes.at[thread->lane];
    lane->name = name;
    if (!thread->exported) lane->named = thread->name;
    lane->order = thread->sorted ? thread->sort_index : order_of(thread->tid, MAX_TIME_NS);
}

uint32_t chrome_group(struct chrome *chrome, uint32_t process) {
    if (chrome->processes.at[process].group == NO_ID) {
        chrome->processes.at[process].group = builder_group(chrome->builder, "", 0, true);
        chrome_label_process(chrome, process);
    }
    return chrome->processes.at[process].group;
}

uint32_t chrome_lane(struct chrome *chrome, uint32_t id) {
    struct chrome_thread *thread = &chrome->threads.at[id];
    if (thread->lane == NO_ID) {
        thread->lane = builder_lane(chrome->builder, chrome_group(chrome, thread->process), "", 0, ROLE_THREAD,
                                    &CHROME_SPANS);
        chrome_label(chrome, id);
    }
    return thread->lane;
}

const char *chrome_last_category(const struct chrome *chrome, const struct chrome_thread *thread) {
    struct interval last;
    return thread->lane != NO_ID && builder_lane_so_far(chrome->builder, thread->lane, &last)
               ? chrome->builder->trace->kinds.at[last.kind].category
               : NULL;
}

void chrome_add_counter(struct chrome *chrome, uint32_t process, const char *name, bool bytes) {
    uint32_t counter = builder_counter(chrome->builder, chrome_group(chrome, process), name, bytes);
    builder_check(chrome->builder, vec_push(&chrome->counters, counter));
}

uint32_t chrome_mark_lane(struct chrome *chrome, uint32_t process) {
    uint32_t *lane = &chrome->processes.at[process].mark_lane;
    if (*lane == NO_ID)
        *lane = builder_lane(chrome->builder, chrome_group(chrome, process), "marks", INT64_MAX, ROLE_SUMMARY,
                             NULL);
    return *lane;
}

uint32_t chrome_any_lane(struct chrome *chrome, uint32_t id) {
    const struct chrome_thread *thread = &chrome->threads.at[id];
    return thread->lane != NO_ID ? thread->lane : chrome_mark_lane(chrome, thread->process);
}

void device_notes_sort(device_note_vec *notes, struct span good, int (*compare)(const void *, const void *)) {
    size_t kept = 0;
    vec_each (note, notes)
        if (span_holds(good, note->span.start_ns)) notes->at[kept++] = *note;
    notes->count = kept;
    vec_sort(notes, compare);
}
