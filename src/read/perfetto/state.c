#include "read/perfetto/state.h"

enum key_sort { BY_UUID, BY_TID, IMPLIED };

const char *perfetto_text(struct perfetto *perfetto, struct slice text) {
    const char *kept = builder_detail(
        perfetto->builder, (struct slice){text.at, strnlen(text.at, min_size(text.size, MAX_NAME_BYTES))});
    return kept ? kept : "";
}

void perfetto_count_other(struct perfetto *perfetto, const char *name) {
    int64_t *count = dict_value(&perfetto->other_names, &perfetto->others, name, strlen(name));
    if (builder_check(perfetto->builder, count)) ++*count;
}

/* Returns 1 + its index, or 0. */
static uint32_t add_process(struct perfetto *perfetto, int64_t pid) {
    return builder_check(perfetto->builder, vec_push(&perfetto->processes, (struct process){pid}))
               ? (uint32_t)perfetto->processes.count
               : 0;
}

static uint32_t *process_place(struct perfetto *perfetto, int64_t pid) {
    uint32_t *place = dict_value(&perfetto->process_ids, &perfetto->process_of_id, &pid, sizeof pid);
    return builder_check(perfetto->builder, place) ? place : NULL;
}

uint32_t perfetto_process(struct perfetto *perfetto, int64_t pid) {
    uint32_t *place = process_place(perfetto, pid);
    if (place && !*place) *place = add_process(perfetto, pid);
    return place ? *place - 1 : NO_ID;
}

static uint32_t add_track(struct perfetto *perfetto) {
    struct track track = {.multiplier = 1, .pairer = {perfetto->builder, .lane = NO_ID}, .last_ns = INT64_MIN};
    return builder_check(perfetto->builder, vec_push(&perfetto->tracks, track))
               ? (uint32_t)perfetto->tracks.count
               : 0;
}

static uint32_t *track_place(struct perfetto *perfetto, const void *key, size_t size) {
    uint32_t *place = dict_value(&perfetto->track_ids, &perfetto->track_of_id, key, size);
    return builder_check(perfetto->builder, place) ? place : NULL;
}

static uint32_t track_by(struct perfetto *perfetto, const void *key, size_t size) {
    uint32_t *place = track_place(perfetto, key, size);
    if (place && !*place) *place = add_track(perfetto);
    return place ? *place - 1 : NO_ID;
}

uint32_t perfetto_track(struct perfetto *perfetto, uint64_t uuid) {
    struct recent_track *recent = &perfetto->recent_tracks[uuid % COUNT_OF(perfetto->recent_tracks)];
    if (!recent->id || recent->uuid != uuid)
        *recent = (struct recent_track){
            uuid, 1 + track_by(perfetto, (uint64_t[2]){BY_UUID, uuid}, sizeof(uint64_t[2]))};
    return recent->id - 1;
}

uint32_t perfetto_thread(struct perfetto *perfetto, int64_t pid, int64_t tid) {
    uint32_t id = track_by(perfetto, (int64_t[2]){BY_TID, tid}, sizeof(int64_t[2]));
    if (id == NO_ID) return NO_ID;
    struct track *track = &perfetto->tracks.at[id];
    track->is_thread = true;
    track->tid = tid;
    if (pid >= 0 && !track->process) track->process = perfetto_process(perfetto, pid) + 1;
    return id;
}

uint32_t perfetto_implied_track(struct perfetto *perfetto, uint32_t process, struct slice key, uint64_t number,
                                const char *name) {
    struct {
        uint64_t sort, process, number;
        char text[200];
    } whole = {IMPLIED, process, number};
    if (key.size) memcpy(whole.text, key.at, key.size = min_size(key.size, sizeof whole.text));
    uint32_t id = track_by(perfetto, &whole, sizeof whole - sizeof whole.text + key.size);
    if (id != NO_ID && !perfetto->tracks.at[id].name)
        perfetto->tracks.at[id].process = process + 1, perfetto->tracks.at[id].name = name;
    return id;
}

uint32_t perfetto_describe_thread(struct perfetto *perfetto, struct slice descriptor) {
    struct slice name = wire_find(descriptor, 5).bytes;
    uint32_t id = perfetto_thread(perfetto, (int32_t)wire_find(descriptor, 1).value,
                                  (int64_t)wire_find(descriptor, 2).value);
    if (id != NO_ID && name.size) perfetto->tracks.at[id].name = perfetto_text(perfetto, name);
    return id;
}

uint32_t perfetto_describe_process(struct perfetto *perfetto, struct slice descriptor) {
    struct slice name = wire_find(descriptor, 6).bytes;
    uint32_t id = perfetto_process(perfetto, (int32_t)wire_find(descriptor, 1).value);
    if (id != NO_ID && name.size) perfetto->processes.at[id].name = perfetto_text(perfetto, name);
    return id;
}

/* A new uuid for a pid or tid that has had one is a new process or thread. One that has had none is the same.
 */
static uint32_t take_over(struct perfetto *perfetto, uint64_t uuid, struct wire_field thread,
                          struct wire_field process) {
    uint32_t *place = track_place(perfetto, (uint64_t[2]){BY_UUID, uuid}, sizeof(uint64_t[2])),
             own = place ? *place : 0;
    bool known = own && perfetto->tracks.at[own - 1].described;
    int64_t pid = (int32_t)wire_find(process.bytes, 1).value;
    uint32_t *current = process.number && !known ? process_place(perfetto, pid) : NULL;
    if (current && *current && perfetto->processes.at[*current - 1].described) *current = 0;
    current = thread.number ? track_place(perfetto, (uint64_t[2]){BY_TID, wire_find(thread.bytes, 2).value},
                                          sizeof(uint64_t[2]))
                            : NULL;
    if (current && !own && *current && !perfetto->tracks.at[*current - 1].described) own = *current;
    if (!own) own = add_track(perfetto);
    if (current) *current = own;
    if ((place = track_place(perfetto, (uint64_t[2]){BY_UUID, uuid}, sizeof(uint64_t[2])))) *place = own;
    return own - 1;
}

static void describe_counter(struct track *track, struct slice counter) {
    static const char *const BUILT_IN[] = {NULL, "thread_time", "thread_instruction_count"};
    enum { UNIT_BYTES = 3 };
    uint64_t type = wire_find(counter, 1).value;
    if (!track->name && type < COUNT_OF(BUILT_IN)) track->name = BUILT_IN[type];
    track->bytes = wire_find(counter, 3).value == UNIT_BYTES;
    track->multiplier = wire_find(counter, 4).value ? (int64_t)wire_find(counter, 4).value : 1;
    track->incremental = wire_find(counter, 5).value;
}

void perfetto_describe_track(struct perfetto *perfetto, struct slice descriptor) {
    struct wire_field thread = wire_find(descriptor, 4), process = wire_find(descriptor, 3),
                      parent = wire_find(descriptor, 5);
    uint32_t id = take_over(perfetto, wire_find(descriptor, 1).value, thread, process),
             above = parent.value ? perfetto_track(perfetto, parent.value) + 1 : 0,
             owner = process.number ? perfetto_describe_process(perfetto, process.bytes) : NO_ID;
    if (perfetto->builder->stopped) return;
    each_field(field, descriptor) if ((field.number == 2 || field.number == 10 || field.number == 13) &&
                                      field.bytes.size) perfetto->tracks.at[id]
        .name = perfetto_text(perfetto, field.bytes);
    if (thread.number) perfetto_describe_thread(perfetto, thread.bytes);
    struct track *track = &perfetto->tracks.at[id];
    track->described = true;
    if (above) track->parent = above;
    if (owner != NO_ID && !track->process) {
        track->process = owner + 1;
        perfetto->processes.at[owner].described = true;
        perfetto->processes.at[owner].track = id + 1;
    }
    if (wire_find(descriptor, 8).number) describe_counter(track, wire_find(descriptor, 8).bytes);
}
