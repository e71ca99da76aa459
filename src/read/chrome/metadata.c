#include "read/chrome/metadata.h"

/* Of several names, the one with the latest stamp counts. */
static void rename_at(struct chrome *chrome, const char **name, int64_t *named_ns, struct slice text,
                      struct slice stamp) {
    int64_t time_ns;
    if (!json_number(stamp, 3, &time_ns)) time_ns = 0;
    if (!text.at || (*name && time_ns < *named_ns)) return;
    *name = chrome_text(chrome, text);
    *named_ns = time_ns;
}

static void add_labels(struct chrome *chrome, uint32_t id, const struct chrome_event *event) {
    struct chrome_thread *thread = &chrome->threads.at[id];
    struct chrome_process *process = &chrome->processes.at[thread->process];
    struct slice what = json_unquote(event->name), name = json_member(event->args, "name"),
                 index = json_member(event->args, "sort_index");
    if (slice_is(what, "process_name")) rename_at(chrome, &process->name, &process->named_ns, name, event->ts);
    const char *labels =
        slice_is(what, "process_labels") ? chrome_text(chrome, json_member(event->args, "labels")) : "";
    if (*labels) *(strcmp(labels, "CPU") ? &process->label : &process->place) = labels;
    if (slice_is(what, "thread_name")) rename_at(chrome, &thread->name, &thread->named_ns, name, event->ts);
    if (slice_is(what, "process_sort_index")) process->sorted = json_number(index, 0, &process->sort_index);
    if (slice_is(what, "thread_sort_index")) thread->sorted = json_number(index, 0, &thread->sort_index);
    chrome_label(chrome, id);
}

static bool is_true(struct slice args, const char *name) {
    return slice_is(json_member(args, name), "true");
}

static void add_own_lane(struct chrome *chrome, uint32_t id, const struct chrome_event *event) {
    struct slice host = json_member(event->args, "row_of");
    uint32_t owner = host.at ? chrome_thread(chrome, event->pid, host) : id;
    uint32_t number = owner == NO_ID ? NO_ID : chrome_lane(chrome, owner);
    if (number == NO_ID) return;
    if (owner != id) {
        if (chrome->threads.at[id].lane == NO_ID) chrome->threads.at[id].lane = number;
        chrome->threads.at[id].further_row = true;
        return;
    }
    struct lane *lane = &chrome->builder->trace->lanes.at[number];
    struct group *group = &chrome->builder->trace->groups.at[lane->group];
    int64_t slot;
    lane->role = is_true(event->args, "summary") ? ROLE_SUMMARY : ROLE_THREAD;
    lane->helper = is_true(event->args, "helper");
    lane->stream = is_true(event->args, "stream");
    if (!json_number(json_member(event->args, "rank"), 0, &group->rank)) group->rank = -1;
    lane->phases = is_true(event->args, "phases");
    lane->named = is_true(event->args, "named");
    if (json_number(json_member(event->args, "slot"), 0, &slot)) lane->slot_number = (uint32_t)slot;
    group->process = !is_true(event->args, "heading");
    group->collapsed = is_true(event->args, "collapsed");
    chrome->threads.at[id].exported = chrome->exported = true;
    struct slice shared = json_member(event->args, "party");
    uint32_t known =
        shared.at ? chrome_id(chrome, &chrome->owner_ids, chrome->file, shared, slice_of("")) : NO_ID;
    if (known == chrome->owners.count) builder_check(chrome->builder, vec_push(&chrome->owners, lane->group));
    if (known < chrome->owners.count) group->owner = chrome->owners.at[known];
}

/* The index of the member's value among the words; 0 if it is none of them. */
static unsigned word_index(struct slice args, const char *name, const char *const *words, unsigned count) {
    struct slice word = json_unquote(json_member(args, name));
    while (--count && !slice_is(word, words[count]))
        continue;
    return count;
}

static void add_own_kind(struct chrome *chrome, struct slice args) {
    uint32_t name = chrome_name(chrome, json_member(args, "name"));
    if (name == NO_ID || !builder_check(chrome->builder, vec_extend(&chrome->meanings, (size_t)name + 1)))
        return;
    struct meaning meaning = {word_index(args, "class", CLASS_NAMES, CLASS_COUNT),
                              word_index(args, "part", PART_NAMES, PART_COUNT),
                              word_index(args, "source", CLASS_SOURCE_NAMES, SOURCE_COUNT)};
    chrome->meanings.at[name] = (struct chrome_meaning){meaning, true};
}

const char *chrome_metadata(struct chrome *chrome, uint32_t thread, const struct chrome_event *event) {
    struct slice what = json_unquote(event->name);
    bool unrecorded = slice_is(what, "laneview_unrecorded");
    if (unrecorded || slice_is(what, "laneview_range")) {
        struct span span;
        const char *problem = chrome_span_of(chrome, event->ts, event->dur, &span);
        if (!problem && unrecorded)
            builder_unrecorded(chrome->builder, chrome_group(chrome, chrome->threads.at[thread].process), span);
        return problem;
    }
    if (slice_is(what, "laneview_lane"))
        add_own_lane(chrome, thread, event);
    else if (slice_is(what, "laneview_kind"))
        add_own_kind(chrome, event->args);
    else
        add_labels(chrome, thread, event);
    return NULL;
}
