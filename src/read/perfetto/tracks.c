#include "read/perfetto/tracks.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "read/meanings.h"

enum { DEEPEST_TRACK = 64 };
enum {
    EVENT_TIME,
    EVENT_KIND,
    EVENT_ARGS,
    EVENT_SOURCE,
    EVENT_FIELDS
}; /* the kind is 1 + it, or 0 for an end */

static const struct schema SLICES = {2, {{"unfinished", COLUMN_FLAG}, {"args", COLUMN_MEMBERS}}};

/* The nearest, from the track upwards, that is a thread or has a process; or else the outermost. */
static const struct track *owner_of(const struct perfetto *perfetto, const struct track *track) {
    for (int i = 0; i < DEEPEST_TRACK && track->parent && !track->process && !track->is_thread; i++)
        track = &perfetto->tracks.at[track->parent - 1];
    return track;
}

/* A thread that only the kernel has named is taken for a process. Tracks of none share a group. */
static uint32_t group_of(struct perfetto *perfetto, uint32_t id) {
    const struct track *owner = owner_of(perfetto, &perfetto->tracks.at[id]);
    uint32_t index =
        owner->process ? owner->process - 1 : perfetto_process(perfetto, owner->is_thread ? owner->tid : -1);
    if (index == NO_ID) return NO_ID;
    struct process *process = &perfetto->processes.at[index];
    if (!process->group)
        process->group =
            1 + builder_group(perfetto->builder, "", process->pid < 0 ? INT64_MAX : process->pid, true);
    if (!process->name && !owner->process && owner->is_thread) process->name = owner->name;
    if (process->group)
        perfetto->builder->trace->groups.at[process->group - 1].name =
            process->pid < 0 ? "tracks"
                             : builder_text(perfetto->builder, "%.200s %" PRId64,
                                            process->name ? process->name : "process", process->pid);
    return process->group - 1;
}

static const char *own_name(struct perfetto *perfetto, const struct track *track) {
    return track->name        ? track->name
           : track->is_thread ? builder_text(perfetto->builder, "thread %" PRId64, track->tid)
           : track->process   ? "process"
                              : "track";
}

/* Under that of its parent, unless that is its process. */
static const char *name_of(struct perfetto *perfetto, const struct track *track) {
    const struct track *parent =
        track->parent && !track->is_thread ? &perfetto->tracks.at[track->parent - 1] : NULL;
    if (!parent || !(parent->is_thread || (parent->name && !parent->process))) return own_name(perfetto, track);
    return builder_text(perfetto->builder, "%.200s / %.200s", own_name(perfetto, parent),
                        own_name(perfetto, track));
}

static void label_lane(struct perfetto *perfetto, uint32_t id) {
    uint32_t group = group_of(perfetto, id);
    const struct track *track = &perfetto->tracks.at[id];
    if (group == NO_ID || track->pairer.lane == NO_ID) return;
    struct lane *lane = &perfetto->builder->trace->lanes.at[track->pairer.lane];
    lane->group = group;
    lane->name = name_of(perfetto, track);
    lane->role = track->is_thread ? ROLE_THREAD : ROLE_SUMMARY;
    lane->order = track->is_thread ? track->tid : INT64_MAX;
}

uint32_t track_lane(struct perfetto *perfetto, uint32_t id) {
    if (id == NO_ID || perfetto->tracks.at[id].pairer.lane != NO_ID)
        return id == NO_ID ? NO_ID : perfetto->tracks.at[id].pairer.lane;
    perfetto->tracks.at[id].pairer.lane =
        builder_lane(perfetto->builder, group_of(perfetto, id), "", 0, ROLE_THREAD, &SLICES);
    label_lane(perfetto, id);
    return perfetto->tracks.at[id].pairer.lane;
}

uint32_t perfetto_kind(struct perfetto *perfetto, struct slice name, const char *category) {
    struct builder *builder = perfetto->builder;
    if (!name.size) name = slice_of("(no name)");
    uint32_t id = builder_known_kind(builder, name.at, name.size);
    if (id != NO_ID) return id;
    size_t known = builder->trace->kinds.count;
    if ((id = builder_kind(builder, name.at, name.size, (struct meaning){CLASS_WORK})) != known) return id;
    struct kind *kind = &builder->trace->kinds.at[id];
    kind->category = category && *category ? category : NULL;
    kind->meaning = meaning_of_kind(kind);
    return id;
}

/* A span's detail has its source above its args, until it is closed. */
static void pair(void *context, const int64_t *event) {
    struct pairer *pairer = context;
    if (event[EVENT_KIND]) {
        pairer_begin(pairer, event[EVENT_TIME], (uint32_t)event[EVENT_KIND] - 1,
                     event[EVENT_SOURCE] << 32 | event[EVENT_ARGS]);
        return;
    }
    size_t depth = pairer->open.count;
    while (depth && pairer->open.count - depth < MAX_ROWS &&
           pairer->open.at[depth - 1].detail >> 32 != event[EVENT_SOURCE])
        depth--;
    pairer->stray_ends += !depth && event[EVENT_SOURCE] == FROM_TRACK_EVENT;
    while (depth && pairer->open.count >= depth) {
        struct pairer_span *span = &vec_last(&pairer->open);
        span->detail = (uint32_t)span->detail;
        if (event[EVENT_ARGS] && pairer->open.count == depth)
            span->detail =
                builder_join_members(pairer->builder, (uint32_t)span->detail, (uint32_t)event[EVENT_ARGS]);
        pairer_end(pairer, event[EVENT_TIME], NO_ID);
    }
}

/* A track without a name goes by its first slice. */
static struct track *with_slices(struct perfetto *perfetto, uint32_t id, uint32_t kind) {
    if (id == NO_ID) return NULL;
    struct track *track = &perfetto->tracks.at[id];
    if (track->has_slices || kind == NO_ID) return track;
    if (!track->name && !track->is_thread && !track->process)
        track->name = perfetto->builder->trace->kinds.at[kind].name;
    track->has_slices = track_lane(perfetto, id) != NO_ID;
    return track;
}

void track_begin_or_end(struct perfetto *perfetto, uint32_t id, struct slice_event event) {
    struct track *track = with_slices(perfetto, id, event.kind);
    int64_t record[EVENT_FIELDS] = {event.time_ns, (uint32_t)(event.kind + 1), event.args, event.source};
    if (!track) return;
    track->events.fields = EVENT_FIELDS;
    track->disordered |= event.time_ns < track->last_ns;
    track->last_ns = event.time_ns;
    builder_check(perfetto->builder, record_list_add(&track->events, record));
    if (!track->disordered) pair(&track->pairer, record);
}

void track_add_slice(struct perfetto *perfetto, uint32_t id, struct interval slice, uint32_t args) {
    const struct track *track = with_slices(perfetto, id, slice.kind);
    if (track)
        pairer_add(&track->pairer, (struct pairer_span){slice.span.start_ns, slice.span.end_ns, args,
                                                        slice.kind, ORIGIN_WHOLE});
    perfetto->span = span_union(perfetto->span, slice.span);
}

void track_mark(struct perfetto *perfetto, uint32_t id, int64_t time_ns, struct slice name) {
    uint32_t text = builder_name(perfetto->builder, name.size ? name.at : "", name.size);
    if (id == NO_ID || text == NO_ID) return;
    struct track *track = &perfetto->tracks.at[id];
    if (!track->name && !track->is_thread && !track->process)
        track->name = trace_name(perfetto->builder->trace, text);
    builder_mark(perfetto->builder, track_lane(perfetto, id), time_ns, text);
    perfetto->instants++;
}

void track_count(struct perfetto *perfetto, uint32_t id, uint32_t generation, int64_t time_ns, double value) {
    if (id == NO_ID) return;
    struct track *track = &perfetto->tracks.at[id];
    if (!track->counter)
        track->counter = 1 + builder_counter(perfetto->builder, group_of(perfetto, id),
                                             name_of(perfetto, track), track->bytes);
    track->sum = value * (double)track->multiplier +
                 (track->incremental && track->generation == generation ? track->sum : 0);
    track->generation = generation;
    if (track->counter && isfinite(track->sum))
        builder_counter_value(perfetto->builder, track->counter - 1, time_ns, track->sum);
}

void track_add_flow(struct perfetto *perfetto, uint32_t id, struct flow_end end) {
    end.lane = track_lane(perfetto, id);
    end.order = perfetto->flows.count & 0x3FFFFFFF;
    builder_check(perfetto->builder, end.lane == NO_ID || vec_push(&perfetto->flows, end));
}

static int compare_flows(const void *a, const void *b) {
    const struct flow_end *first = a, *second = b;
    if (first->id != second->id) return first->id < second->id ? -1 : 1;
    return first->time_ns != second->time_ns ? compare64(first->time_ns, second->time_ns)
                                             : compare64(first->order, second->order);
}

/* Each leads to the next with its id, unless it has ended the flow. */
static void join_flows(struct perfetto *perfetto) {
    uint32_t name = perfetto->flows.count ? builder_name(perfetto->builder, "flow", strlen("flow")) : NO_ID;
    vec_sort(&perfetto->flows, compare_flows);
    for (size_t i = 1; i < perfetto->flows.count && !perfetto->builder->stopped; i++) {
        const struct flow_end *from = &perfetto->flows.at[i - 1], *to = from + 1;
        if (from->id == to->id && !from->ends && !to->begins)
            builder_edge(perfetto->builder,
                         (struct edge){EDGE_MESSAGE, edge_end(from->lane, from->time_ns),
                                       edge_end(to->lane, to->time_ns), .tag = -1, .bytes = -1, .name = name});
    }
}

static bool was_whole(const void *context, const int64_t *record) {
    (void)context;
    return record[PAIRER_FIELD_ORIGIN] == ORIGIN_WHOLE;
}

static void close_all(struct pairer *pairer, int64_t end_ns) {
    vec_each (span, &pairer->open)
        span->detail = (uint32_t)span->detail;
    pairer_finish(pairer, end_ns);
}

static void finish_slices(struct perfetto *perfetto, struct track *track) {
    if (track->disordered && track->pairer.lane != NO_ID && !perfetto->builder->stopped) {
        close_all(&track->pairer, perfetto->span.end_ns);
        track->pairer = (struct pairer){perfetto->builder, .lane = track->pairer.lane};
        builder_filter(perfetto->builder, track->pairer.lane, (struct record_filter){was_whole, NULL});
        builder_check(perfetto->builder, record_list_visit_sorted(&track->events, pair, &track->pairer));
    }
    close_all(&track->pairer, perfetto->span.end_ns);
    record_list_free(&track->events);
}

/* Many libraries know nothing of threads. Their tracks are then where the work is. A group is shown by its
 * lanes, so one with counters alone needs one. */
void tracks_finish(struct perfetto *perfetto) {
    struct builder *builder = perfetto->builder;
    int64_t stray_ends = 0, unclosed = 0;
    bool has_threads = false;
    bool_vec has_lane = {0};
    for (uint32_t id = 0; id < perfetto->tracks.count; id++) {
        struct track *track = &perfetto->tracks.at[id];
        finish_slices(perfetto, track);
        stray_ends += track->pairer.stray_ends;
        unclosed += track->pairer.unclosed;
        has_threads |= track->is_thread && track->has_slices;
        if (track->pairer.lane == NO_ID) continue;
        label_lane(perfetto, id);
        builder_check(builder, flag_set(&has_lane, builder->trace->lanes.at[track->pairer.lane].group));
    }
    vec_each (track, &perfetto->tracks)
        if (!has_threads && track->has_slices) builder->trace->lanes.at[track->pairer.lane].role = ROLE_THREAD;
    vec_each (track, &perfetto->tracks) {
        uint32_t group = track->counter ? group_of(perfetto, (uint32_t)(track - perfetto->tracks.at)) : NO_ID;
        if (group != NO_ID && !flag_at(&has_lane, group) && builder_check(builder, flag_set(&has_lane, group)))
            builder_lane(builder, group, "counters", INT64_MAX, ROLE_SUMMARY, NULL);
    }
    vec_free(&has_lane);
    join_flows(perfetto);
    if (stray_ends + unclosed)
        builder_note(
            builder,
            "%s: the trace begins inside %s slices, which are left out, and ends inside %s, which are marked unfinished",
            perfetto->errors.file, format_count(stray_ends).text, format_count(unclosed).text);
}
