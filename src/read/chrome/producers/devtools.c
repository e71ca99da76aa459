/* devtools.c - Chrome's DevTools write V8's samples in events of type P: a Profile on the thread that is
 * sampled, and then ProfileChunks with its id on any. */
#include "base/bytes.h"
#include "read/chrome/producers/producers.h"
#include "read/v8/profile.h"

bool devtools_note(struct chrome *chrome, uint32_t thread, const struct chrome_event *event, int64_t time_ns) {
    bool begins = slice_is(event->name, "\"Profile\"");
    if (!begins && !slice_is(event->name, "\"ProfileChunk\"")) return false;
    struct slice data = json_member(event->args, "data");
    struct profile_part part = {
        chrome_id(chrome, &chrome->series_ids, chrome->threads.at[thread].process, slice_of("\n"), event->id),
        thread,
        begins,
        time_ns,
        chrome->profile_texts.count,
        data.size};
    builder_check(chrome->builder, !data.at || (vec_push(&chrome->profile_parts, part) &&
                                                vec_append(&chrome->profile_texts, data.at, data.size)));
    return true;
}

static int compare_parts(const void *a, const void *b) {
    const struct profile_part *first = a, *second = b;
    int order = compare64(first->profile, second->profile);
    if (!order) order = compare64(second->begins, first->begins);
    if (!order) order = compare64(first->time_ns, second->time_ns);
    return order ? order : compare64((int64_t)first->offset, (int64_t)second->offset);
}

/* Returns how many of its samples were lost. */
static int64_t add_profile(struct chrome *chrome, const struct profile_part *first,
                           const struct profile_part *end) {
    struct v8_profile profile = {chrome->builder, .time_ns = first->time_ns};
    for (const struct profile_part *part = first; part < end; part++) {
        struct slice data = {chrome->profile_texts.at + part->offset, part->size},
                     inner = json_member(data, "cpuProfile");
        int64_t start_ns;
        if (part->begins && json_number(json_member(data, "startTime"), 3, &start_ns)) {
            int128 time_ns = start_ns - vec_last(&chrome->files).origin_ns;
            if (time_ns >= -MAX_TIME_NS && time_ns <= MAX_TIME_NS) profile.time_ns = (int64_t)time_ns;
        }
        v8_add_nodes(&profile, json_member(inner, "nodes").at);
        v8_add_samples(&profile, json_member(inner, "samples").at, json_member(data, "timeDeltas").at);
    }
    uint32_t lane = first->begins && profile.samples.count ? chrome_lane(chrome, first->thread) : NO_ID;
    return v8_finish(&profile, lane, false);
}

void devtools_end_file(struct chrome *chrome) {
    static const char PADDING[TEXT_PADDING];
    int64_t lost = 0;
    if (!chrome->profile_parts.count ||
        !builder_check(chrome->builder, vec_append(&chrome->profile_texts, PADDING, sizeof PADDING)))
        return;
    vec_sort(&chrome->profile_parts, compare_parts);
    const struct profile_part *first = chrome->profile_parts.at;
    vec_each (part, &chrome->profile_parts) {
        if (part < &vec_last(&chrome->profile_parts) && part[1].profile == part->profile) continue;
        lost += add_profile(chrome, first, part + 1);
        first = part + 1;
    }
    v8_warn_of_lost(chrome->builder, vec_last(&chrome->files).name, lost);
    vec_free(&chrome->profile_parts);
    vec_free(&chrome->profile_texts);
}
